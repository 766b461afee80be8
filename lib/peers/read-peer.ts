// One look at another Warren. It reads /rabbits and /overview, which every release has, and which ask no further peers.
import { readFile } from "node:fs/promises";
import * as z from "zod";
import { duration } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/notes-text";
import type { Peer } from "@/lib/settings/peer";
import { live, stale, type Standing, unreachable } from "./cluster-summary";

const DEADLINE = 5000;
/** Several times what 7,040 rabbits take. */
const MOST_REPLY_BYTES = 32 * 1024 * 1024;
const STALE = "Its Warren has no live view of the cluster.";

const text = z.string().transform((given) => tidyText(given, 2000));
const fleet = z.object({
  stale: z.boolean(),
  rabbits: z.array(
    z.object({
      name: z.string().regex(/^[a-z\d.-]{1,253}$/),
      states: z.array(z.string()),
      computesAffected: z.number(),
      attention: z
        .array(z.object({ urgent: z.boolean(), problem: text, remedy: text }))
        .transform((all) => all.filter(({ urgent }) => urgent)),
      step: z.object({ state: z.string(), action: text, actor: text }).nullable(),
    }),
  ),
});
const trouble = z.object({
  subject: text,
  // It becomes a link under the peer's address.
  path: z.string().regex(/^\/\S{0,2000}$/),
  urgent: z.boolean(),
  problem: text,
  since: z.iso.datetime({ offset: true }).nullable().catch(null),
  remedy: text,
});
const overview = z.object({ troubles: z.array(trouble).default([]) });
const refusal = z.object({ error: z.object({ code: z.string() }) });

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

type Reply = { status: number; reply: unknown };

function standingFrom(replies: [rabbits: Reply, overview: Reply], { tokenFile }: Peer): Standing {
  const { status, reply } = replies.find((one) => one.status !== 200) ?? replies[0];
  const [{ data }, { data: rest }] = [fleet.safeParse(replies[0].reply), overview.safeParse(replies[1].reply)];
  if (status === 200 && data && rest) {
    const urgentOnes = rest.troubles.filter(({ urgent }) => urgent);
    return data.stale ? stale(STALE) : live(data.rabbits, urgentOnes);
  }
  const code = refusal.safeParse(reply).data?.error.code;
  if (!code) return unreachable(`What answers there is not Warren (HTTP ${status}).`);
  if (status === 503) return stale(STALE);
  if (status === 401)
    return unreachable(tokenFile ? "It refuses the token." : "It needs a token, and --peer names no token file.");
  if (code === "forbidden") return unreachable("The token's account may not view it.");
  return unreachable(`It refuses the request (${tidyText(code)}).`);
}

function causeOf(error: unknown): string {
  if (error instanceof Error && error.name === "TimeoutError") return `It did not answer within ${duration(DEADLINE)}.`;
  const code = z.object({ cause: z.object({ code: z.string() }) }).safeParse(error).data?.cause.code;
  // Only a code: a message could quote the token.
  return `It cannot be reached${code ? ` (${code})` : ""}.`;
}

export async function readPeer(peer: Peer): Promise<Standing> {
  // Read each time, so that a token can be replaced without a restart.
  const token = peer.tokenFile && (await readFile(peer.tokenFile, "utf8").catch(() => "")).trim();
  if (token === "") return unreachable("Its token file is empty or cannot be read.");
  async function get(route: string): Promise<Reply> {
    const response = await fetch(`${peer.url}/api/v1/${route}`, {
      headers: token ? { authorization: `Bearer ${token}` } : {},
      redirect: "manual",
      signal: AbortSignal.timeout(DEADLINE),
    });
    const reply = await jsonOf(response).catch((error: unknown) => {
      if (error instanceof SyntaxError || error instanceof RangeError) return null;
      throw error;
    });
    return { status: response.status, reply };
  }
  try {
    return standingFrom(await Promise.all([get("rabbits"), get("overview")]), peer);
  } catch (error) {
    return unreachable(causeOf(error));
  }
}
