// Serves everything but the pages: the JSON API, sign-in and the metrics. It uses Hono, because Next's route handlers
// are slower and cannot reset the connection of a stream's reader that has stalled.
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline, Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Registry } from "prom-client";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { badRequest, joinFields, refuseQuery } from "@/lib/server/api/as-written";
import { type ApiNeeds, asRefusal, failureOf, headersFor } from "@/lib/server/api/dispatch";
import type { Description } from "@/lib/server/api/endpoint";
import { ENDPOINTS } from "@/lib/server/api/endpoints";
import { openApiDocument } from "@/lib/server/api/openapi";
import { groupBy } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { messageOf } from "@/lib/common/words";
import { mostBodyBytesFor, tooLarge } from "./body-limit";
import type { Handler } from "./handler";
import { SIGN_IN_ROUTES } from "./sign-in-routes";

type Env = { Bindings: HttpBindings; Variables: { caller: Caller } };

async function bodyOf({ req }: Context<Env>): Promise<object> {
  const text = await req.text();
  try {
    const body: unknown = JSON.parse(text.trim() || "{}");
    if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
    throw new Error("it is another kind of value");
  } catch (error) {
    throw new Refusal(400, "bad-json", `The body must be a JSON object: ${messageOf(error)}.`);
  }
}

async function fieldsOf(context: Context<Env>): Promise<object> {
  const { req, env } = context;
  const query = [...new URL(req.url).searchParams];
  const isGet = req.method === "GET";
  if (isGet && (Number(env.incoming.headers["content-length"]) || env.incoming.headers["transfer-encoding"]))
    throw badRequest(["this route takes no body"]);
  if (!isGet) refuseQuery(query);
  return joinFields([...Object.entries(req.param()), ...(isGet ? query : Object.entries(await bodyOf(context)))]);
}

/**
 * Pipes an endless stream straight to the socket. @hono/node-server would leak memory on it: before its version 2,
 * which needs Node 22, it keeps a promise for each chunk until the reply ends.
 */
function sendEndless({ headers, body }: Response, outgoing: ServerResponse): Response {
  outgoing.writeHead(200, Object.fromEntries(headers));
  // Errors are ignored, as a reader that disconnects is the normal end of a stream.
  pipeline(Readable.fromWeb(body as ReadableStream), outgoing, () => {});
  return RESPONSE_ALREADY_SENT;
}

function responseOf({ reply: declared, status }: Description, reply: unknown, outgoing: ServerResponse): Response {
  if (typeof declared === "string" && reply instanceof Response) {
    reply.headers.set("content-type", declared);
    return declared === "text/event-stream" ? sendEndless(reply, outgoing) : reply;
  }
  const isEncodedAlready = reply instanceof Buffer;
  if (!isEncodedAlready) return Response.json(reply, { status });
  return new Response(reply, { status, headers: { "content-type": "application/json" } });
}

function jsonApi(needs: ApiNeeds): Hono<Env> {
  const api = new Hono<Env>();
  api.get("/openapi.json", ({ req }) => {
    refuseQuery([...new URL(req.url).searchParams]);
    return Response.json(openApiDocument());
  });
  for (const [path, endpoints] of groupBy(Object.values(ENDPOINTS), ({ route }) => route.slice(route.indexOf("/")))) {
    const byMethod = new Map(endpoints.map((one) => [one.route.split(" ")[0], one]));
    api.all(path.replaceAll(/\{(\w+)\}/g, ":$1"), async (context) => {
      const { req, env } = context;
      const endpoint = byMethod.get(req.method);
      if (!endpoint) throw new Refusal(405, "wrong-method", `That route takes ${[...byMethod.keys()].join(" or ")}.`);
      // Reset the connection. A plain close would wait until the reader had taken the unsent data, which would stay in
      // the kernel's buffers meanwhile.
      const hangUp = () => void env.incoming.socket.resetAndDestroy();
      const call = { headers: req.raw.headers, caller: context.get("caller"), hangUp };
      const reply = await endpoint.run(needs, await fieldsOf(context), call);
      return responseOf(endpoint, reply, env.outgoing);
    });
  }
  return api;
}

/**
 * Rebuilds the request from the path and headers as the gate left them. @hono/node-server uses the raw headers as they
 * arrived, in which a client could have forged those that the gate sets, such as its own address.
 */
function asGateLeftIt({ method, body }: Request, { url, headers }: IncomingMessage): Request {
  const checked = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
  const init = { method, headers: checked, body: method === "POST" ? body : null, duplex: "half" };
  return new Request(`http://warren${url}`, init);
}

/** The routes of workers and reporters, which also accept the token that they used before Warren restarted. */
const AGENT_ROUTES = ["POST /api/v1/workers", "POST /api/v1/flux", "POST /api/v1/flux/computes"];

/** The paths that the gate sends here. All others go to Next. */
export const ROUTED = /^\/(api\/v1(\/[^/]+)+|auth\/(token|provider|callback|sign-out)|metrics)$/;

export function routes(needs: ApiNeeds, metrics: Registry): Handler {
  const app = new Hono<Env>()
    .use(async (context, next) => {
      const { method, path, raw } = context.req;
      const route = `${method} ${path}`;
      if (AGENT_ROUTES.includes(route)) context.set("caller", await needs.access.admitAgent(raw.headers, route));
      else if (!path.startsWith("/auth/")) context.set("caller", await needs.access.admit(raw.headers));
      const maxSize = mostBodyBytesFor(context.req.path);
      return bodyLimit({ maxSize, onError: () => Promise.reject(tooLarge(maxSize)) })(context, next);
    })
    .post("/auth/token", ({ req }) => SIGN_IN_ROUTES.token(needs, req.raw))
    .post("/auth/sign-out", ({ req }) => SIGN_IN_ROUTES.signOut(needs, req.raw))
    .get("/auth/provider", ({ req }) => SIGN_IN_ROUTES.begin(needs, req.raw))
    .get("/auth/callback", ({ req }) => SIGN_IN_ROUTES.callback(needs, req.raw))
    .get(
      "/metrics",
      async () => new Response(await metrics.metrics(), { headers: { "content-type": metrics.contentType } }),
    )
    .route("/api/v1", jsonApi(needs))
    .notFound(() => {
      throw new Refusal(404, "unknown-route", "No such route. /api/v1/openapi.json lists them.");
    })
    .onError((error) => {
      const refusal = asRefusal(needs.log, error);
      return Response.json(failureOf(refusal), { status: refusal.status, headers: headersFor(refusal.status) });
    });
  return getRequestListener(
    (request, env) => app.fetch(asGateLeftIt(request, env.incoming as IncomingMessage), env),
    // The adapter would replace the global Request and Response, which Next uses too.
    { overrideGlobalObjects: false },
  );
}
