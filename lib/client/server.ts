// Requests to a running Warren. They use node:http, as loading fetch or undici would take longer than the request itself.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import type { Failure } from "@/lib/server/api/dispatch";
import { duration, messageOf } from "@/lib/common/words";
import { isInTheClear } from "@/lib/server/settings/peer";
import { type EXIT, Stop } from "./exit";

/** The client's global options, which say how to reach Warren and whose token to send. */
export type Reach = { server?: string; allowPlainHttp?: boolean; kubeconfig?: string; context?: string };
type Query = Record<string, string | number | boolean | undefined>;

/**
 * The timeout of a request. It is longer than the server's own for the cluster, so that the server's error arrives
 * first.
 */
const MOST_SILENCE = 60_000;

function exitFor(status: number): keyof typeof EXIT {
  if (status === 400 || status === 413) return "usage";
  if ([401, 403, 409, 429].includes(status)) return "refused";
  return status > 500 ? "unreachable" : "failed";
}

/** Warren has turned a request down. */
export class RefusedByServer extends Stop {
  constructor(
    readonly status: number,
    readonly reply: Failure,
  ) {
    super(exitFor(status), reply.error.message);
  }
}

function addressOf({ server }: Reach): URL {
  const given = (server ?? process.env.WARREN_SERVER ?? "").trim();
  if (!given) throw new Stop("usage", "Name a running Warren with --server URL or WARREN_SERVER.");
  if (/^https?:\/\//i.test(given) && URL.canParse(given)) return new URL(given);
  throw new Stop("usage", "The server must be an http:// or https:// URL, such as http://localhost:3000.");
}

export class Server {
  readonly #origin: string;
  /** From the link that Warren printed, or from WARREN_TOKEN. */
  readonly #givenToken: string | undefined;
  #kubeToken: string | undefined;

  constructor(private readonly reach: Reach) {
    const address = addressOf(reach);
    this.#origin = address.origin;
    const token = address.searchParams.get("token") ?? process.env.WARREN_TOKEN ?? "";
    this.#givenToken = token.trim().replace(/^bearer\s+/i, "") || undefined;
    if (/[^ -~]/.test(this.#givenToken ?? ""))
      throw new Stop("usage", "The token holds a line break, or a character that is not ASCII.");
    // The given token would win, and the request would be made as someone other than the kubeconfig's user.
    if (this.#givenToken && (reach.kubeconfig ?? reach.context) !== undefined)
      throw new Stop(
        "usage",
        "--kubeconfig and --context choose a token, but WARREN_TOKEN or the link gives one already.",
      );
  }

  get<Reply>(path: string, query: Query = {}): Promise<Reply> {
    return this.#json(this.#open(path, query));
  }

  post<Reply>(path: string, body: object = {}): Promise<Reply> {
    return this.#json(this.#open(path, {}, JSON.stringify(body)));
  }

  /** Streams a text file in chunks. */
  async *download(path: string, query: Query): AsyncIterable<string> {
    yield* this.#chunks(await this.#open(path, query));
  }

  async bytes(path: string): Promise<Buffer> {
    return buffer(await this.#open(path, {})).catch((error: unknown) => {
      throw this.#unreachable(error);
    });
  }

  async *#chunks(response: IncomingMessage): AsyncIterable<string> {
    try {
      yield* response.setEncoding("utf8");
    } catch (error) {
      throw this.#unreachable(error);
    }
  }

  async #json<Reply>(reply: IncomingMessage | Promise<IncomingMessage>): Promise<Reply> {
    const response = await reply;
    let text = "";
    for await (const chunk of this.#chunks(response)) text += chunk;
    try {
      return JSON.parse(text) as Reply;
    } catch {
      throw this.#notWarren(response);
    }
  }

  /**
   * Sends a request, and resolves to a successful response. Unless a token was given, a 401 makes it fetch the
   * kubeconfig's token and try once more. That covers both the first request and a token that has expired.
   */
  async #open(path: string, query: Query, body?: string, mayRenew = !this.#givenToken): Promise<IncomingMessage> {
    const url = new URL(`${this.#origin}/api/v1${path}`);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const response = await this.#send(url, body);
    const { statusCode: status = 0 } = response;
    if (status < 300) return response;
    const reply = await this.#json<Failure | null>(response);
    if (typeof reply?.error?.message !== "string") throw this.#notWarren(response);
    if (status !== 401) throw new RefusedByServer(status, reply);
    if (!mayRenew)
      throw new Stop("refused", `Warren does not accept ${this.#givenToken ? "that" : "the kubeconfig's"} token.`);
    if (reply.auth !== "cluster") throw new Stop("refused", "This Warren needs its start-up token. Set WARREN_TOKEN.");
    const { kubeToken } = await import("./kube-token");
    this.#kubeToken = await kubeToken(this.reach);
    return this.#open(path, query, body, false);
  }

  async #send(url: URL, body: string | undefined): Promise<IncomingMessage> {
    const token = this.#givenToken ?? this.#kubeToken;
    if (token && isInTheClear(url.href) && !this.reach.allowPlainHttp) {
      const message = `The token would go to ${url.host} over plain HTTP. Use https://, or add --allow-plain-http.`;
      throw new Stop("usage", message);
    }
    const { default: http } = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
    const request = http.request(url, {
      method: body === undefined ? "GET" : "POST",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      timeout: MOST_SILENCE,
    });
    request.on("timeout", () => request.destroy(new Error(`it was silent for ${duration(MOST_SILENCE)}`)));
    // An error with no listener would crash the process. Once the response has begun, its reader gets the error too.
    request.on("error", () => undefined);
    try {
      const [response] = (await once(request.end(body), "response")) as [IncomingMessage];
      // A CSV download is read only as fast as our output is, and a pager can stall that for minutes. So drop the
      // timeout.
      if (response.headers["content-type"]?.startsWith("text/csv")) request.setTimeout(0);
      return response;
    } catch (error) {
      throw this.#unreachable(error);
    }
  }

  #unreachable(error: unknown): Stop {
    // A host name with several addresses fails with an AggregateError, which has no message of its own.
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    return new Stop("unreachable", `Warren cannot be reached at ${this.#origin}: ${cause}.`);
  }

  #notWarren({ statusCode }: IncomingMessage): Stop {
    return new Stop("unreachable", `What answers at ${this.#origin} is not Warren (HTTP ${statusCode}).`);
  }
}
