import { canAct as canActUnder } from "@/lib/actions/offers";
import type { Action } from "@/lib/actions/situation";
import type { FleetRow } from "@/lib/live/messages";

/** Under the default settings. */
export const canAct = (action: Action, row: FleetRow) =>
  canActUnder(action, row, { nodeTaint: true, drainScope: "node" });
