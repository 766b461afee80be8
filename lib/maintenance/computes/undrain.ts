// A person's request to undrain computes in Flux, and which computes may be named in one.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { neededForAction, type RightsPolicy } from "@/lib/maintenance/permissions/required";
import { groupBy } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import type { Authorizer } from "@/lib/maintenance/requests/authorizer";
import { type ComputeManagement, troubleIn } from "@/lib/record/jobs/flux/compute-management";
import { computesWith, isWarrensReason } from "@/lib/model/flux/drains";
import { inFlux } from "@/lib/model/flux/flux-view";
import { commandsFor, releasesOf } from "@/lib/model/flux/orders";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { isReadyForComputes, keepsComputesOut } from "@/lib/model/rabbits/computes-out";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import type { ComputeDrain, ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { Database } from "@/lib/store/database";

export type UndrainNeeds = {
  cache: ClusterCache;
  database: Database;
  jobs: JobBoard;
  computeDrains: ComputeDrainStore;
  computeManagement: ComputeManagement;
  memories: Memories;
  authorizer: Authorizer;
  settings: RightsPolicy;
};

/**
 * The rabbit's computes that only wait for a person to undrain them: no reason for which they were drained still
 * applies, the rabbit is in service, and Warren will not undrain them by itself.
 */
export function computesToUndrain({ cache, jobs, memories }: UndrainNeeds, name: string): string[] {
  const rabbit = cache.rabbit(name);
  const { known, problems } = memories.contextOf(name);
  if (!rabbit || !isReadyForComputes(rabbit, problems) || known.computes === "in hand") return [];
  return computesWith(["over"], jobs.siteInsight, rabbit.computes, known.inHand);
}

/** A hostlist of those of the row's computes whose drain reason in Flux is Warren's. */
const inWarrensName = (jobs: JobBoard, { computes }: ComputeDrain) =>
  compressHostlist(
    expandHostlist(computes).filter((name) => isWarrensReason(inFlux(jobs.flux.view, name).reason ?? "")),
  );

/**
 * The rabbit's computes that a person may undrain early. Only Warren keeps them drained, and only until the rabbit is
 * back, which can be weeks away.
 */
export function computesKeptOut(needs: UndrainNeeds, name: string): string[] {
  const { cache, computeDrains, jobs, memories } = needs;
  const drain = computeDrains.get(name);
  const rabbit = cache.rabbit(name);
  const { view } = jobs.flux;
  if (!drain || !rabbit || !view || !keepsComputesOut(rabbit, memories.contextOf(name))) return [];
  const release = releasesOf(inWarrensName(jobs, drain), rabbit.computes, true);
  return commandsFor({ drain: [], release }, view.computes).find(({ does }) => does === "undrain")?.computes ?? [];
}

/**
 * `computes` is a hostlist. `early` is for computes whose rabbit is still out. A rabbit's computes then go back
 * together, so all of them must be named.
 */
export type Undraining = { computes: string; early?: boolean };

function refuseUnlessOffered(needs: UndrainNeeds, byRabbit: Map<string, string[]>, early: boolean): void {
  const trouble = troubleIn(needs.computeManagement.now);
  if (trouble) throw new Refusal(409, "no-reporter", `Nothing was changed. ${trouble}`);
  if (!needs.cache.live) throw new Refusal(503, "stale", "Warren has no live view of the cluster.");
  const wrong = [...byRabbit].flatMap(([rabbit, names]) => {
    const offered = (early ? computesKeptOut : computesToUndrain)(needs, rabbit);
    const left = early ? offered.filter((name) => !names.includes(name)) : [];
    return [...names.filter((name) => !offered.includes(name)), ...left];
  });
  if (wrong.length === 0) return;
  const which = early
    ? "all that Warren keeps drained for a rabbit that no operation is at work on"
    : "only computes whose every drain is over";
  throw new Refusal(
    409,
    "not-to-undrain",
    `Nothing was changed, because of ${compressHostlist(wrong)}. Name ${which}.`,
  );
}

/**
 * Resolves once the request is stored, which is before the computes are undrained. The reporter checks each compute's
 * reasons again just before it undrains it.
 */
export async function undrainComputes(
  needs: UndrainNeeds,
  caller: Caller,
  { computes, early = false }: Undraining,
): Promise<void> {
  const { cache, jobs, computeDrains, database, authorizer, settings } = needs;
  const byRabbit = groupBy(expandHostlist(computes), (name) => cache.index.rabbitOf(name) ?? "");
  const strangers = byRabbit.get("");
  if (strangers) throw new Refusal(400, "unknown-compute", `No rabbit has the compute ${compressHostlist(strangers)}.`);
  const rabbits = [...byRabbit.keys()];
  await authorizer.authorize(
    caller,
    rabbits.flatMap((name) => neededForAction("enable", { name, pods: null }, settings)),
    rabbits.map((rabbit) => ({ action: "undrain-computes", rabbit })),
  );
  refuseUnlessOffered(needs, byRabbit, early);
  database.transaction(() => {
    for (const [rabbit, names] of byRabbit) {
      const kept = early ? computeDrains.get(rabbit) : undefined;
      const named = compressHostlist(names);
      // An early undrain covers every compute with Warren's reason, and not only the named ones. Flux shows just a
      // node's first reason, so any that must stay drained for a later one then gets that shown in place of Warren's.
      const drain = kept
        ? { ...kept, computes: inWarrensName(jobs, kept) }
        : { rabbit, operation: null, actor: caller.name, reason: "", computes: named, drained: named };
      computeDrains.put({
        ...drain,
        state: "returning",
        returnsWhen: early ? "now" : "in service",
        returnedBy: caller.name,
      });
    }
  });
}
