// The computes that a person may have undrained, and the request for that.
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { neededForAction } from "@/lib/maintenance/permissions/needs";
import { groupBy } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import type { Services } from "@/lib/maintenance/engine/services";
import { troubleIn } from "@/lib/record/jobs/flux/compute-management";
import { computesWith, isWarrensReason } from "@/lib/model/flux/drains";
import { inFlux } from "@/lib/model/flux/flux-view";
import { commandsFor, releasesOf } from "@/lib/model/flux/orders";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { isReadyForComputes, keepsComputesOut } from "@/lib/model/rabbits/computes-out";
import { authorize } from "@/lib/maintenance/requests/chosen-steps";
import type { Desk } from "@/lib/maintenance/requests/desk";
import type { ComputeDrain } from "@/lib/store/compute-drain-store";

/** Every drain of theirs is over, their rabbit is in service, and nothing but a person will undrain them. */
export function computesToUndrain({ cache, jobs, memories }: Services, name: string): string[] {
  const [rabbit, { known, problems }] = [cache.rabbit(name), memories.contextOf(name)];
  if (!rabbit || !isReadyForComputes(rabbit, problems) || known.computes === "in hand") return [];
  return computesWith(["over"], jobs.notes, rabbit.computes, known.inHand);
}

/** A hostlist of those that Flux shows with Warren's reason. */
const inWarrensName = ({ jobs }: Services, { computes }: ComputeDrain) =>
  compressHostlist(
    expandHostlist(computes).filter((name) => isWarrensReason(inFlux(jobs.flux.view, name).reason ?? "")),
  );

/** Those that Warren alone keeps drained, and only until their rabbit is back, which can be weeks away. */
export function computesKeptOut(services: Services, name: string): string[] {
  const { cache, computeDrains, jobs, memories } = services;
  const [drain, rabbit, { view }] = [computeDrains.get(name), cache.rabbit(name), jobs.flux];
  if (!drain || !rabbit || !view || !keepsComputesOut(rabbit, memories.contextOf(name))) return [];
  const release = releasesOf(inWarrensName(services, drain), rabbit.computes, true);
  return commandsFor({ drain: [], release }, view.computes).find(({ does }) => does === "undrain")?.computes ?? [];
}

/** `early` is for computes whose rabbit is still out. They go back together, so all of a rabbit's must be named. */
export type Undraining = { computes: string; early?: boolean };

function refuseUnlessOffered(services: Services, byRabbit: Map<string, string[]>, early: boolean): void {
  const trouble = troubleIn(services.computeManagement.now);
  if (trouble) throw new Refusal(409, "no-reporter", `Nothing was changed. ${trouble}`);
  if (!services.cache.live) throw new Refusal(503, "stale", "Warren has no live view of the cluster.");
  const wrong = [...byRabbit].flatMap(([rabbit, names]) => {
    const offered = (early ? computesKeptOut : computesToUndrain)(services, rabbit);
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

/** It resolves once the wish is stored. The reporter checks each compute's reasons again just before it undrains it. */
export async function undrainComputes(
  desk: Desk,
  caller: Caller,
  { computes, early = false }: Undraining,
): Promise<void> {
  const { services } = desk;
  const { cache, computeDrains, database, settings } = services;
  const byRabbit = groupBy(expandHostlist(computes), (name) => cache.index.rabbitOf(name) ?? "");
  const strangers = byRabbit.get("");
  if (strangers) throw new Refusal(400, "unknown-compute", `No rabbit has the compute ${compressHostlist(strangers)}.`);
  const rabbits = [...byRabbit.keys()];
  await authorize(
    desk,
    caller,
    rabbits.flatMap((name) => neededForAction("enable", { name, pods: null }, settings)),
    rabbits.map((rabbit) => ({ action: "undrain-computes", rabbit })),
  );
  refuseUnlessOffered(services, byRabbit, early);
  database.transaction(() => {
    for (const [rabbit, names] of byRabbit) {
      const [kept, named] = [early && computeDrains.get(rabbit), compressHostlist(names)];
      // Those in Warren's name that stay drained are given the reason that it hides.
      const drain = kept
        ? { ...kept, computes: inWarrensName(services, kept) }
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
