// A drain evicts NNF's pods, which stalls any job on the rabbit. Flux can place a job for a few seconds after a rabbit
// has gone out of service. So unless it is forced, a drain first stops new jobs, then waits for running jobs and for
// the settle time, and only then evicts.
import { present } from "@/lib/common/collections";
import { holdOf } from "@/lib/model/outages/holds";
import { isManaged } from "@/lib/model/pods/pods";
import { DRAIN_TAINTS, hasTaint, STOP_JOBS_TAINT } from "@/lib/model/pods/taints";
import { whyJobsStall } from "@/lib/model/problems/dependents";
import { hasUnreadFailure } from "@/lib/model/problems/checks";
import { isFinished } from "@/lib/model/rabbits/software";
import * as advice from "@/lib/maintenance/actions/guards/advice";
import { type Change, podChange } from "@/lib/maintenance/actions/changes";
import {
  areComputesDue,
  computesNotDrained,
  computesStages,
  computesOutOfReach,
} from "@/lib/maintenance/actions/guards/computes";
import { info, routine } from "@/lib/maintenance/actions/guards/findings";
import type { Situation, Stage } from "@/lib/maintenance/actions/situation";
import { hasOutdatedReason, hasOwnFirstTaint, settleLeft, stages, isStillMade } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import * as reasonGuards from "@/lib/maintenance/actions/guards/reasons";
import { NAMES } from "@/lib/model/actions/names";

/** The writes that end a drain: both taints or, with `--drain-scope namespaces`, NoSchedule and an eviction per pod. */
function evictingStages({ rabbit, policy }: Situation<"pods">): Change[] {
  if (policy.drainScope === "node") {
    return DRAIN_TAINTS.every((taint) => hasTaint(rabbit.taints, taint)) ? [] : [{ kind: "drain" }];
  }
  const evicted = rabbit.pods?.filter((pod) => isManaged(pod, policy) && !pod.graceEnds && !isFinished(pod)) ?? [];
  return present<Change>([
    !hasTaint(rabbit.taints, STOP_JOBS_TAINT) && { kind: "stop-jobs" },
    ...evicted.map((pod) => podChange("evict", pod)),
  ]);
}

/**
 * Whether the reason annotations that this request wrote are still on the Storage. A step can be held up for days
 * between writing them and tainting the Node, and meanwhile someone else may clear or replace them.
 */
function isAnnotated({ rabbit: { drained, reasonAnnotations }, made, operation }: Situation<never>): boolean {
  const isStillThere = drained || reasonAnnotations.drain?.stamp?.operation === operation?.id;
  return isStillMade(made, "note-drain", "clear-drain-note") && isStillThere;
}

function drainStages(situation: Situation<"jobs" | "pods">): Stage[] {
  const { rabbit, request, policy, made } = situation;
  const evict = evictingStages(situation);
  const computes = computesStages(situation);
  // Where pods are evicted one by one and cannot be read, an empty list does not mean that they are gone.
  const isDrained = evict.length === 0 && (policy.drainScope === "node" || rabbit.pods !== null);
  if (isDrained) return computes;

  const hasAnnotated = isAnnotated(situation);
  const hasReason = Boolean(holdOf("drain", rabbit, situation)?.reason);
  const keepsAnnotations = rabbit.drained && (hasReason || request.ownOnly);
  const annotate = present<Stage>([!hasAnnotated && !keepsAnnotations && { kind: "note-drain" }]);
  // A forced drain is an emergency, so it evicts before it waits for the reporter to drain the computes.
  if (request.force) return [...annotate, ...evict, ...computes];

  const settle = present<Stage>([policy.settle > 0 && { wait: "settle" }]);
  // Jobs that cannot be read count as running.
  const isBusy = rabbit.jobs?.length !== 0;
  // A busy rabbit is kept from new jobs by a disable, and has no drain taint until its jobs have ended. A rule's drain
  // always begins with a disable.
  if (isBusy || (request.source === "rule" && !rabbit.disabled)) {
    // If a job has landed after the NoSchedule taint went on, that taint and its reason are taken off again.
    const lifts = isBusy && hasOwnFirstTaint(situation);
    const hasLifted = isStillMade(made, "lift", "note-drain");
    const hadBegunDrain = hasAnnotated || lifts || hasLifted;
    const clearsAnnotations = isBusy && hadBegunDrain && Boolean(rabbit.reasonAnnotations.drain?.stamp);
    const jobs = present<Stage>([isBusy && { wait: "jobs" }]);
    return present<Stage>([
      // Disable before lifting, so that Flux never sees the rabbit as Ready in between.
      !rabbit.disabled && { kind: "disable" },
      lifts && { kind: "lift" },
      clearsAnnotations && { kind: "clear-drain-note" },
      ...(areComputesDue(situation) ? [...computes, ...jobs] : [...jobs, ...computes]),
      ...settle,
      ...annotate,
      ...evict,
    ]);
  }

  const isOut = rabbit.disabled || rabbit.drained;
  const isSettled = policy.settle === 0 || (isOut && settleLeft(situation) === 0);
  if (isSettled && computes.length === 0) return [...annotate, ...evict];
  if (isOut) return [...computes, ...settle, ...annotate, ...evict];
  // The rabbit is idle and in service. The NoSchedule taint takes it from Flux, and evicts nothing.
  const evictions = evict.filter(({ kind }) => kind !== "stop-jobs");
  return [...annotate, { kind: "stop-jobs" }, ...computes, ...settle, ...evictions];
}

