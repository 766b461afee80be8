// What the read routes answer, all from the cache.
import type { Caller } from "@/lib/access/caller";
import { neededForAction, TO_OVERRIDE, TO_PAUSE_RULES } from "@/lib/access/needs";
import { READ_ONLY } from "@/lib/access/permissions";
import type { Permission } from "@/lib/cluster/reviews";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import { stepOn } from "@/lib/live/feed";
import { type Action, ACTIONS } from "@/lib/maintenance/situation";
import type { Services } from "@/lib/engine/services";
import { compareNames, expandHostlist } from "@/lib/rabbits/hostlist";
import { terminatingPods } from "@/lib/rabbits/pods";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import { checkTaint, parseTaint, tolerationFor } from "@/lib/rabbits/taint-check";
import { toDetail, toPodView } from "@/lib/rabbits/views";

/** Before the first full read, an empty answer would pass for an empty fleet. */
export function requireReady({ cache }: Services): void {
  const { ready, trouble } = cache.status();
  if (ready) return;
  throw new Refusal(
    503,
    trouble?.code ?? "connecting",
    `The cluster has not been read yet${trouble?.cause ? `: ${trouble.cause}` : ""}.`,
  );
}

function unknownRabbits({ cache }: Services, names: string[], status: number): Refusal {
  const described = names.map((name) => {
    const rabbit = cache.index.rabbitOf(name);
    return rabbit ? `${name} (a compute of ${rabbit})` : name.slice(0, 253);
  });
  const suggestion = cache.index.rabbitOf(names[0] ?? "");
  return new Refusal(status, "unknown-rabbit", `No rabbit is called ${listed(described, 10)}.`, { suggestion });
}

export function readRabbit(services: Services, name: string) {
  requireReady(services);
  const rabbit = services.cache.rabbit(name);
  if (!rabbit || rabbit.retired) throw unknownRabbits(services, [name], 404);
  return {
    ...toDetail(rabbit, services.memories.contextOf(name)),
    step: stepOn(services, name),
    stale: !services.cache.live,
  };
}

export function readTerminatingPods(services: Services) {
  requireReady(services);
  const { cache } = services;
  if (!cache.index.readable.has("pods")) return { pods: null };
  const rabbits = cache.index.tables.pods.tags().flatMap((name) => cache.rabbit(name) ?? []);
  const pods = rabbits.flatMap((rabbit) => terminatingPods(rabbit).map((pod) => toPodView(rabbit, pod)));
  return { pods: pods.sort((a, b) => compareNames(a.rabbit, b.rabbit)) };
}

function rabbitsIn(services: Services, targets: string | undefined): Rabbit[] {
  const { cache } = services;
  if (targets === undefined) return cache.rabbits();
  const names = expandHostlist(targets);
  const unknown = names.filter((name) => !cache.rabbit(name));
  if (unknown.length > 0) throw unknownRabbits(services, unknown, 400);
  return names.flatMap((name) => cache.rabbit(name) ?? []);
}

export function readTaintCheck(services: Services, given: { taint: string; targets?: string }) {
  requireReady(services);
  const { readable, tables } = services.cache.index;
  const taint = parseTaint(given.taint);
  if (!readable.has("pods")) throw new Refusal(503, "pods-unknown", "Pods cannot be read, so nothing can be checked.");
  const rabbits = rabbitsIn(services, given.targets);
  const daemonSetsKnown = readable.has("daemonsets");
  return {
    taint,
    toleration: tolerationFor(taint),
    checked: rabbits.length,
    daemonSetsKnown,
    workloads: checkTaint(taint, rabbits, daemonSetsKnown ? tables.daemonsets.all() : []),
  };
}

/** A batch is judged by its first few rabbits. The preview then checks each one. */
const RABBITS_JUDGED = 8;

/** Why the caller may not use each control, or null. A control is offered if it works for any of the rabbits. */
export async function readPermissions(services: Services, caller: Caller, targets: string | undefined) {
  const { settings, cache, permissions } = services;
  const names = targets === undefined ? cache.index.names() : expandHostlist(targets);
  const rabbits = names.slice(0, RABBITS_JUDGED).flatMap((name) => cache.rabbit(name) ?? []);
  const lacks = async (needs: Permission[]) =>
    settings.readOnly ? READ_ONLY : permissions.recent(caller).lacks(needs);
  async function judge(action: Action) {
    const lacking = await Promise.all(rabbits.map((rabbit) => lacks(neededForAction(action, rabbit, settings))));
    return [action, lacking.includes(null) ? null : (lacking[0] ?? (await lacks([])))] as const;
  }
  return {
    actions: Object.fromEntries(await Promise.all(ACTIONS.map(judge))) as Record<Action, string | null>,
    override: await lacks(caller.subject ? [TO_OVERRIDE] : []),
    pauseRules: await lacks(caller.subject ? [TO_PAUSE_RULES] : []),
  };
}
