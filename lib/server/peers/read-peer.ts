// Fetches another Warren's summary once. That Warren does not ask its own peers in turn, so peers can list each other.
import { readFile } from "node:fs/promises";
import * as z from "zod";
import { duration } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { Peer } from "@/lib/server/settings/peer";
import { stale, type PeerState, unreachable } from "./cluster-summary";
import { linesIn, MOST_REPLY_BYTES } from "./peer-summary";
import { peerSummarySchema } from "./summary-schemas";

const DEADLINE = 5000;
const STALE = "Its Warren has no live view of the cluster.";

const refusal = z.object({ error: z.object({ code: z.string() }) });

/** Parses the body, and throws a RangeError as soon as it exceeds MOST_REPLY_BYTES. */
async function jsonOf({ body }: Response): Promise<unknown> {
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if ((size += chunk.length) > MOST_REPLY_BYTES) throw new RangeError("the reply is too long");
      controller.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(counter)).json();
}

function peerStateFrom(status: number, reply: unknown, { tokenFile }: Peer): PeerState {
  const { data } = peerSummarySchema.safeParse(reply);
  if (status === 200 && data) {
    const { problems: _problems, troubles: _troubles, ...counts } = data;
    return data.stale ? stale(STALE) : { ...counts, lines: linesIn(data), reachable: true, trouble: null };
  }
  const code = refusal.safeParse(reply).data?.error.code;
  if (!code) return unreachable(`What answers there is not Warren (HTTP ${status}).`);
  if (status === 404) return unreachable("It runs an older Warren, which sends no summary.");
  if (status === 503) return stale(STALE);
  if (status === 401)
    return unreachable(tokenFile ? "It refuses the token." : "It needs a token, and --peer names no token file.");
  if (code === "forbidden") return unreachable("The token's account may not view it.");
  return unreachable(`It refuses the request (${tidyText(code)}).`);
}

function causeOf(error: unknown): string {
  if (error instanceof Error && error.name === "TimeoutError") return `It did not answer within ${duration(DEADLINE)}.`;
  const code = z.object({ cause: z.object({ code: z.string() }) }).safeParse(error).data?.cause.code;
  // Show only the error's code, as its message could quote the token.
  return `It cannot be reached${code ? ` (${code})` : ""}.`;
}

export async function readPeer(peer: Peer): Promise<PeerState> {
  // Read each time, so that a token can be replaced without a restart.
  const token = peer.tokenFile && (await readFile(peer.tokenFile, "utf8").catch(() => "")).trim();
  if (token === "") return unreachable("Its token file is empty or cannot be read.");
  try {
    const response = await fetch(`${peer.url}/api/v1/summary`, {
      headers: token ? { authorization: `Bearer ${token}` } : {},
      redirect: "manual",
      signal: AbortSignal.timeout(DEADLINE),
    });
    const reply = await jsonOf(response).catch((error: unknown) => {
      if (error instanceof SyntaxError || error instanceof RangeError) return null;
      throw error;
    });
    return peerStateFrom(response.status, reply, peer);
  } catch (error) {
    return unreachable(causeOf(error));
  }
}
