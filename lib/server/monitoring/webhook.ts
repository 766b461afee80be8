// Posts to a Slack or Mattermost incoming webhook.
import { unescape } from "node:querystring";
import { type Dispatcher, errors, request } from "undici";
import { dispatcherFor } from "@/lib/cluster/connection/dispatcher";
import { withCauses } from "@/lib/common/causes";
import { present } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { NewsLine } from "./news-item";
import { asPlainLine, forChat } from "./plain-text";

const DEADLINE = 30_000;
const LONGEST_RETRY_AFTER = 3_600_000;
const LONGEST_REFUSAL = 200;

/** `retryAfter` is the pause that the chat asked for. A post that was `unanswered` may well have arrived. */
export class PostFailure extends Error {
  constructor(
    message: string,
    readonly how: { retryAfter?: number; unanswered?: "timed out" | "hung up" } = {},
  ) {
    super(message);
  }
}

/** The pause that Retry-After asks for, in milliseconds. The header holds a number of seconds or a date. */
function retryAfterIn({ headers }: Dispatcher.ResponseData): number {
  const given = String(headers["retry-after"] ?? "");
  const wait = /^\d+$/.test(given) ? Number(given) * 1000 : Date.parse(given) - Date.now();
  return Math.min(wait || 0, LONGEST_RETRY_AFTER);
}

/** The first chunk of the body. The rest is not read, as an error can be a whole web page. */
async function startOf({ body }: Dispatcher.ResponseData): Promise<string> {
  for await (const chunk of body) return String(chunk);
  return "";
}

/**
 * Returns a function that posts lines to the webhook at `given`. `address` is Warren's own, for the links. A redirect
 * counts as a failure, since following it would turn the POST into a GET.
 */
export function webhookAt(given: string, { clusterName, address }: { clusterName: string; address: string }) {
  const { origin, pathname, search, username, password } = new URL(given);
  const url = origin + pathname + search;
  const dispatcher = dispatcherFor(url, process.env);
  const credentials = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString("base64");
  const headers = {
    "content-type": "application/json",
    ...((username || password) && { authorization: `Basic ${credentials}` }),
  };
  // The webhook's URL is a secret. An error or the chat's answer may quote all of it or one segment of its path.
  const secrets = [url, search, ...pathname.split("/").filter(({ length }) => length >= 8), password, credentials];
  const withoutSecrets = (text: string) =>
    present(secrets).reduce((rest, secret) => rest.replaceAll(secret, "…"), text);

  function render({ text, path, command }: NewsLine): string {
    const words = asPlainLine(forChat(text, Date.now()));
    return present([words, path && address + path, command && asPlainLine(command)]).join(" ");
  }

  return async (lines: NewsLine[]): Promise<void> => {
    const text = [{ text: `Warren on ${clusterName}` }, ...lines].map(render).join("\n");
    const signal = AbortSignal.timeout(DEADLINE);
    const reply = await request(url, {
      dispatcher,
      method: "POST",
      headers,
      body: JSON.stringify({ text }),
      signal,
    }).catch((error: unknown) => {
      if (signal.aborted)
        throw new PostFailure(`it did not answer within ${duration(DEADLINE)}`, { unanswered: "timed out" });
      const hungUp = error instanceof errors.SocketError || (error as NodeJS.ErrnoException).code === "ECONNRESET";
      throw new PostFailure(withoutSecrets(withCauses(error)), { unanswered: hungUp ? "hung up" : undefined });
    });
    // The status alone says whether the post arrived, so a failure to read the body is ignored.
    const said = await startOf(reply).catch(() => "");
    if (reply.statusCode < 300) return;
    const why = tidyText(withoutSecrets(said), LONGEST_REFUSAL);
    throw new PostFailure(`it answered ${reply.statusCode}${why && `: ${why}`}`, { retryAfter: retryAfterIn(reply) });
  };
}
