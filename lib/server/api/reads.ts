// Builds the replies about rabbits and their pods, from the cache alone.
import type { ClusterCache } from "@/lib/cluster/cache";
import { Refusal } from "@/lib/common/refusal";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";
import { withAttention } from "@/lib/server/live/fleet-row";
import { type RowStepNeeds, stepsOn } from "@/lib/server/live/row-steps";
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";
import { terminatingPods } from "@/lib/model/pods/pods";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { checkTaint, parseTaint, tolerationFor } from "@/lib/model/pods/taint-check";
import { hasTaint } from "@/lib/model/pods/taints";
import { toDetail, toPodView } from "@/lib/model/rabbits/views";
import { inOrder } from "@/lib/model/problems/problem";
import { rabbitsNamed } from "@/lib/model/objects/rabbits-named";
import { requireReady, requireShowable } from "./require-ready";

export type RabbitNeeds = RowStepNeeds & { memories: Memories; problemWatch: ProblemWatch };

export function requireRabbit(cache: ClusterCache, name: string): Rabbit {
  requireShowable(cache);
  const rabbit = cache.rabbit(name);
  if (rabbit && (!rabbit.retired || rabbit.missing)) return rabbit;
  const suggestion = cache.index.rabbitOf(name);
  const described = suggestion ? `${name} (a compute of ${suggestion})` : name.slice(0, 253);
  throw new Refusal(404, "unknown-rabbit", `No rabbit is called ${described}.`, { suggestion });
}

export function readRabbit(needs: RabbitNeeds, name: string) {
  const { cache, memories, problemWatch } = needs;
  problemWatch.catchUp();
  const detail = toDetail(requireRabbit(cache, name), memories.contextOf(name));
  return {
    ...withAttention(detail),
    problems: inOrder(detail.problems),
    step: stepsOn(needs, name)[0] ?? null,
    steps: stepsOn(needs, name),
    stale: !cache.live,
  };
}

export function readTerminatingPods(cache: ClusterCache) {
  requireReady(cache);
  const stale = !cache.live;
  if (!cache.index.readable.has("pods")) return { stale, pods: null };
  const rabbits = cache.index.tables.pods.tags().flatMap((name) => cache.rabbit(name) ?? []);
  const pods = rabbits.flatMap((rabbit) => terminatingPods(rabbit).map((pod) => toPodView(rabbit, pod)));
  return { stale, pods: pods.sort((a, b) => compareNames(a.rabbit, b.rabbit)) };
}

/** Every rabbit, when no hostlist is given. */
export function rabbitsIn(cache: ClusterCache, targets: string | undefined): Rabbit[] {
  if (targets === undefined) return cache.rabbits();
  return [...rabbitsNamed(cache.index, targets)].flatMap((name) => cache.rabbit(name) ?? []);
}

export function readTaintCheck(cache: ClusterCache, given: { taint: string; targets?: string }) {
  requireReady(cache);
  const { readable, tables } = cache.index;
  const taint = parseTaint(given.taint);
  if (!readable.has("pods")) throw new Refusal(503, "pods-unknown", "Pods cannot be read, so nothing can be checked.");
  const rabbits = rabbitsIn(cache, given.targets);
  const tainted = rabbits.filter(({ taints }) => hasTaint(taints, taint));
  // Where a DaemonSet belongs goes by the Nodes' labels.
  const daemonSetsKnown = readable.has("daemonsets") && readable.has("nodes");
  return {
    stale: !cache.live,
    taint,
    toleration: tolerationFor(taint),
    checked: rabbits.length,
    alreadyOn: compressHostlist(tainted.map(({ name }) => name)),
    daemonSetsKnown,
    workloads: checkTaint(taint, rabbits, daemonSetsKnown ? tables.daemonsets.all() : []),
  };
}
