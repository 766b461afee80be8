/**
 * Earlier releases stored another tool's change of a reason as the action "reason", where Warren now stores
 * "set-reason". Those entries are not rewritten on disk, so readers translate the name.
 */
export const FORMER_ACTION = "reason";

/** Today's name for an action as it is stored. */
export const currentActionName = (stored: string) => (stored === FORMER_ACTION ? "set-reason" : stored);

/** Every name under which entries of this action may be stored. */
export const storedNamesOf = (action: string) =>
  currentActionName(action) === "set-reason" ? ["set-reason", FORMER_ACTION] : [action];
