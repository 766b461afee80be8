import { commandFor } from "@/lib/actions/names";
import type { OperationView } from "@/lib/operations/views";

export const titleOf = ({ action, rabbits }: OperationView) => commandFor(action, rabbits);

export const operationPath = (id: string) => `/operations/${id}`;
