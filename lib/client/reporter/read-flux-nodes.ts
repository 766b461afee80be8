// Reads each node's state in Flux, and every reason for which it is drained.
import { groupBy } from "@/lib/common/collections";
import type { FluxReport } from "@/lib/record/jobs/flux/flux-report";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { readDrainLog, reasonsIn } from "./read-flux-drains";
import { flux, unreadable } from "./run-flux";

type NodeState = Omit<FluxReport["nodes"][number], "hostlist">;

const UP = ["avail", "allocated", "housekeeping", "online"];
const DOWN = ["offline", "exclude", "torpid"];
/**
 * Flux lists a node once for each state that it is in. Of those, the one that comes later here wins. Null is any state
 * that is in neither list above.
 */
const BY_RANK = ["up", null, "down"] as const;

/** A star marks the nodes whose broker is offline. */
function stateOf(word: string): (typeof BY_RANK)[number] {
  if (word.endsWith("*") || DOWN.includes(word)) return "down";
  return UP.includes(word) ? "up" : null;
}

async function readStates(): Promise<[string, NodeState][]> {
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

/** `since` is the time of its first drain, to the nearest second. */
type Drained = { name: string; since: number; state: "drained" | "draining"; reason: string };

export async function readDrained(): Promise<Drained[]> {
  const text = await flux("resource", "drain", "-no", "{timestamp}|{state}|{nodelist}|{reason}");
  // A reason can hold bars and line breaks.
  const groups = text.split(/\n(?=[\d.]+\|drain)/).filter((group) => group.trim());
  return groups.flatMap((group) => {
    const [, since, state, hostlist, reason = ""] =
      /^([\d.]+)\|(drained|draining)\*?\|([^|\s]+)\|(.*)$/s.exec(group) ?? [];
    if (!hostlist) throw unreadable("resource drain", group);
    const known = {
      since: Number(since),
      state: state === "draining" ? state : "drained",
      reason: tidyText(reason),
    } as const;
    return expandHostlist(hostlist).map((name) => ({ name, ...known }));
  });
}

export async function readNodes(): Promise<{ nodes: FluxReport["nodes"]; hosts: number }> {
  const states = await readStates();
  const drained = await readDrained();
  // The eventlog is read after the list, so that it has every drain that the list has.
  const log = drained.length > 0 ? await readDrainLog().catch(() => null) : null;
  const withReasons = drained.map(({ state, ...node }): [string, NodeState] => [
    node.name,
    { state, reason: node.reason || null, reasons: log && reasonsIn(log, node) },
  ]);
  const all = new Map([...states, ...withReasons]);
  const nodes = [...groupBy([...all], ([, nodeState]) => JSON.stringify(nodeState)).values()].flatMap((same) =>
    same.slice(0, 1).map(([, nodeState]) => ({ hostlist: compressHostlist(same.map(([name]) => name)), ...nodeState })),
  );
  return { nodes, hosts: all.size };
}
