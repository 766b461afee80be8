// Requests to the API server. The client supplies credentials, TLS and proxies; it would also open a new
// connection for every request and set no deadline, so the requests themselves are made here.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/common/words";
import { READ_DEADLINE, WRITE_DEADLINE } from "./cluster";
import { ApiError, type Status } from "./errors";
import type { Connection } from "./kubeconfig";

type Query = Record<string, string | undefined>;
type Call = { method?: string; query?: Query; body?: unknown; deadline?: number; signal?: AbortSignal };
type Credentials = { options: https.RequestOptions; loadedAt: number; replaced?: true };

const RELOAD_AT_MOST_EVERY = 1000;

/** Either way the request was turned away unread, so even a write can be sent again. */
const mayHaveRotated = (error: unknown) =>
  error instanceof ApiError ? error.code === 401 : /certificate/i.test(messageOf(error));

async function errorFrom(response: http.IncomingMessage): Promise<ApiError> {
  const body = await text(response);
  // A proxy in between answers in HTML.
  const status = response.headers["content-type"]?.includes("json") && body ? (JSON.parse(body) as Status) : {};
  return new ApiError(response.statusCode ?? 0, status, Number(response.headers["retry-after"]) * 1000 || undefined);
}

export class Api {
  #credentials: Promise<Credentials> | null = null;

  constructor(readonly connection: Connection) {}

  /** A read or a review. Those are safe to repeat. */
  read<Reply>(path: string, call: Call = {}): Promise<Reply> {
    return this.#json(path, { deadline: READ_DEADLINE, ...call });
  }

  /** Never repeated here: after any failure but a refusal, the write may have been applied. PATCH is a merge patch. */
  write<Reply>(method: string, path: string, body: unknown, query: Query = {}): Promise<Reply> {
    // The server gives up first, so that a write cannot land long after we have stopped waiting for it.
    const timeout = `${WRITE_DEADLINE / 1000 - 1}s`;
    return this.#json(path, { method, body, query: { ...query, timeout }, deadline: WRITE_DEADLINE });
  }

  /** Resolves when the headers of a successful reply are in. The deadline covers the body too. */
  async open(path: string, call: Call): Promise<http.IncomingMessage> {
    const used = await (this.#credentials ??= this.#load());
    try {
      return await this.#send(used, path, call);
    } catch (error) {
      if (!mayHaveRotated(error)) throw error;
      if (!used.replaced && Date.now() - used.loadedAt > RELOAD_AT_MOST_EVERY) {
        used.replaced = true;
        this.#credentials = null;
      }
      if (!used.replaced) throw error;
      return this.#send(await (this.#credentials ??= this.#load()), path, call);
    }
  }

  async #json<Reply>(path: string, call: Call): Promise<Reply> {
    return JSON.parse(await text(await this.open(path, call))) as Reply;
  }

  async #load(): Promise<Credentials> {
    const options: https.RequestOptions = {};
    const hung = sleep(READ_DEADLINE, null, { ref: false }).then(() => {
      throw new Error("their plugin did not answer");
    });
    const apply = async () => this.connection.load().applyToHTTPSOptions(options);
    await Promise.race([apply(), hung]).catch((error: unknown) => {
      this.#credentials = null;
      const cause = messageOf(error).trim() || "their plugin failed";
      throw new Error(`the credentials cannot be loaded: ${cause}`, { cause: error });
    });
    Object.assign(options.agent ?? {}, { keepAlive: true });
    return { options, loadedAt: Date.now() };
  }

  async #send({ options }: Credentials, path: string, { method = "GET", query = {}, body, deadline, signal }: Call) {
    const url = new URL(this.connection.server + path);
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    const payload = body === undefined ? "" : JSON.stringify(body);
    const headers = {
      ...(options.headers as http.OutgoingHttpHeaders),
      accept: "application/json",
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      "content-length": Buffer.byteLength(payload),
      "user-agent": "warren",
    };
    const request = (url.protocol === "https:" ? https : http).request(url, { ...options, method, headers, signal });

    let response: http.IncomingMessage | undefined;
    const timer = setTimeout(() => {
      const late = new Error("the API server did not answer in time");
      (response ?? request).destroy(late);
      // While a proxy has not opened its tunnel there is no socket, and Node would keep the error until there is one.
      if (!request.socket) request.emit("error", late);
      // Whatever silenced this connection has probably silenced the idle ones too.
      if (options.agent instanceof http.Agent)
        for (const socket of Object.values(options.agent.freeSockets).flat()) socket?.destroy();
    }, deadline);
    request.on("close", () => clearTimeout(timer));
    // Once the reply has begun, its reader hears of any error.
    request.on("error", () => undefined);

    [response] = (await once(request.end(payload), "response")) as [http.IncomingMessage];
    if ((response.statusCode ?? 0) >= 300) throw await errorFrom(response);
    return response;
  }
}
