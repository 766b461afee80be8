// The JSON API is served without Next, which is slower and gives no way to hang up on a reader.
import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { callByRoute } from "@/lib/api/dispatch";
import type { Parts } from "@/lib/api/parts";

/** One chunk at a time, so that what a slow reader has not taken stays with its source. */
async function send({ status, headers, body }: Response, response: ServerResponse): Promise<void> {
  response.writeHead(status, Object.fromEntries(headers));
  const reader = body?.getReader();
  const { socket } = response;
  // A plain close would wait behind the unread data, and keep it in the kernel.
  reader?.closed.catch(() => socket?.resetAndDestroy());
  const leave = () => void reader?.cancel().catch(() => undefined);
  if (response.destroyed) return leave();
  response.on("close", leave);
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const { value } = chunk;
    await new Promise((written) => response.write(value, written));
  }
  response.end();
}

export async function serveApi(parts: Parts, headers: Headers, request: IncomingMessage, response: ServerResponse) {
  const { method = "GET", url = "/" } = request;
  const hasBody = "content-length" in request.headers || "transfer-encoding" in request.headers;
  const body = hasBody ? (Readable.toWeb(request) as ReadableStream<Uint8Array>) : null;
  await send(await callByRoute(parts, { method, url: `http://warren${url}`, headers, body }), response);
}
