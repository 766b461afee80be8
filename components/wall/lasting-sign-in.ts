// A wall display is unattended, so it signs itself in again with the token from its URL: /wall#token=… The token is in
// the fragment because a browser never sends that part, so it reaches no proxy's log.

const KEY = "warren.wall-token";
/**
 * The server limits failed sign-ins by IP address, so retrying sooner could lock out others who share the wall's
 * address.
 */
const REST_AFTER_FAILURE = 30_000;

let nextTry = 0;

/**
 * The wall's token. One in the URL is first moved out of the address bar into sessionStorage, which lasts as long as
 * the tab.
 */
export function keptToken(): string | null {
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (given) {
    sessionStorage.setItem(KEY, given);
    history.replaceState(history.state, "", location.pathname + location.search);
  }
  return sessionStorage.getItem(KEY);
}

export const forgetToken = () => sessionStorage.removeItem(KEY);

/**
 * Resolves to whether the browser is now signed in. It uses fetch and does not navigate, since a failed navigation
 * would leave the wall on a page from which it cannot come back by itself.
 */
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
