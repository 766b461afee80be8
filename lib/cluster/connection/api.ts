// Requests to the API server. Kubernetes' client supplies the credentials. It would also open a new connection for
// every request and set no deadline, so undici makes the requests.
import type { RequestOptions } from "node:https";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { messageOf } from "@/lib/common/words";
import { dispatcherVia } from "./dispatcher";
import { READ_DEADLINE, WRITE_DEADLINE } from "@/lib/cluster/cluster";
import { ApiError, type Status } from "@/lib/cluster/errors";
import type { Connection } from "./kubeconfig";

type Query = Record<string, string | undefined>;
type Call = { method?: Dispatcher.HttpMethod; query?: Query; body?: unknown; deadline?: number; signal?: AbortSignal };
type Credentials = {
  headers: Record<string, string | string[]>;
  dispatcher: Dispatcher;
  connect(): Dispatcher;
  loadedAt: number;
  /** Newer credentials have been asked for, so a request that these failed can be sent again with those. */
  replaced?: true;
};

const RELOAD_AT_MOST_EVERY = 1000;

/**
 * Whether the error may mean that the credentials were rotated. After a 401 or a certificate error the server has not
 * acted on the request, so even a write can be sent again.
 */
const mayHaveRotated = (error: unknown) =>
  error instanceof ApiError ? error.code === 401 : /certificate/i.test(messageOf(error));

async function errorFrom({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<ApiError> {
  const text = await body.text();
  // A proxy in between answers in HTML.
  const status = headers["content-type"]?.includes("json") && text ? (JSON.parse(text) as Status) : {};
  return new ApiError(statusCode, status, Number(headers["retry-after"]) * 1000 || undefined);
}

export class Api {
  #credentials: Promise<Credentials> | null = null;

  constructor(readonly connection: Connection) {}

  /** A read, or an access or token review. Those change nothing, and so are safe to repeat. */
  read<Reply>(path: string, call: Call = {}): Promise<Reply> {
    return this.#json(path, { deadline: READ_DEADLINE, ...call });
  }

  /**
   * A write is not retried here, except with new credentials: after any failure but a refusal, it may have been
   * applied. PATCH is a merge patch.
   */
  write<Reply>(method: Dispatcher.HttpMethod, path: string, body: unknown, query: Query = {}): Promise<Reply> {
    // The server gives up first, so that a write cannot land long after we have stopped waiting for it.
    const timeout = `${WRITE_DEADLINE / 1000 - 1}s`;
    return this.#json(path, { method, body, query: { ...query, timeout }, deadline: WRITE_DEADLINE });
  }

  /** Resolves when the headers of a successful reply are in. The deadline covers the body too. */
  async open(path: string, call: Call): Promise<Dispatcher.ResponseData["body"]> {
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
    const reply = await (await this.open(path, call)).json();
    // Undici frees the connection one turn of the event loop later. A request sent before that would open another.
    await setImmediate();
    return reply as Reply;
  }

  async #load(): Promise<Credentials> {
    const options: RequestOptions = {};
    const hung = sleep(READ_DEADLINE, null, { ref: false }).then(() => {
      throw new Error("their plugin did not answer");
    });
    const apply = async () => {
      const config = this.connection.load();
      await config.applyToHTTPSOptions(options);
      return config.getCurrentCluster()?.proxyUrl;
    };
    const proxy = await Promise.race([apply(), hung]).catch((error: unknown) => {
      this.#credentials = null;
      const cause = messageOf(error).trim() || "their plugin failed";
      throw new Error(`the credentials cannot be loaded: ${cause}`, { cause: error });
    });
    const { ca, cert, key, servername, rejectUnauthorized, auth } = options;
    const connect = () =>
      dispatcherVia(proxy, { ca, cert, key, servername, ...(rejectUnauthorized === false && { rejectUnauthorized }) });
    const headers = {
      ...(auth && { authorization: `Basic ${Buffer.from(auth).toString("base64")}` }),
      ...(options.headers as Record<string, string | string[]>),
      accept: "application/json",
      "user-agent": "warren",
    };
    return { headers, connect, dispatcher: connect(), loadedAt: Date.now() };
  }

  async #send(used: Credentials, path: string, { method = "GET", query = {}, body, deadline, signal }: Call) {
    const url = new URL(this.connection.server + path);
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    const { dispatcher } = used;
    const ending = new AbortController();
    const end = () => ending.abort(signal?.reason);
    signal?.throwIfAborted();
    signal?.addEventListener("abort", end);
    const timer = setTimeout(() => {
      ending.abort(new Error("the API server did not answer in time"));
      // Whatever silenced this connection has probably silenced the idle ones too, so start a new pool of connections.
      if (used.dispatcher !== dispatcher) return;
      used.dispatcher = used.connect();
      void dispatcher.close();
    }, deadline);
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
    };
    const response = await new Promise<Dispatcher.ResponseData>((resolve, reject) => {
      // Undici reports an abort only once it has a connection, which a silent proxy never gives it. So reject here. An
      // aborted request is not sent if the connection does come later.
      ending.signal.addEventListener("abort", () => reject(ending.signal.reason as Error));
      const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
      const headers = { ...used.headers, "content-type": type };
      const request = { origin: url.origin, path: url.pathname + url.search, method, headers, signal: ending.signal };
      dispatcher.request({ ...request, body: body === undefined ? null : JSON.stringify(body) }).then(resolve, reject);
    }).catch((error: unknown) => {
      finish();
      throw error;
    });
    // Whoever reads the body gets its errors. The empty listener only keeps an unread body's error from crashing the
    // process.
    response.body.on("close", finish).on("error", () => undefined);
    if (response.statusCode >= 300) throw await errorFrom(response);
    return response.body;
  }
}
