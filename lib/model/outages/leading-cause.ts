// Apart from row-notes.ts, so that the pages and the command-line client do not load what works the causes out.
import type { CauseView } from "./cause-view";

/** A drain disables a busy rabbit and taints it later. That is one act, even if the disable was reworded in between. */
export const isSameAct = (first: CauseView, then: CauseView) =>
  first.by === then.by && [first, ...(first.earlier ?? [])].some(({ reason }) => reason === then.reason);

/** The note whose person, time and reason stand for the rabbit where there is room for only one. */
export function leadingCause(causes: CauseView[]): CauseView | undefined {
  const out = causes.filter(({ kind }) => kind !== "Cordoned");
  const first = out.find(({ reason }) => reason !== null) ?? out[0] ?? causes[0];
  if (!first?.by) return first;
  const isEarlier = ({ since }: CauseView) => Date.parse(since ?? "") < Date.parse(first.since ?? "");
  return out.find((note) => isEarlier(note) && isSameAct(note, first)) ?? first;
}
