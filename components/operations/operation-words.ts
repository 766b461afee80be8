import { commandFor } from "@/lib/model/actions/names";
import type { OperationView } from "@/lib/maintenance/operations/views";

export const titleOf = ({ action, rabbits }: OperationView) => commandFor(action, rabbits);

export const operationPath = (id: string) => `/operations/${id}`;
