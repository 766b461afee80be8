import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { webhookAt } from "./webhook";

async function postTo(answer: RequestListener, credentials = "") {
  const server = createServer((request, response) => request.resume().on("end", () => answer(request, response)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://${credentials}127.0.0.1:${(server.address() as AddressInfo).port}/hooks/the-secret-part`;
  return webhookAt(url, { clusterName: "lab", address: "http://warren" })([{ text: "news" }]);
}

test("a name and password in the address are sent as Basic authorization", async () => {
  let authorization = "";
  await postTo((request, response) => ((authorization = request.headers.authorization), response.end()), "bot:p%40ss@");
  expect(atob(authorization.replace("Basic ", ""))).toBe("bot:p@ss");
});

test("a refusal keeps the chat's reason and its pause, and nothing of the address", async () => {
  const refusing = postTo((request, response) =>
    response.writeHead(429, { "retry-after": "20" }).end(`rate_limited\nfor ${request.url}`),
  );
  await expect(refusing).rejects.toMatchObject({
    message: "it answered 429: rate_limited for /hooks/…",
    how: { retryAfter: 20_000 },
  });
});

test("a post after which the chat hangs up may have arrived", async () => {
  await expect(postTo((request) => request.socket.destroy())).rejects.toMatchObject({ how: { unanswered: "hung up" } });
});
