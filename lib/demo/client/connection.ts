// Plain HTTP requests and watches to a Kubernetes API, for the demo's controllers and for the tests' set-up.
import { createInterface } from "node:readline";
import { Agent, type Dispatcher, request } from "undici";
import { ApiError } from "@/lib/demo/api-error";
import type { WatchEvent } from "@/lib/demo/kinds";

/** Resolves to the parsed reply, or rejects with an ApiError. A PATCH is a merge patch. */
export type Send = (method: string, path: string, body?: object, manager?: string) => Promise<unknown>;

export interface Connection {
  send: Send;
  watch: (path: string, signal?: AbortSignal) => AsyncIterable<WatchEvent>;
  close: () => void;
}

function parse(reply: string): unknown {
  try {
    return JSON.parse(reply);
  } catch {
    // Health checks, and a real server's 404 for an unknown group, are plain text.
    return reply;
  }
}

export function connect({ server, token, ca }: { server: string; token: string; ca?: string }): Connection {
  // Watches have connections of their own, so that they never keep requests waiting for one.
  const newPool = () => new Agent({ connect: { ca }, connections: 32 });
  const watches = new Agent({ connect: { ca }, bodyTimeout: 0 });
  let pool = newPool();

  async function open(method: string, path: string, options: NonNullable<Parameters<typeof request>[1]>, more = {}) {
    const headers = { ...more, authorization: `Bearer ${token}` };
    const { statusCode, body } = await request(server + path, {
      ...options,
      method: method as Dispatcher.HttpMethod,
      headers,
    });
    if (statusCode < 300) return body;
    const reply = await body.text();
    const { message = reply, reason, details } = parse(reply) as Partial<ApiError>;
    throw new ApiError(statusCode, `${method} ${path}: ${message}`, reason, details);
  }

  return {
    async send(method, path, body, manager = "lab") {
      const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
      const headers = { "content-type": type, "user-agent": manager };
      const response = await open(method, path, { dispatcher: pool, body: body && JSON.stringify(body) }, headers);
      return parse(await response.text());
    },

    async *watch(path, signal) {
      const response = await open("GET", path, { dispatcher: watches, signal });
      const lines = createInterface(response);
      try {
        for await (const line of lines) yield JSON.parse(line) as WatchEvent;
      } finally {
        // Undici treats destroying the response as an abort, and emits an error that would otherwise go unhandled.
        lines.on("error", () => undefined);
        response.on("error", () => undefined).destroy();
      }
    },

    close() {
      void pool.destroy();
      pool = newPool();
    },
  };
}
