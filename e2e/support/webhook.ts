import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export const SECRET = "the-secret-part";

export async function startReceiver(answer = (response: ServerResponse): unknown => response.end("ok")) {
  const posts: string[] = [];
  const server = createServer((request, response) => {
    if (request.method !== "POST") return void response.end();
    void json(request).then((body) => {
      posts.push((body as { text: string }).text);
      answer(response);
    });
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const env = { WARREN_WEBHOOK_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks/${SECRET}` };
  return { posts, env, stop: () => server.close().closeAllConnections() };
}
