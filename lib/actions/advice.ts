// What a preview should say but that needs no acknowledgement.
import { present } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isNodeDown, terminatingPods } from "@/lib/model/pods/pods";
import { fluxAfterReturn, fluxMayPlace } from "@/lib/model/problems/remedies";
import { isSoftwareReady, taintsAgainstNnf } from "@/lib/model/rabbits/software";
import { drainsRabbit, isDrainTaint, taintText } from "@/lib/model/pods/taints";
import { DESCRIPTORS, returnsToFlux, takesOut } from "./actions";
import { evictionsOf } from "./evictions";
import { type Finding, info } from "./findings";
import { staysDrained } from "./roll-stages";
import { type Situation, type Stage, will } from "./situation";
import { hasOwnFirstTaint } from "./stages";

/** What will still keep the rabbit from Flux, or keep pods off it, once a put-back has run. */
export function keptOutBy({ rabbit, request: { action } }: Situation): string[] {
  if (!returnsToFlux(action)) return [];
  const drains = rabbit.taints.filter((taint) => drainsRabbit(taint) && (action === "enable" || !isDrainTaint(taint)));
  return present([
    action === "undrain" && rabbit.disabled && "it is disabled",
    ...[...new Set([...drains, ...taintsAgainstNnf(rabbit)])].map((taint) => `the taint ${taintText(taint)}`),
    isNodeDown(rabbit) && (rabbit.node ? "its Node is not Ready" : "it has no Node"),
    rabbit.node?.cordoned && "a cordon, which Flux ignores",
  ]);
}

const ADVICE: ((situation: Situation, stages: Stage[]) => Finding | false)[] = [
  ({ rabbit: { notes }, request: { action } }, stages) => {
    const kept = action === "disable" || action === "drain" ? notes[action] : null;
    const reason = kept?.current && kept.reason ? ` Its reason stays: "${kept.reason}".` : "";
    return stages.length === 0 && info("nothing-to-do", DESCRIPTORS[action].nothingToDo + reason);
  },
  ({ rabbit: { jobs }, request: { action, force } }, stages) => {
    if (!jobs?.length || stages.length === 0) return false;
    if (action === "roll")
      return info(
        "waits-for-jobs",
        "It is busy, so idle rabbits go before it. In its turn it is disabled, and drained once its jobs have finished.",
      );
    if (action === "drain" && !force)
      return info("waits-for-jobs", "It is disabled first, and drained once its jobs have finished.");
    return action === "disable" && info("jobs-finish", "Its running jobs go on to their end.");
  },
  ({ rabbit: { standing }, request: { action } }) => {
    const held = takesOut(action) ? (standing?.filter(({ kind }) => kind !== "persistent") ?? []) : [];
    const names = held.map(({ kind, name }) => `${name} (${kind})`);
    return held.length > 0 && info("other-storage", `It also holds storage that belongs to no job: ${listed(names)}.`);
  },
  (situation, stages) => {
    const { rabbit, request } = situation;
    const reason = rabbit.notes.drain?.reason;
    const continues = request.action === "drain" && stages.length > 0 && hasOwnFirstTaint(situation);
    return (
      continues && info("continues-drain", `This carries on from an earlier drain${reason ? ` for "${reason}"` : ""}.`)
    );
  },
  ({ rabbit: { disabled, drained, storage }, request: { action, force } }, stages) =>
    action === "drain" &&
    !force &&
    stages.length > 0 &&
    (disabled || drained) &&
    storage.status === "Ready" &&
    info("waits-for-status", "NNF has not told Flux yet that it is out of service. The drain waits for that."),
  ({ rabbit: { computes }, request: { action } }, stages) =>
    (action === "disable" || action === "drain") &&
    stages.length > 0 &&
    computes.length > 0 &&
    info("flux-may-place", fluxMayPlace(compressHostlist(computes.map(({ name }) => name)))),
  (situation, stages) => {
    if (situation.request.action !== "roll" || stages.length === 0) return false;
    if (staysDrained(situation)) {
      return info(
        "still-out",
        "It is drained already. The roll leaves it drained, and so cannot check it after the work.",
      );
    }
    return !will(stages, "enable") && info("still-out", "It is disabled already, and the roll leaves it disabled.");
  },
  (situation) => {
    const causes = keptOutBy(situation);
    return causes.length > 0 && info("still-out", `Still in its way afterwards: ${listed(causes, 6)}.`);
  },
  ({ rabbit, request }, stages) =>
    request.action === "undrain" &&
    will(stages, "undrain") &&
    !rabbit.disabled &&
    !isSoftwareReady(rabbit) &&
    info("no-hold", "Flux may get it before its NNF pods are back. Restore holds it until they are."),
  ({ rabbit: { computes }, request: { action }, policy }, stages) =>
    (returnsToFlux(action) || action === "roll") &&
    stages.length > 0 &&
    computes.length > 0 &&
    policy.fluxMarksComputes === "drain" &&
    info("flux-undrain", fluxAfterReturn(compressHostlist(computes.map(({ name }) => name)))),
  ({ request: { action } }) =>
    (action === "cordon" || action === "uncordon") &&
    info("flux-ignores-cordon", "Flux and NNF ignore a cordon. To stop new jobs, disable the rabbit."),
  (situation, stages) => {
    const left =
      situation.policy.drainScope === "namespaces" && stages.length > 0 ? evictionsOf(situation).stay.length : 0;
    return (
      left > 0 &&
      info(
        "pods-left",
        `The drain leaves ${plural(left, "pod")} running, which will show as Terminating after a power-off.`,
      )
    );
  },
  ({ rabbit, request }, stages) => {
    const left =
      request.action === "clear-pods" && stages.length > 0 ? terminatingPods(rabbit).length - stages.length : 0;
    return (
      left > 0 &&
      info("pods-stay", `This leaves ${plural(left, "pod")}, with a finalizer or still in the grace period.`)
    );
  },
];

export const advise = (situation: Situation, stages: Stage[]): Finding[] =>
  ADVICE.flatMap((check) => check(situation, stages) || []);
