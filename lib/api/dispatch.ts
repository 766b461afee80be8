// The two ways to call an endpoint: by HTTP route, and by name for pages and server actions. Each checks the caller.
import { isRefusal, type ErrorReply, Refusal } from "@/lib/common/refusal";
import { messageOf } from "@/lib/common/words";
import type { Plan } from "@/lib/planning/plan";
import { joinFields, refuseMisplaced } from "./as-written";
import type { Call } from "./endpoint";
import { type EndpointName, ENDPOINTS, type ReplyOf } from "./endpoints";
import type { Parts } from "./parts";
import { openApiDocument } from "./openapi";
import { type Body, mostBodyBytesFor, readBody } from "./request-body";

/** `plan` is the new preview, when the one that was confirmed no longer holds. */
export type Failure = { error: ErrorReply; plan?: Plan; suggestion?: string; leftover?: true };
export type Result<Reply> = { reply: Reply; error?: never } | Failure;

type HttpRequest = Pick<Request, "method" | "url" | "headers"> & Body;

const ROUTES = Object.values(ENDPOINTS).map((endpoint) => {
  const [method, path = ""] = endpoint.route.split(" ");
  const pattern = new RegExp(`^/api/v1${path.replace(".", "\\.").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
  return { method, pattern, endpoint };
});

export function asRefusal({ services }: Parts, error: unknown): Refusal {
  if (isRefusal(error)) {
    if (error.cause) services.log.warn({ cause: messageOf(error.cause) }, error.message);
    return error;
  }
  services.log.error({ err: error }, "a request failed");
  return new Refusal(500, "internal", "Warren failed. Its log has the cause.");
}

export const failureOf = ({ code, message, extra }: Refusal): Failure => ({ error: { code, message }, ...extra });

export const headersFor = (status: number): Record<string, string> => ({
  ...(status === 401 && { "www-authenticate": "Bearer" }),
  ...(status === 429 && { "retry-after": "60" }),
});

async function callFrom(parts: Parts, headers: Headers): Promise<Call> {
  return { ...parts, headers, caller: await parts.access.admit(headers) };
}

export async function callByName<Name extends EndpointName>(
  parts: Parts,
  name: Name,
  headers: Headers,
  input: unknown,
) {
  try {
    return { reply: await ENDPOINTS[name].run(await callFrom(parts, headers), input) } as Result<ReplyOf<Name>>;
  } catch (error) {
    return failureOf(asRefusal(parts, error));
  }
}

async function jsonBody(request: HttpRequest): Promise<object> {
  const text = await readBody(request, mostBodyBytesFor(new URL(request.url).pathname));
  try {
    const body: unknown = JSON.parse(text.trim() || "{}");
    if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
    throw new Error("it is another kind of value");
  } catch (error) {
    throw new Refusal(400, "bad-json", `The body must be a JSON object: ${messageOf(error)}.`);
  }
}

async function route(parts: Parts, request: HttpRequest): Promise<Response> {
  const call = await callFrom(parts, request.headers);
  const { pathname, searchParams } = new URL(request.url);
  if (request.method === "GET" && pathname === "/api/v1/openapi.json") {
    refuseMisplaced([...searchParams], "query");
    return Response.json(openApiDocument());
  }
  const matches = ROUTES.filter(({ pattern }) => pattern.test(pathname));
  const match = matches.find(({ method }) => method === request.method);
  if (matches.length === 0) throw new Refusal(404, "unknown-route", "No such route. /api/v1/openapi.json lists them.");
  if (!match)
    throw new Refusal(405, "wrong-method", `That route takes ${matches.map(({ method }) => method).join(" or ")}.`);

  const [query, body] = [[...searchParams], Object.entries(await jsonBody(request))];
  if (request.method === "GET") refuseMisplaced(body, "body");
  else refuseMisplaced(query, "query");
  const inPath = Object.entries(match.pattern.exec(pathname)?.groups ?? {});
  const decoded = inPath.map(([name, text]): [string, string] => [name, decodeURIComponent(text)]);
  const reply = await match.endpoint.run(call, joinFields([...decoded, ...query, ...body]));
  return reply instanceof Response ? reply : Response.json(reply, { status: match.endpoint.status });
}

/** Turns whatever `respond` throws into the API's error reply. */
export async function orRefusal(parts: Parts, respond: () => Promise<Response>): Promise<Response> {
  try {
    return await respond();
  } catch (error) {
    const refusal = asRefusal(parts, error);
    return Response.json(failureOf(refusal), { status: refusal.status, headers: headersFor(refusal.status) });
  }
}

export const callByRoute = (parts: Parts, request: HttpRequest) => orRefusal(parts, () => route(parts, request));
