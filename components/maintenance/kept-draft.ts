// Signing in leaves the page. What was in the dialog waits in this tab's storage meanwhile.
import type { ActionToOpen } from "./open-action";

const KEY = "warren-draft";

export const keepDraft = (viewer: string, draft: ActionToOpen) =>
  sessionStorage.setItem(KEY, JSON.stringify({ viewer, draft }));
export const dropDraft = () => sessionStorage.removeItem(KEY);

/** The next person to sign in on the tab may be someone else. */
export function takeDraft(viewer: string): ActionToOpen | null {
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "null") as { viewer: string; draft: ActionToOpen } | null;
  dropDraft();
  return kept?.viewer === viewer ? kept.draft : null;
}
