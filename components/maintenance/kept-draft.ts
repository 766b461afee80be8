// Signing in leaves the page. What was in the dialog waits in this tab's storage meanwhile.
import type { Opening } from "./open-action";

const KEY = "warren-draft";

export const keepDraft = (draft: Opening) => sessionStorage.setItem(KEY, JSON.stringify(draft));
export const dropDraft = () => sessionStorage.removeItem(KEY);

export function takeDraft(): Opening | null {
  const draft = JSON.parse(sessionStorage.getItem(KEY) ?? "null") as Opening | null;
  dropDraft();
  return draft;
}
