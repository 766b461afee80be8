// Each node's state in Flux, and all that it has been drained for.
import * as z from "zod";
import { groupBy, unique } from "@/lib/common/collections";
import type { FluxReport } from "@/lib/jobs/flux-report";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/notes-text";
import { flux, fluxOrNull, parsed, unreadable } from "./run-flux";

type Standing = Omit<FluxReport["nodes"][number], "hostlist">;

const UP = ["avail", "allocated", "housekeeping", "online"];
const DOWN = ["offline", "exclude", "torpid"];
/** Flux lists a node under each state that it is in. Here a later one outranks an earlier, and null is any other. */
const BY_RANK = ["up", null, "down"] as const;
const MOST_REASONS = 20;

/** A star marks the nodes whose broker is offline. */
const stateOf = (word: string): (typeof BY_RANK)[number] =>
  word.endsWith("*") || DOWN.includes(word) ? "down" : UP.includes(word) ? "up" : null;

async function readStates(): Promise<[string, Standing][]> {
  const text = await flux("resource", "status", "-no", "{state}|{nodelist}");
  const lines = text.split("\n").filter((line) => line.trim());
  return lines
    .map((line) => {
      const [, word, hostlist = ""] = /^([\w-]+\*?)\|(\S*)$/.exec(line.trim()) ?? [];
      if (!word) throw unreadable("resource status", line);
      return { hostlist, state: stateOf(word) };
    })
    .sort((a, b) => BY_RANK.indexOf(a.state) - BY_RANK.indexOf(b.state))
    .flatMap(({ hostlist, state }) => expandHostlist(hostlist).map((name) => [name, { state, reason: null }]));
}

async function readDrained(): Promise<[string, Standing][]> {
  const text = await flux("resource", "drain", "-no", "{timestamp}|{state}|{nodelist}|{reason}");
  // A reason can hold bars and line breaks.
  const groups = text.split(/\n(?=[\d.]+\|drain)/).filter((group) => group.trim());
  return groups.flatMap((group) => {
    const [, state, hostlist, reason = ""] = /^[\d.]+\|(drained|draining)\*?\|([^|\s]+)\|(.*)$/s.exec(group) ?? [];
    if (!hostlist) throw unreadable("resource drain", group);
    const standing = { state: state === "draining" ? state : "drained", reason: tidyText(reason) || null } as const;
    return expandHostlist(hostlist).map((name) => [name, standing]);
  });
}

const event = z.object({
  name: z.string(),
  context: z.object({ nodelist: z.string().optional(), reason: z.string().optional() }).optional(),
});

/**
 * By node: the reason of each drain since its last undrain. Only Flux's owner may read these. Before flux-core 0.72 there
 * is no command for it, and the same lines are in the key-value store.
 */
async function readDrainLog(): Promise<Map<string, string[]>> {
  const text =
    (await fluxOrNull("resource", "eventlog", "-f", "json")) ??
    (await fluxOrNull("kvs", "get", "--raw", "resource.eventlog"));
  const reasons = new Map<string, string[]>();
  for (const line of text?.split("\n").filter((one) => /"(un)?drain"/.test(one)) ?? []) {
    const { name, context: { nodelist = "", reason = "" } = {} } = parsed("resource eventlog", event, line);
    for (const node of expandHostlist(nodelist)) {
      if (name === "undrain") reasons.delete(node);
      if (name === "drain") reasons.set(node, unique([...(reasons.get(node) ?? []), tidyText(reason)]));
    }
  }
  return reasons;
}

export async function readNodes(): Promise<{ nodes: FluxReport["nodes"]; hosts: number }> {
  const states = await readStates();
  const drained = await readDrained();
  // It is read last, so that it has every drain that the list has.
  const log = drained.length > 0 ? await readDrainLog().catch(() => null) : null;
  const withReasons = drained.map(([name, standing]): [string, Standing] => {
    const reasons = log?.get(name);
    // Flux cuts its eventlog short. One that has lost the reason which Flux shows may have lost others.
    const isWhole = reasons?.includes(standing.reason ?? "");
    return [name, { ...standing, reasons: isWhole ? reasons?.slice(0, MOST_REASONS) : null }];
  });
  const all = new Map([...states, ...withReasons]);
  const nodes = [...groupBy([...all], ([, standing]) => JSON.stringify(standing)).values()].flatMap((same) =>
    same.slice(0, 1).map(([, standing]) => ({ hostlist: compressHostlist(same.map(([name]) => name)), ...standing })),
  );
  return { nodes, hosts: all.size };
}
