// What a preview should say but that needs no acknowledgement. This is the advice that several actions share.
import { present, unique } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isNodeDown } from "@/lib/model/pods/pods";
import { fluxAfterReturn, fluxMayPlace } from "@/lib/model/problems/remedies";
import { taintsAgainstNnf } from "@/lib/model/rabbits/software";
import { drainsRabbit, isDrainTaint, taintText } from "@/lib/model/pods/taints";
import { evictionsOf } from "./evictions";
import { type Finding, info } from "./findings";
import type { Situation, Stage } from "./situation";

export type Advice = (situation: Situation, stages: Stage[]) => Finding | false;

/** What will still keep the rabbit from Flux, or keep pods off it, once a put-back has run. */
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

export const otherStorage: Advice = ({ rabbit: { standing } }) => {
  const names = standing?.flatMap(({ kind, name }) => (kind === "persistent" ? [] : `${name} (${kind})`)) ?? [];
  return names.length > 0 && info("other-storage", `It also holds storage that belongs to no job: ${listed(names)}.`);
};

const computesOf = ({ rabbit }: Situation) => compressHostlist(rabbit.computes.map(({ name }) => name));

export const fluxCanStillPlace: Advice = (situation, stages) =>
  stages.length > 0 &&
  situation.rabbit.computes.length > 0 &&
  info("flux-may-place", fluxMayPlace(computesOf(situation)));

export const fluxUndrain: Advice = (situation, stages) =>
  stages.length > 0 &&
  situation.rabbit.computes.length > 0 &&
  situation.policy.fluxMarksComputes === "drain" &&
  info("flux-undrain", fluxAfterReturn(computesOf(situation)));

export const fluxIgnoresCordon: Advice = () =>
  info("flux-ignores-cordon", "Flux and NNF ignore a cordon. To stop new jobs, disable the rabbit.");

export const podsLeft: Advice = (situation, stages) => {
  const left =
    situation.policy.drainScope === "namespaces" && stages.length > 0 ? evictionsOf(situation).stay.length : 0;
  const message = `The drain leaves ${plural(left, "pod")} running, which will show as Terminating after a power-off.`;
  return left > 0 && info("pods-left", message);
};
