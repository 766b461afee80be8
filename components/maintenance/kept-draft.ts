// Signing in again leaves the page, so the action dialog's request and reason are kept in sessionStorage meanwhile.
import type { ActionToOpen } from "./open-action";

const KEY = "warren-draft";

export const keepDraft = (viewer: string, draft: ActionToOpen) =>
  sessionStorage.setItem(KEY, JSON.stringify({ viewer, draft }));
export const dropDraft = () => sessionStorage.removeItem(KEY);

/** Removes the draft, and returns it only to the person who made it, since someone else may sign in on the same tab. */
export function takeDraft(viewer: string): ActionToOpen | null {
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "null") as { viewer: string; draft: ActionToOpen } | null;
  dropDraft();
  return kept?.viewer === viewer ? kept.draft : null;
}
