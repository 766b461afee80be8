import { present } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { DESCRIPTORS } from "@/lib/actions/actions";
import type { Action } from "@/lib/actions/situation";
import type { OperationView } from "@/lib/operations/views";

/** "Drain rabbit1", "Clear pods on 3 rabbits" */
export const commandFor = (action: Action, subject: string) =>
  present([DESCRIPTORS[action].label, DESCRIPTORS[action].preposition, subject]).join(" ");

export const subjectOf = (rabbits: { name: string }[]) =>
  rabbits[0] && rabbits.length === 1 ? rabbits[0].name : plural(rabbits.length, "rabbit");

export const titleOf = ({ action, rabbits }: OperationView) => commandFor(action, subjectOf(rabbits));

export const operationPath = (id: string) => `/operations/${id}`;