/**
 * A roll's drain always disables first. The work may replace the Node, which then comes back without its taints, and
 * the disable on the Storage is all that keeps the rabbit from Flux.
 */
function remaining(situation: Situation<"jobs" | "pods">): Stage[] {
  const { rabbit, request } = situation;
  const disables = request.ownOnly ? !rabbit.disabled : hasOutdatedReason(situation);
  if (!disables) return drainStages(situation);
  return [{ kind: "disable" }, ...drainStages({ ...situation, rabbit: { ...rabbit, disabled: true } })];
}

const WAITS_FOR_JOBS = "It is disabled first, and drained once its jobs have finished.";
const waitsForJobs: advice.Advice = ({ rabbit, request, problems = [] }, left) => {
  if (!rabbit.jobs?.length || left.length === 0 || request.force) return false;
  const stall = whyJobsStall(rabbit, problems);
  return stall ? info("waits-for-jobs", `${WAITS_FOR_JOBS} ${stall}`) : routine("waits-for-jobs", WAITS_FOR_JOBS);
};

const workFailed: advice.Advice = ({ problems = [] }) =>
  hasUnreadFailure(problems) &&
  info("open-problem", "Work on it has failed. It is not safe to power off until someone acknowledges that problem.");

const continuesDrain: advice.Advice = (situation, left) => {
  const reason = holdOf("drain", situation.rabbit, situation)?.reason;
  const message = `This carries on from an earlier drain${reason ? ` for "${reason}"` : ""}.`;
  return left.length > 0 && hasOwnFirstTaint(situation) && info("continues-drain", message);
};

const waitsForStatus: advice.Advice = ({ rabbit: { disabled, drained, storage }, request }, left) =>
  !request.force &&
  left.length > 0 &&
  (disabled || drained) &&
  storage.status === "Ready" &&
  info("waits-for-status", "NNF has not told Flux yet that it is out of service. The drain waits for that.");

const isOffered: Descriptor["isOffered"] = ({ states, taints }, { nodeTaint, drainScope }) => {
  if (!nodeTaint || states.includes("no-node")) return false;
  if (drainScope === "node") return !DRAIN_TAINTS.every((taint) => hasTaint(taints, taint));
  return !hasTaint(taints, STOP_JOBS_TAINT) || states.includes("half-drained");
};

export const drain: Descriptor = {
  ...NAMES.drain,
  guidance:
    "Drain prepares a power-off: once the jobs are gone, it evicts NNF's pods. To stop new jobs and nothing more, disable is enough.",
  nothingToDo: "It is already drained.",
  afterCancel: "Restore undoes that.",
  shownAs: "draining",
  mistakenFor: "disable",
  offersLaterStart: true,
  button: "everyday",
  isOffered,
  needsReason: true,
  dangerous: true,
  stages: stages(["jobs", "pods"], remaining),
  guards: [
    guards.retired,
    guards.taintsOff,
    guards.nodeUnknown,
    guards.noNode,
    guards.podsNeeded,
    guards.jobsNeeded,
    guards.jobsWillStall,
    guards.unknownJobsWillStall,
    guards.lateJobsWillStall,
    guards.persistentStorage,
    guards.evictsOtherPods,
    guards.evictsUnknownPods,
    guards.testingMode,
    reasonGuards.replacesReason,
    reasonGuards.renewsReason,
    computesNotDrained,
  ],
  advice: [
    waitsForJobs,
    workFailed,
    advice.otherStorage,
    continuesDrain,
    waitsForStatus,
    computesOutOfReach,
    advice.fluxCanStillPlace,
    advice.podsLeft,
  ],
  writes: ["storages", "nodes", "evictions"],
  cancels: ["enable", "undrain", "restore", "roll"],
};
