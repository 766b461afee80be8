// Picks the one cause to show for a rabbit. This is kept out of row-causes.ts so that the pages and the command-line
// client need not load the code that works causes out.
import type { CauseView } from "./cause-view";

/**
 * Whether two causes come from one request, going by their person and reason. Draining a busy rabbit disables it first
 * and taints it later, which makes two causes. The first one's reason may have been changed in between.
 */
export const isSameAct = (first: CauseView, then: CauseView) =>
  first.by === then.by && [first, ...(first.earlier ?? [])].some(({ reason }) => reason === then.reason);

/**
 * The cause whose person, time and reason are shown where there is room for only one: the first that has a reason, or
 * an earlier cause of the same request. A cordon is chosen only if there is no other cause.
 */
export function leadingCause(causes: CauseView[]): CauseView | undefined {
  const out = causes.filter(({ kind }) => kind !== "Cordoned");
  const first = out.find(({ reason }) => reason !== null) ?? out[0] ?? causes[0];
  if (!first?.by) return first;
  const isEarlier = ({ since }: CauseView) => Date.parse(since ?? "") < Date.parse(first.since ?? "");
  return out.find((cause) => isEarlier(cause) && isSameAct(cause, first)) ?? first;
}
