// Finds every reason for which a node is drained. When a node is drained twice, `flux resource drain` shows only the
// first reason. The others are only in Flux's resource eventlog.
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

/** Flux creates the key resource.eventlog at the first drain, so a missing key means an empty log. */
function asEmptyIfMissing(error: unknown): string {
  if (messageOf(error).includes("No such file or directory")) return "";
  throw error;
}

/**
 * Only Flux's owner may read the eventlog. Before flux-core 0.72 there is no command for it, so the same lines are then
 * read from the key-value store.
 */
export async function readDrainLog(): Promise<DrainLog> {
  const text =
    (await fluxOrNull("resource", "eventlog", "-f", "json")) ??
    (await flux("kvs", "get", "--raw", "resource.eventlog").catch(asEmptyIfMissing));
  return parseDrainLog(text);
}

/**
 * Every reason for which a drained node is drained. Null if the eventlog no longer has the node's first drain, as it
 * may then have lost other reasons too. A list with a failed unmount is returned even if incomplete, since that reason
 * alone rules out an undrain.
 */
export function reasonsIn({ drains, cutAt }: DrainLog, node: { name: string; since: number; reason: string }) {
  const { firstAt = Infinity, reasons = [] } = drains.get(node.name) ?? {};
  // `since` is rounded to a second, hence the second of tolerance.
  const isWhole = reasons.includes(node.reason) && (node.since > cutAt + 1 || firstAt <= node.since + 1);
  return isWhole || reasons.includes(FAILED_UNMOUNT) ? reasons.slice(0, MOST_REASONS) : null;
}
