// A drain's computes. Flux marks only a rabbit's SSDs as down, so it goes on placing jobs with only a container on the
// rabbit's computes, and those stall once NNF's pods are gone. Draining the computes in Flux keeps them off.
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Advice } from "./advice";
import { info, warning } from "./findings";
import type { Guard } from "./guards";
import { isWait, type Situation, type Stage } from "@/lib/maintenance/actions/situation";

export const COMPUTES_NOT_DRAINED = "computes-not-drained";

/** None or one: the wait for the computes to be drained, for a request that still needs that. */
export const computesStages = ({ computes }: Situation<never>): Stage[] =>
  computes && (computes.state !== "drained" || computes.hasLateJob) ? [{ wait: "computes" }] : [];

/** While the rabbit waits for a job, which can take days, its other computes go on working. */
export const areComputesDue = ({ computes, now }: Situation<never>) =>
  computes !== undefined && (now >= computes.dueAt || computes.hasLateJob);

export const isComputesWait = (stage: Stage) => isWait(stage) && stage.wait === "computes";

export const computesNotDrained: Guard = {
  kind: "warning",
  reads: [],
  find({ computes }, stages) {
    if (computes?.state !== "asked" || computes.hasLateJob || computes.asksIn > 0 || !stages.some(isComputesWait))
      return null;
    const cause = computes.trouble ?? "The reporter has not said that it has drained them.";
    return warning(
      COMPUTES_NOT_DRAINED,
      `Its computes are not drained in Flux. ${cause} It goes on by itself once they are. Without that, a job with only a container can land on them and stall.`,
    );
  },
};

/** They may be another instance's, or have other names there. */
export const computesUnknownToFlux = ({ rabbit, siteInsight }: Situation) =>
  rabbit.computes.flatMap(({ name }) => (siteInsight?.flux && !siteInsight.flux.computes.has(name) ? name : []));

export const computesOutOfReach: Advice = (situation, stages) => {
  if (!stages.some(isComputesWait)) return false;
  const [trouble, unknown] = [situation.computes?.trouble, computesUnknownToFlux(situation)];
  if (trouble)
    return info(
      "computes-unmanaged",
      `Its computes cannot be drained at the moment, so it will wait and then ask. ${trouble}`,
    );
  return (
    unknown.length > 0 &&
    info("computes-unknown", `Flux has no host called ${compressHostlist(unknown)}, so those are not drained.`)
  );
};
