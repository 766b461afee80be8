// Checks for computes that are drained in Flux because of their rabbit, and that stay so until a person undrains them.
import { present, unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { computesWith, type Drain, FAILED_UNMOUNT, isForMaintenance, LOST_LINK } from "@/lib/model/flux/drains";
import { inFlux } from "@/lib/model/flux/flux-view";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isDisabledByFlux } from "@/lib/model/outages/holds";
import { isReadyForComputes } from "@/lib/model/rabbits/computes-out";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";
import { CHORE, type ChecksOf } from "@/lib/model/problems/check";
import type { RabbitFacts } from "@/lib/model/problems/facts";
import type { Problem } from "@/lib/model/problems/problem";
import { fluxFindDrained, fluxUndrainThese, UNDRAIN_ON_REQUEST, withRemedy } from "@/lib/model/problems/remedies";

const computesOf = ({ rabbit, jobInsight, known }: RabbitFacts, ...wanted: Drain[]) =>
  computesWith(wanted, jobInsight, rabbit.computes, known.inHand);

/**
 * Whether one of the open problem's computes is unreported, or has one of the drains in `by`, so that it must not
 * close.
 */
const isHidden = (facts: RabbitFacts, open: Problem | undefined, ...by: Drain[]) =>
  computesOf(facts, "unknown", ...by).some((name) => open?.parts.includes(name));

/**
 * The computes that may have failed to unmount, judged by SystemStatus where Flux is not reporting. SystemStatus also
 * lists computes that are merely down. So a compute is a new suspect only if its link is Ready and Flux has disabled
 * the rabbit, as it does when a job's clean-up times out.
 */
const suspectsOf = (facts: RabbitFacts, open: Problem | undefined) =>
  facts.rabbit.computes.flatMap(({ name, status }) => {
    const isSuspect = open?.parts.includes(name) || (status === "Ready" && isDisabledByFlux(facts.rabbit, facts));
    return isSuspect && facts.jobInsight?.givenUp?.has(name) ? name : [];
  });

export const COMPUTE_CHECKS = {
  "computes-drained": {
    ...CHORE,
    look(facts, open) {
      // Its computes are meant to stay out for as long as the rabbit does.
      if (!facts.jobInsight?.flux || (!open && !isOpenToFlux(facts.rabbit))) return "unseen";
      // Warren will undrain them by itself.
      if (facts.known.computes === "in hand") return "unseen";
      const parts = computesOf(facts, "over", "may be over");
      if (parts.length === 0) return isHidden(facts, open, "not yet over") ? "unseen" : "absent";
      return { text: `${plural(parts.length, "compute is", "computes are")} still drained in Flux`, parts };
    },
    remedy(facts) {
      // The command fails whole if one of its computes is not drained, so it is given only from a current report.
      const isReady = isReadyForComputes(facts.rabbit, facts.problems);
      const over = isReady ? computesOf(facts, "over") : [];
      const unsure = isReady ? computesOf(facts, "may be over") : [];
      if (facts.known.computes === "in hand") return "Warren undrains them once the rabbit is in service.";
      if (over.length > 0) return facts.known.computes ? UNDRAIN_ON_REQUEST : fluxUndrainThese(compressHostlist(over));
      if (unsure.length === 0)
        return "Warren gives the command that undrains them while the rabbit is in service and can run jobs, their links are Ready and Flux reports.";
      return withRemedy(
        "Warren cannot see all that they were drained for: Flux's eventlog is cut short, or the reporter is not Flux's owner.",
        fluxFindDrained(compressHostlist(unsure)),
      );
    },
  },
  "failed-unmount": {
    ...CHORE,
    posted: "always",
    look(facts, open) {
      const sure = computesOf(facts, "failed unmount");
      const unsure = facts.jobInsight?.flux ? computesOf(facts, "may be a failed unmount") : suspectsOf(facts, open);
      const parts = [...sure, ...unsure];
      // Only an undrain closes the problem. The reason's vanishing does not, as Flux and NNF can each forget it.
      const isStillDrained = (name: string) => inFlux(facts.jobInsight?.flux, name).scheduler === "drained";
      if (parts.length === 0) return open?.parts.some(isStillDrained) || isHidden(facts, open) ? "unseen" : "absent";
      // While Flux is not reporting, do not drop a compute that an earlier report put in the problem.
      if (open && !facts.jobInsight?.flux && open.parts.some((name) => !parts.includes(name))) return "unseen";
      const failed = sure.length > 0 ? "failed" : "may have failed";
      return { text: `${compressHostlist(parts)} ${failed} to unmount a job's storage`, parts };
    },
    remedy({ jobInsight }, { parts }) {
      const reasons = unique(parts.flatMap((name) => inFlux(jobInsight?.flux, name).reasons ?? []));
      const others = reasons.filter(
        (reason) => ![FAILED_UNMOUNT, LOST_LINK, ""].includes(reason) && !isForMaintenance(reason),
      );
      const words = present([
        "Flux keeps such a compute drained. Reboot it if a mount is left, and only then undrain it by hand.",
        others.length > 0 && `Mind its other ${others.length === 1 ? "reason" : "reasons"}: ${listed(others)}.`,
        !jobInsight?.flux && "Only a report from Flux shows that, so close this afterwards.",
        "To list the mounts, run:",
      ]);
      return { words: words.join(" "), command: `pdsh -w '${compressHostlist(parts)}' grep /mnt/nnf /proc/mounts` };
    },
  },
} satisfies ChecksOf<"rabbit">;
