// A wall has nobody to sign it in again, so it keeps the token that its address came with: /wall#token=…
// A browser never sends the part after the #, which is so in no proxy's log.

const KEY = "warren.wall-token";
/** Failed sign-ins count against the address, which other people may share. */
const REST_AFTER_FAILURE = 30_000;

let nextTry = 0;

/** It leaves the address bar, and lasts as long as the tab. */
export function keptToken(): string | null {
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (given) {
    sessionStorage.setItem(KEY, given);
    history.replaceState(history.state, "", location.pathname + location.search);
  }
  return sessionStorage.getItem(KEY);
}

export const forgetToken = () => sessionStorage.removeItem(KEY);

/** Whether the browser is now signed in. It never leaves the page, which could not come back by itself. */
export async function signInAgain(): Promise<boolean> {
  const token = keptToken();
  if (!token || performance.now() < nextTry) return false;
  nextTry = performance.now() + REST_AFTER_FAILURE;
  const body = new URLSearchParams({ token, next: "/api/v1/overview" });
  const reply = await fetch("/auth/token", { method: "POST", body, signal: AbortSignal.timeout(20_000) }).catch(
    () => null,
  );
  const isIn = reply?.ok === true && reply.url.endsWith("/overview");
  if (isIn) nextTry = 0;
  return isIn;
}
