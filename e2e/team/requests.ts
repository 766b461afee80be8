// Requests as a browser or a proxy would send them. `fetch` will not set Host or Sec-Fetch-*.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import type { Warren } from "../support/warren";

export const ROOT = path.join(import.meta.dirname, "../..");

export interface Ask {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

/** Resolves when the headers are in. */
export async function open({ url }: Warren, route: string, { method = "GET", headers, body }: Ask = {}) {
  const request = http.request(url, { path: route, method, headers, agent: false });
  // A server that refuses a large body may close the connection while it is still being sent.
  request.on("error", () => undefined);
  const [response] = await once(request.end(body), "response");
  return response as http.IncomingMessage;
}

/** Of an event stream, it reads the first chunk. */
export async function ask(warren: Warren, route: string, given: Ask = {}) {
  const response = await open(warren, route, given);
  const streams = response.headers["content-type"] === "text/event-stream";
  const body = streams ? String((await once(response, "data"))[0]) : await text(response);
  response.destroy();
  return { status: response.statusCode, headers: response.headers, body };
}

export const bearer = (token: string | null): Record<string, string> =>
  token ? { authorization: `Bearer ${token}` } : {};

export const postToken = (warren: Warren, fields: Record<string, string>, headers: Ask["headers"] = {}) =>
  ask(warren, "/auth/token", { method: "POST", headers, body: new URLSearchParams(fields).toString() });

/** Resolves to the headers that a browser would send from then on. */
export async function signIn(warren: Warren, token: string) {
  const [cookie = ""] = (await postToken(warren, { token })).headers["set-cookie"]?.[0]?.split(";") ?? [];
  return { cookie };
}

/** The id of each server action in the build, by its name. */
export function serverActions() {
  const manifest = fs.readFileSync(path.join(ROOT, ".next/server/server-reference-manifest.json"), "utf8");
  const actions = Object.entries<{ exportedName: string }>(JSON.parse(manifest).node);
  return new Map(actions.map(([id, { exportedName }]) => [exportedName, id]));
}

export const actionCall = (name: string, argument: unknown, headers: Ask["headers"]): Ask => ({
  method: "POST",
  headers: { ...headers, "next-action": serverActions().get(name) ?? "", "content-type": "text/plain" },
  body: JSON.stringify([argument]),
});

/** Everything that Warren has written down: its output, and every file in its folder. */
export function tracesOf({ stdout, stderr, dataDir }: Warren & { dataDir: string }) {
  const files = fs.readdirSync(dataDir).map((name) => fs.readFileSync(path.join(dataDir, name), "latin1"));
  return [stdout, stderr, ...files].join("\n");
}

/** Throws on a line that is not JSON, apart from Node's own warnings about the environment of the tests. */
export const logOf = ({ stderr }: Warren) =>
  stderr
    .split("\n")
    .slice(0, -1)
    .filter((line) => !/NO_COLOR|--trace-warnings/.test(line))
    .map((line) => JSON.parse(line));
