import { DESCRIPTORS } from "@/lib/actions/actions";
import type { Action } from "@/lib/actions/situation";
import type { FleetRow } from "@/lib/live/messages";

/** With nothing to write, an action can still cancel an unfinished request. The preview has the last word. */
export const canAct = (action: Action, row: FleetRow) =>
  DESCRIPTORS[action].isOffered(row) ||
  (row.step?.planned === false && DESCRIPTORS[action].cancels.includes(row.step.action));
