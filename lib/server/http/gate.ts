// Every HTTP request passes here first. The gate answers the health probes, checks the host, the origin and the size,
// and passes the request to `routes` or to Next. A page that is not public needs a caller who may see the fleet.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Log } from "@/lib/common/log";
import type { SetUpWatch } from "@/lib/server/set-up/set-up-watch";
import type { Settings } from "@/lib/server/settings/settings";
import type { Access } from "@/lib/server/sign-in/access";
import { CLIENT_HEADER } from "@/lib/server/sign-in/attempts";
import { asRefusal, failureOf, headersFor } from "@/lib/server/api/dispatch";
import { mostBodyBytesFor, tooLarge } from "./body-limit";
import { Refusal } from "@/lib/common/refusal";
import type { Handler } from "./handler";
import { checkHost, checkOrigin } from "./origins";
import { setSafetyHeaders } from "./safety-headers";
import { ROUTED } from "./routes";
import { ownPath } from "./sign-in-routes";

const PUBLIC_READS = /^\/(sign-in|icon\.svg|_next\/static\/[\w./~-]+)$/;

/** `routes` answers everything except the pages, and authenticates its callers itself. */
type Needs = { cache: ClusterCache; setUp: SetUpWatch; access: Access; routes: Handler; log: Log; settings: Settings };

function checkEscapes(path: string): void {
  try {
    decodeURIComponent(path);
  } catch {
    throw new Refusal(400, "bad-request", "The path holds a % that is not part of a UTF-8 escape.");
  }
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { ...headersFor(status), "content-type": "application/json" }).end(JSON.stringify(body));
}

/**
 * The headers that sign-in needs. This also writes the client's address into the request's own CLIENT_HEADER, over
 * anything that the client sent there.
 */
function identifyingHeaders({ headers, socket }: IncomingMessage, trustProxy: boolean): Headers {
  // Only the last entry was written by the trusted proxy. The client can forge the earlier ones.
  const lastForwarded = String(headers["x-forwarded-for"] ?? "")
    .split(",")
    .at(-1);
  const forwarded = trustProxy ? lastForwarded?.trim() : "";
  headers[CLIENT_HEADER] = forwarded || socket.remoteAddress;
  return new Headers(
    ["authorization", "cookie", "host", CLIENT_HEADER].map((name) => [name, String(headers[name] ?? "")]),
  );
}

/**
 * Swaps the start-up link's token for a cookie, and redirects to take it out of the address bar. Resolves to false,
 * with nothing sent, if the token is wrong.
 */
async function followStartLink(access: Access, url: URL, headers: Headers, response: ServerResponse): Promise<boolean> {
  const cookie = await access.signIn.withToken(url.searchParams.get("token") ?? "", headers);
  url.searchParams.delete("token");
  if (cookie) response.writeHead(303, { location: ownPath(url.pathname + url.search), "set-cookie": cookie }).end();
  return cookie !== null;
}

async function pass(
  { cache, setUp, access, routes, log, settings }: Needs,
  next: Handler,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  setSafetyHeaders(request, response, settings.publicUrl);
  if (!request.url?.startsWith("/")) throw new Refusal(400, "bad-request", "The request must name a path.");
  const url = new URL(`http://warren${request.url}`);
  checkEscapes(url.pathname);
  // Pass on the normalized path, so that Next routes exactly what is checked here, also for a path with ".." in it.
  request.url = url.pathname + url.search;
  // The probes need no sign-in, so their answers give no details.
  if (url.pathname === "/readyz" && !cache.status().ready) {
    throw new Refusal(503, "not-ready", "The cluster has not been read yet.");
  }
  if (url.pathname === "/readyz" && !setUp.hasPassed) {
    throw new Refusal(503, "not-ready", "The set-up has not passed its checks. The log and warren check say why.");
  }
  if (url.pathname === "/healthz" || url.pathname === "/readyz") return sendJson(response, 200, { ok: true });

  checkHost(request, settings);
  checkOrigin(request, settings);
  const most = mostBodyBytesFor(url.pathname);
  if (Number(request.headers["content-length"]) > most) throw tooLarge(most);
  // Next compares this with Origin before it runs a server action, and a proxy may have rewritten Host.
  request.headers["x-forwarded-host"] = request.headers.origin
    ? new URL(request.headers.origin).host
    : request.headers.host;

  const headers = identifyingHeaders(request, settings.trustProxy);
  if (ROUTED.test(url.pathname)) return routes(request, response);
  const isRead = request.method === "GET" || request.method === "HEAD";
  const isPage = isRead && !url.pathname.startsWith("/api/");
  // Only reads are public, because Next treats a POST to any page, even "not found", as a call of a server action.
  const isPublic = isRead && PUBLIC_READS.test(url.pathname);
  if (isPublic && !request.headers["next-action"]) return next(request, response);
  const isStartLink = isPage && settings.auth === "local" && url.searchParams.has("token");
  if (isStartLink && (await followStartLink(access, url, headers, response))) return;

  try {
    await access.admit(headers);
  } catch (error) {
    // A browser that loads a page gets the sign-in page, with the refusal's status. Anything else gets the refusal as
    // JSON, also Next's own fetches for a navigation, which have the header `rsc`.
    if (!isPage || request.headers.rsc) throw error;
    response.statusCode = asRefusal(log, error).status;
    const query = new URLSearchParams({
      next: url.pathname + url.search,
      ...(isStartLink && { failure: "wrong-token" }),
    });
    request.url = `/sign-in?${query.toString()}`;
  }
  return next(request, response);
}

export function gate(needs: Needs, next: Handler) {
  return (request: IncomingMessage, response: ServerResponse): void => {
    pass(needs, next, request, response).catch((error: unknown) => {
      const refusal = asRefusal(needs.log, error);
      if (response.headersSent) response.destroy();
      else sendJson(response, refusal.status, failureOf(refusal));
    });
  };
}
