import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { dispatcherFor } from "./dispatcher";

async function addressOf(server: net.Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as net.AddressInfo).port}`;
}

/** No such host can exist, so only a proxy can answer. */
async function replyThrough(HTTP_PROXY: string) {
  const url = "http://chat.invalid/hook";
  const dispatcher = dispatcherFor(url, { HTTP_PROXY });
  onTestFinished(() => dispatcher.destroy());
  return (await request(url, { dispatcher })).body.text();
}

const echo = () =>
  http.createServer(({ url, headers }, reply) => reply.end(`${url} ${headers["proxy-authorization"]}`));

test("goes through an HTTP proxy, with its password", async () => {
  expect(await replyThrough(`me:a%40b@${await addressOf(echo())}`)).toBe(
    `http://chat.invalid/hook Basic ${btoa("me:a@b")}`,
  );
});

test("goes through a SOCKS proxy, which looks the name up", async () => {
  let asked = "";
  async function greet(socket: net.Socket) {
    await once(socket, "data");
    socket.write(Buffer.from([5, 0]));
    const [wanted] = await once(socket, "data");
    asked = `${wanted.subarray(5, -2)}:${wanted.readUInt16BE(wanted.length - 2)}`;
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    echo().emit("connection", socket);
  }
  const socks = net.createServer((socket) => void greet(socket));
  expect(await replyThrough(`socks5://${await addressOf(socks)}`)).toBe("/hook undefined");
  expect(asked).toBe("chat.invalid:80");
});
