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
import { hasOutdatedReason, hasOwnFirstTaint, settleLeft, stages, stands } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import { NAMES } from "@/lib/model/actions/names";

function lastDrainStages({ rabbit, policy }: Situation<"pods">): Change[] {
  if (policy.drainScope === "node") {
    return DRAIN_TAINTS.every((taint) => hasTaint(rabbit.taints, taint)) ? [] : [{ kind: "drain" }];
  }
  const evicted = rabbit.pods?.filter((pod) => isManaged(pod, policy) && !pod.graceEnds && !isFinished(pod)) ?? [];
  return present<Change>([
    !hasTaint(rabbit.taints, STOP_JOBS_TAINT) && { kind: "stop-jobs" },
    ...evicted.map((pod) => podChange("evict", pod)),
  ]);
}

/** Between its note and its taint a step can be held up for days, in which others may clear or replace the note. */
function isAnnotated({ rabbit: { drained, reasonAnnotations }, made, operation }: Situation<never>): boolean {
  const isStillThere = drained || reasonAnnotations.drain?.stamp?.operation === operation?.id;
  return stands(made, "note-drain", "clear-drain-note") && isStillThere;
}

function drainStages(situation: Situation<"jobs" | "pods">): Stage[] {
  const { rabbit, request, policy, made } = situation;
  const last = lastDrainStages(situation);
  const computes = computesStages(situation);
  if (last.length === 0 && (policy.drainScope === "node" || rabbit.pods !== null)) return computes;

  const noted = isAnnotated(situation);
  const hasReason = Boolean(holdOf("drain", rabbit, situation)?.reason);
  const keepsAnnotations = rabbit.drained && (hasReason || request.ownOnly);
  const note = present<Stage>([!noted && !keepsAnnotations && { kind: "note-drain" }]);
  // An emergency does not wait for the reporter.
  if (request.force) return [...note, ...last, ...computes];

  const settle = present<Stage>([policy.settle > 0 && { wait: "settle" }]);
  const busy = rabbit.jobs?.length !== 0;
  if (busy || (request.source === "rule" && !rabbit.disabled)) {
    const lifts = busy && hasOwnFirstTaint(situation);
    const lifted = stands(made, "lift", "note-drain");
    const clears = busy && (noted || lifts || lifted) && Boolean(rabbit.reasonAnnotations.drain?.stamp);
    const jobs = present<Stage>([busy && { wait: "jobs" }]);
    return present<Stage>([
      // Disable before lifting, so that Flux never sees it Ready in between.
      !rabbit.disabled && { kind: "disable" },
      lifts && { kind: "lift" },
      clears && { kind: "clear-drain-note" },
      ...(areComputesDue(situation) ? [...computes, ...jobs] : [...jobs, ...computes]),
      ...settle,
      ...note,
      ...last,
    ]);
  }

  const out = rabbit.disabled || rabbit.drained;
  const isSettled = policy.settle === 0 || (out && settleLeft(situation) === 0);
  if (isSettled && computes.length === 0) return [...note, ...last];
  if (out) return [...computes, ...settle, ...note, ...last];
  const evictions = last.filter(({ kind }) => kind !== "stop-jobs");
  return [...note, { kind: "stop-jobs" }, ...computes, ...settle, ...evictions];
}

/** A drain that is part of more disables first, so that a Node which loses its taints does not give the rabbit to Flux. */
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
    guards.replacesReason,
    guards.renewsReason,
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
