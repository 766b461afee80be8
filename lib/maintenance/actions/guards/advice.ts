// Advice is what a preview should say, but that needs no acknowledgement. This file has the advice that several actions
// share. An action's descriptor lists the advice that applies to it.
import { present, unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { computesWith } from "@/lib/model/flux/drains";
import { inFlux } from "@/lib/model/flux/flux-view";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isNodeDown } from "@/lib/model/pods/pods";
import { costOf, fluxFindDrained, fluxMayPlace, fluxUndrainThese, remedyText } from "@/lib/model/problems/remedies";
import { taintsAgainstNnf } from "@/lib/model/rabbits/software";
import { drainsRabbit, isDrainTaint, taintText } from "@/lib/model/pods/taints";
import { evictionsOf } from "./evictions";
import { type Finding, info, routine } from "./findings";
import type { Situation, Stage } from "@/lib/maintenance/actions/situation";

export type Advice = (situation: Situation, stages: Stage[]) => Finding | false;

/** What will still keep the rabbit from Flux, or keep pods off it, after this enable, undrain or restore. */
export function keptOutBy({ rabbit, request: { action } }: Situation): string[] {
  const drains = rabbit.taints.filter((taint) => drainsRabbit(taint) && (action === "enable" || !isDrainTaint(taint)));
  return present([
    action === "undrain" && rabbit.disabled && "it is disabled",
    ...unique([...drains, ...taintsAgainstNnf(rabbit)]).map((taint) => `the taint ${taintText(taint)}`),
    isNodeDown(rabbit) && (rabbit.node ? "its Node is not Ready" : "it has no Node"),
    rabbit.node?.cordoned && "a cordon, which Flux ignores",
  ]);
}

export const stillOut: Advice = (situation) => {
  const causes = keptOutBy(situation);
  return causes.length > 0 && info("still-out", `Still in its way afterwards: ${listed(causes, 6)}.`);
};

/** Names system storage and leftovers. Persistent file systems get a warning instead, from a guard. */
export const otherStorage: Advice = ({ rabbit: { standing } }) => {
  const names = standing?.flatMap(({ kind, name }) => (kind === "persistent" ? [] : `${name} (${kind})`)) ?? [];
  return names.length > 0 && info("other-storage", `It also holds storage that belongs to no job: ${listed(names)}.`);
};

/**
 * The advice that ends in a Flux command for computes, by finding code. A batch is shown one command for all of its
 * rabbits' computes.
 */
const FLUX_ADVICE = {
  "flux-may-place": fluxMayPlace,
  "flux-undrain": fluxFindDrained,
  "flux-drained"(computes: string) {
    const { words, command } = fluxUndrainThese(computes);
    return { words: `Some computes will still be drained afterwards. ${words}`, command };
  },
};
export const FLUX_ADVICE_CODES = Object.keys(FLUX_ADVICE) as (keyof typeof FLUX_ADVICE)[];

/** That advice for these computes, or false if there are none. */
export function aboutComputes(code: keyof typeof FLUX_ADVICE, names: string[]): Finding | false {
  const computes = compressHostlist(names);
  const remedy = FLUX_ADVICE[code](computes);
  const found = (code === "flux-may-place" ? routine : info)(code, remedyText(remedy));
  return names.length > 0 && { ...found, computes, command: remedy.command, cost: costOf(remedy) };
}

/** Flux marks only a rabbit's SSDs as down, so jobs with only a container can still land on its computes. */
export const fluxCanStillPlace: Advice = ({ rabbit: { computes }, request, siteInsight }, stages) => {
  if (stages.length === 0 || computes.length === 0 || request.drainComputes) return false;
  const open = computes.flatMap(({ name }) => (inFlux(siteInsight?.flux, name).scheduler === "drained" ? [] : name));
  return (
    aboutComputes("flux-may-place", open) ||
    routine("computes-drained", "Its computes are drained in Flux already, so no container job can land.")
  );
};

/** Flux never undrains a compute by itself. This says who will, or gives the command for it. */
export const fluxUndrain: Advice = (
  { rabbit: { computes }, request, policy, siteInsight, hasDrainedComputes },
  stages,
) => {
  if (stages.length === 0) return false;
  if (hasDrainedComputes || request.drainComputes)
    return routine(
      "computes-return",
      "Once it is back in service, Warren undrains its computes in Flux. One stays drained if its link is down, or if it has been drained for anything else.",
    );
  if (siteInsight?.flux) {
    // These are drained for reasons that no longer apply. Of the second group, Flux has not given every reason.
    return (
      aboutComputes("flux-drained", computesWith(["over"], siteInsight, computes)) ||
      aboutComputes("flux-undrain", computesWith(["may be over"], siteInsight, computes))
    );
  }
  // With no report from Flux, any of the computes may be drained.
  const names = computes.map(({ name }) => name);
  return policy.fluxMarksComputes === "drain" && aboutComputes("flux-undrain", names);
};

export const fluxIgnoresCordon: Advice = () =>
  info("flux-ignores-cordon", "Flux and NNF ignore a cordon. To stop new jobs, disable the rabbit.");

export const podsLeft: Advice = (situation, stages) => {
  if (situation.policy.drainScope !== "namespaces" || stages.length === 0) return false;
  const left = evictionsOf(situation).stay.length;
  const message = `The drain leaves ${plural(left, "pod")} running, which will show as Terminating after a power-off.`;
  return left > 0 && info("pods-left", message);
};
