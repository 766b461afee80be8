// An HTTP proxy on loopback that passes everything on until a test gives it a fault.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface Exchange {
  /** "METHOD /path?query" */
  line: string;
  time: number;
  headers: http.IncomingHttpHeaders;
  response: http.ServerResponse;
  /** What the server behind answered, whether or not the client heard it. */
  status?: number;
  /** Sends the request on, and resolves to the reply without passing it back. */
  forward(): Promise<http.IncomingMessage>;
  pass(): Promise<void>;
  /** From now on the client hears nothing, not even a close. */
  silence(): void;
}

export type Fault = (exchange: Exchange) => unknown;

const status = (code: number, message: string) => ({ kind: "Status", status: "Failure", code, message });

export const answer =
  (code: number, message: string, headers = {}): Fault =>
  ({ response }) =>
    response
      .writeHead(code, { "content-type": "application/json", ...headers })
      .end(JSON.stringify(status(code, message)));

export const failInStream =
  (code: number, message: string): Fault =>
  ({ response }) =>
    response.writeHead(200).end(`${JSON.stringify({ type: "ERROR", object: status(code, message) })}\n`);

export const hangUp: Fault = ({ response }) => response.destroy();

export const loseReply: Fault = async (exchange) => {
  await buffer(await exchange.forward());
  exchange.response.destroy();
};

export async function startProxy(target: string, caFile?: string) {
  const client = target.startsWith("https:") ? https : http;
  const agent = new client.Agent({ keepAlive: true, ca: caFile && fs.readFileSync(caFile) });
  const exchanges: Exchange[] = [];
  const rules = new Set<{ pattern: RegExp; fault: Fault; times: number }>();

  async function handle(request: http.IncomingMessage, response: http.ServerResponse) {
    const { method, url, headers } = request;
    const body = await buffer(request);
    let reply: http.IncomingMessage | undefined;
    let silent = false;
    const exchange: Exchange = {
      line: `${method} ${url}`,
      time: Date.now(),
      headers,
      response,
      async forward() {
        const sent = client.request(target + url, { method, headers, agent, servername: "localhost" });
        sent.on("error", () => silent || response.destroy());
        // A write goes on without its client, as it does in a real network.
        if (method === "GET") response.on("close", () => sent.destroy());
        [reply] = (await once(sent.end(body), "response")) as [http.IncomingMessage];
        reply.on("error", () => silent || response.destroy());
        exchange.status = reply.statusCode;
        return reply;
      },
      async pass() {
        const passed = await exchange.forward();
        if (silent) return;
        response.writeHead(passed.statusCode ?? 502, passed.headers).flushHeaders();
        passed.pipe(response);
      },
      silence() {
        silent = true;
        reply?.unpipe();
      },
    };
    exchanges.push(exchange);
    const rule = [...rules].find(({ pattern }) => pattern.test(exchange.line));
    if (rule && --rule.times === 0) rules.delete(rule);
    await (rule ? rule.fault(exchange) : exchange.pass());
  }

  const server = http.createServer({ keepAliveTimeout: 75_000 }, (request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const seen = (pattern: RegExp) => exchanges.filter(({ line }) => pattern.test(line));
  const open = (pattern: RegExp) => seen(pattern).filter(({ response }) => !response.closed);

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    seen,
    open,

    /** Applies to requests that come from now on. Returns a function that ends it. */
    when(pattern: RegExp, fault: Fault, times = Infinity) {
      const rule = { pattern, fault, times };
      rules.add(rule);
      return () => void rules.delete(rule);
    },

    /** Breaks the requests that are under way, so that the client asks again. */
    cut(pattern: RegExp) {
      for (const { response } of open(pattern)) response.destroy();
    },

    /** "storages/rabbit1" for each patch that the API server applied, in order of arrival. */
    applied: () =>
      seen(/^PATCH /).flatMap((patch) => (patch.status === 200 && /\w+\/[\w-]+(?=\?)/.exec(patch.line)?.[0]) || []),

    stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
}

export type Proxy = Awaited<ReturnType<typeof startProxy>>;
