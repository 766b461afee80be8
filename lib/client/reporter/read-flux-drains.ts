// All that each node has been drained for. Flux shows only the first reason, and its eventlog has the rest.
import * as z from "zod";
import type { Undrain } from "./compute-manager";
import { unique } from "@/lib/common/collections";
import { FAILED_UNMOUNT } from "@/lib/model/flux/drains";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { messageOf } from "@/lib/common/words";
import { flux, fluxOrNull, parsed } from "./run-flux";

/** Times are in seconds. `drains` are those since each node's last undrain. Flux may have dropped events before `cutAt`. */
type DrainLog = {
  drains: Map<string, { firstAt: number; reasons: string[] }>;
  lastUndrains: Map<string, Undrain>;
  cutAt: number;
};

const MOST_REASONS = 20;

const event = z.object({
  timestamp: z.number(),
  name: z.string(),
  context: z.object({ nodelist: z.string().optional(), reason: z.string().optional() }).optional(),
});

export function parseDrainLog(text: string): DrainLog {
  const log: DrainLog = { drains: new Map(), lastUndrains: new Map(), cutAt: 0 };
  for (const line of text.split("\n").filter((one) => /"(drain|undrain|restart|truncate)"/.test(one))) {
    const { timestamp, name, context: { nodelist = "", reason = "" } = {} } = parsed("resource eventlog", event, line);
    if (name === "restart" || name === "truncate") log.cutAt = timestamp;
    for (const node of name === "undrain" ? expandHostlist(nodelist) : []) {
      log.lastUndrains.set(node, { at: timestamp, reasons: log.drains.get(node)?.reasons ?? [] });
      log.drains.delete(node);
    }
    if (name !== "drain") continue;
    for (const node of expandHostlist(nodelist)) {
      const { firstAt = timestamp, reasons = [] } = log.drains.get(node) ?? {};
      log.drains.set(node, { firstAt, reasons: unique([...reasons, tidyText(reason)]) });
    }
  }
  return log;
}

/** The key is made at the first drain. */
function asEmptyIfMissing(error: unknown): string {
  if (messageOf(error).includes("No such file or directory")) return "";
  throw error;
}

/** Only Flux's owner may read it. Before flux-core 0.72 there is no command for it, and the key-value store has the same lines. */
export async function readDrainLog(): Promise<DrainLog> {
  const text =
    (await fluxOrNull("resource", "eventlog", "-f", "json")) ??
    (await flux("kvs", "get", "--raw", "resource.eventlog").catch(asEmptyIfMissing));
  return parseDrainLog(text);
}

/** Null where the log has lost the node's first drain, and so may have lost others. A failed unmount counts all the same. */
export function reasonsIn({ drains, cutAt }: DrainLog, node: { name: string; since: number; reason: string }) {
  const { firstAt = Infinity, reasons = [] } = drains.get(node.name) ?? {};
  const isWhole = reasons.includes(node.reason) && (node.since > cutAt + 1 || firstAt <= node.since + 1);
  return isWhole || reasons.includes(FAILED_UNMOUNT) ? reasons.slice(0, MOST_REASONS) : null;
}
