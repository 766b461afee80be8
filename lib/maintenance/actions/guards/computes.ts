// The stage, the guard and the advice for draining a rabbit's computes in Flux. Flux marks only a rabbit's SSDs as
// down, so it goes on placing jobs with only a container on the rabbit's computes, and those stall once NNF's pods are
// gone. Draining the computes keeps such jobs off.
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Advice } from "./advice";
import { info, warning } from "./findings";
import type { Guard } from "./guard";
import { isWait, type Situation, type Stage } from "@/lib/maintenance/actions/situation";

export const COMPUTES_NOT_DRAINED = "computes-not-drained";

/** The wait for the computes to be drained if the request still needs it, and otherwise an empty list. */
export const computesStages = ({ computes }: Situation<never>): Stage[] =>
  computes && (computes.state !== "drained" || computes.hasLateJob) ? [{ wait: "computes" }] : [];

/**
 * Whether to deal with the computes before waiting for the rabbit's jobs. Usually not: that wait can take days, in
 * which the computes that those jobs do not use can go on working.
 */
export const areComputesDue = ({ computes, now }: Situation<never>) =>
  computes !== undefined && (now >= computes.dueAt || computes.hasLateJob);

export const isComputesWait = (stage: Stage) => isWait(stage) && stage.wait === "computes";

/** Once the reporter is overdue with draining the computes, this asks a person whether to go on without. */
export const computesNotDrained: Guard = {
  kind: "warning",
  reads: [],
  find({ computes }, stages) {
    const isOverdue = computes?.state === "asked" && !computes.hasLateJob && computes.asksIn <= 0;
    if (!isOverdue || !stages.some(isComputesWait)) return null;
    const cause = computes.trouble ?? "The reporter has not said that it has drained them.";
    return warning(
      COMPUTES_NOT_DRAINED,
      `Its computes are not drained in Flux. ${cause} It goes on by itself once they are. Without that, a job with only a container can land on them and stall.`,
    );
  },
};

/** The rabbit's computes that Flux does not list. They may belong to another Flux, or have other names there. */
export const computesUnknownToFlux = ({ rabbit, siteInsight }: Situation) =>
  rabbit.computes.flatMap(({ name }) => (siteInsight?.flux && !siteInsight.flux.computes.has(name) ? name : []));

export const computesOutOfReach: Advice = (situation, stages) => {
  if (!stages.some(isComputesWait)) return false;
  const trouble = situation.computes?.trouble;
  const unknown = computesUnknownToFlux(situation);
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
