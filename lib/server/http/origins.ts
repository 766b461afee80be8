// Keeps other web sites from using an operator's browser against Warren.
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { Refusal } from "@/lib/common/refusal";
import type { Settings } from "@/lib/server/settings/settings";

const parsed = (url: string) => (URL.canParse(url) ? new URL(url) : null);

/**
 * Refuses a Host header that is not one of Warren's names. This stops DNS rebinding, where another site points its own
 * name at Warren's address. An IP address cannot be rebound, so any is accepted.
 */
export function checkHost({ headers }: IncomingMessage, { host, publicUrl, allowedHosts }: Settings): void {
  const asked = parsed(`http://${headers.host ?? ""}`)?.hostname ?? "";
  const own = [
    "localhost",
    host.toLowerCase(),
    hostname().toLowerCase(),
    publicUrl && new URL(publicUrl).hostname,
    ...allowedHosts,
  ];
  if (isIP(asked.replaceAll(/[[\]]/g, "")) || own.includes(asked)) return;
  throw new Refusal(
    403,
    "unknown-host",
    "Warren does not answer to that host name. Add it with --public-url or --allowed-hosts.",
  );
}

/** Refuses a request that a page of another origin made the browser send. */
export function checkOrigin({ headers, method }: IncomingMessage, { publicUrl }: Settings): void {
  const { origin, host, "sec-fetch-site": site, "sec-fetch-mode": mode } = headers;
  const ownOrigin = origin === undefined || origin === publicUrl || parsed(origin)?.host === host?.toLowerCase();
  // Browsers count another port of this host as the same site, so SameSite cookies would not stop a page served there.
  // Following a link from another site is allowed.
  const ownSite =
    site === undefined || site === "same-origin" || site === "none" || (method === "GET" && mode === "navigate");
  if (!ownOrigin || !ownSite) throw new Refusal(403, "foreign-origin", "That request comes from another site.");
}
