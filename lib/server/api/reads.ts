// What the read routes answer, all from the cache.
import { Refusal } from "@/lib/common/refusal";
import { stepsOn } from "@/lib/server/live/row-steps";
import type { Services } from "@/lib/maintenance/engine/services";
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";
import { terminatingPods } from "@/lib/model/pods/pods";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { checkTaint, parseTaint, tolerationFor } from "@/lib/model/pods/taint-check";
import { hasTaint } from "@/lib/model/pods/taints";
import { toDetail, toPodView } from "@/lib/model/rabbits/views";
import { inOrder } from "@/lib/model/problems/problem";
import { rabbitsNamed } from "@/lib/model/objects/rabbits-named";
import type { Parts } from "./parts";
import { withAttention } from "./released-problems";
import { requireReady, requireShowable } from "./require-ready";

export function requireRabbit(services: Services, name: string): Rabbit {
  requireShowable(services);
  const rabbit = services.cache.rabbit(name);
  if (rabbit && (!rabbit.retired || rabbit.missing)) return rabbit;
  const suggestion = services.cache.index.rabbitOf(name);
  const described = suggestion ? `${name} (a compute of ${suggestion})` : name.slice(0, 253);
  throw new Refusal(404, "unknown-rabbit", `No rabbit is called ${described}.`, { suggestion });
}

export function readRabbit({ services, problemWatch }: Parts, name: string) {
  problemWatch.catchUp();
  const detail = toDetail(requireRabbit(services, name), services.memories.contextOf(name));
  return {
    ...withAttention(detail),
    problems: inOrder(detail.problems),
    step: stepsOn(services, name)[0] ?? null,
    steps: stepsOn(services, name),
    stale: !services.cache.live,
  };
}

export function readTerminatingPods(services: Services) {
  requireReady(services);
  const { cache } = services;
  const stale = !cache.live;
  if (!cache.index.readable.has("pods")) return { stale, pods: null };
  const rabbits = cache.index.tables.pods.tags().flatMap((name) => cache.rabbit(name) ?? []);
  const pods = rabbits.flatMap((rabbit) => terminatingPods(rabbit).map((pod) => toPodView(rabbit, pod)));
  return { stale, pods: pods.sort((a, b) => compareNames(a.rabbit, b.rabbit)) };
}

/** Every rabbit, when no hostlist is given. */
export function rabbitsIn({ cache }: Services, targets: string | undefined): Rabbit[] {
  if (targets === undefined) return cache.rabbits();
  return [...rabbitsNamed(cache.index, targets)].flatMap((name) => cache.rabbit(name) ?? []);
}

export function readTaintCheck(services: Services, given: { taint: string; targets?: string }) {
  requireReady(services);
  const { readable, tables } = services.cache.index;
  const taint = parseTaint(given.taint);
  if (!readable.has("pods")) throw new Refusal(503, "pods-unknown", "Pods cannot be read, so nothing can be checked.");
  const rabbits = rabbitsIn(services, given.targets);
  const tainted = rabbits.filter(({ taints }) => hasTaint(taints, taint));
  // Where a DaemonSet belongs goes by the Nodes' labels.
  const daemonSetsKnown = readable.has("daemonsets") && readable.has("nodes");
  return {
    stale: !services.cache.live,
    taint,
    toleration: tolerationFor(taint),
    checked: rabbits.length,
    /** A hostlist of those that have a taint with its key and effect already. */
    alreadyOn: compressHostlist(tainted.map(({ name }) => name)),
    daemonSetsKnown,
    workloads: checkTaint(taint, rabbits, daemonSetsKnown ? tables.daemonsets.all() : []),
  };
}
