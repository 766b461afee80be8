import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { ApiError } from "../api-error";
import type { WatchEvent } from "../kinds";

/** Resolves to the parsed reply, or rejects with an ApiError. A PATCH is a merge patch. */
export type Send = (method: string, path: string, body?: object, manager?: string) => Promise<unknown>;

export interface Connection {
  send: Send;
  watch: (path: string, signal?: AbortSignal) => AsyncIterable<WatchEvent>;
  close: () => void;
}

type RequestOptions = Omit<http.RequestOptions, "headers"> & { headers?: http.OutgoingHttpHeaders };

function parse(reply: string): unknown {
  try {
    return JSON.parse(reply);
  } catch {
    // Health checks, and a real server's 404 for an unknown group, are plain text.
    return reply;
  }
}

export function connect({ server, token, ca }: { server: string; token: string; ca?: string }): Connection {
  const transport = server.startsWith("https:") ? https : http;
  const pool = new transport.Agent({ keepAlive: true, maxSockets: 32 });

  async function open(path: string, options: RequestOptions, payload = "") {
    const headers = {
      ...options.headers,
      authorization: `Bearer ${token}`,
      "content-length": Buffer.byteLength(payload),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      transport
        .request(server + path, { ...options, headers, ca }, resolve)
        .on("error", reject)
        .end(payload);
    });
    const { statusCode = 500 } = response;
    if (statusCode < 300) return response;
    const reply = await text(response);
    const { message = reply, reason, details } = parse(reply) as Partial<ApiError>;
    throw new ApiError(statusCode, `${options.method} ${path}: ${message}`, reason, details);
  }

  return {
    async send(method, path, body, manager = "lab") {
      const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
      const headers = { "content-type": type, "user-agent": manager };
      return parse(await text(await open(path, { method, headers, agent: pool }, body && JSON.stringify(body))));
    },

    async *watch(path, signal) {
      // Outside the pool, so that watches never keep requests waiting for a socket.
      const response = await open(path, { method: "GET", agent: false, signal });
      try {
        for await (const line of createInterface(response)) yield JSON.parse(line) as WatchEvent;
      } finally {
        response.destroy();
      }
    },

    close: () => pool.destroy(),
  };
}
