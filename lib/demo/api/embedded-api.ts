import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { ZodError } from "zod";
import { ApiError } from "@/lib/demo/api-error";
import { logOf } from "./pod-log";
import type { Pod } from "@/lib/demo/kinds";
import type { Send } from "@/lib/demo/client/connection";
import { isRecord } from "./merge-patch";
import { Registry } from "./registry";
import { targetOf } from "./target";
import { serveWatch } from "./watch";

const SYSTEM_NAMESPACES = ["default", "kube-system"];

function locate(url: string) {
  const { pathname, searchParams } = new URL(url, "http://127.0.0.1");
  return { path: pathname.replace(/\/$/, ""), query: searchParams };
}

async function readBody(request: IncomingMessage) {
  if (request.method === "PATCH" && !request.headers["content-type"]?.startsWith("application/merge-patch+json")) {
    throw new ApiError(415, "the embedded API takes only application/merge-patch+json");
  }
  const body: unknown = JSON.parse((await text(request)) || "{}");
  if (!isRecord(body)) throw new ApiError(400, "the body must be an object");
  return body;
}

function asApiError(error: unknown) {
  if (error instanceof ApiError) return error;
  if (error instanceof ZodError || error instanceof SyntaxError) return new ApiError(400, error.message);
  return new ApiError(500, String(error), "InternalError");
}

function reply(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** A small Kubernetes API on loopback. It has no RBAC and checks no schemas. */
export class EmbeddedApi {
  readonly registry = new Registry();
  private port = 0;
  // Closing idle connections would race with a client that is about to reuse one.
  private readonly http = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    this.handle(request, response).catch((error: unknown) => {
      const failure = asApiError(error);
      reply(response, failure.status, failure.toStatus());
    });
  });

  constructor(private readonly usernamesByToken: ReadonlyMap<string, string>) {
    const send = this.sendAt(new Date());
    for (const name of SYSTEM_NAMESPACES) void send("POST", "/api/v1/namespaces", { metadata: { name } });
  }

  get server() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** After a stop, it comes back on the same port with the same objects. */
  async start() {
    if (this.http.listening) return;
    await once(this.http.listen(this.port, "127.0.0.1"), "listening");
    this.port = (this.http.address() as AddressInfo).port;
  }

  async stop() {
    if (!this.http.listening) return;
    const closed = once(this.http.close(), "close");
    this.http.closeAllConnections();
    await closed;
  }

  /** Sends requests that skip HTTP and are dated `now`, which is how the demo's objects get timestamps in the past. */
  sendAt(now: Date): Send {
    return async (method, url, body = {}, manager = "demo") =>
      this.registry.answer({ method, ...locate(url), body: { ...body }, username: "demo", manager, now });
  }

  private async handle(request: IncomingMessage, response: ServerResponse) {
    const { method = "GET", url = "/", headers } = request;
    const username = this.usernamesByToken.get(/^Bearer (.+)$/.exec(headers.authorization ?? "")?.[1] ?? "");
    if (!username) throw new ApiError(401, "Unauthorized");

    const { path, query } = locate(url);
    if (method === "GET" && ["true", "1"].includes(query.get("watch") ?? "")) {
      return serveWatch(this.registry.store, targetOf(this.registry.catalog, path), query, response);
    }
    const manager = headers["user-agent"]?.split("/")[0] || "unknown";
    const body = await readBody(request);
    const answer = this.registry.answer({ method, path, query, body, username, manager, now: new Date() });
    if (path.endsWith("/log")) return void response.end(logOf(answer as Pod, query));
    reply(response, method === "POST" ? 201 : 200, answer);
  }
}
