// Each action, once: its words, its stages, its guards, what it may write and what it cancels.
import { unique } from "@/lib/common/collections";
import { type DrainPolicy, KINDS_OF_PART } from "@/lib/model/rabbits/rabbit";
import type { Finding } from "./findings";
import * as guards from "./guards";
import { ROLL } from "./roll-stages";
import type { Action, Situation, Stage } from "./situation";
import * as stages from "./stages";

export type Descriptor = {
  label: string;
  /** What it is for, at the top of its dialog. */
  guidance: string;
  nothingToDo: string;
  /** Limits cover the actions that take a rabbit out. */
  direction: "out" | "back" | "neither";
  needsReason: boolean;
  /** It can harm a job or a pod, so even one rabbit's name must be typed. */
  dangerous: boolean;
  stages: stages.Stages;
  /** In the order in which their findings are shown. The first blocker decides what becomes of a step. */
  guards: guards.Guard[];
  /** All that it may come to write, as a waiting step can take another way than its preview did. */
  writes: ("storages" | "nodes" | "evictions" | "pod-deletions")[];
  /** The unfinished requests that it contradicts, whether it is asked of Warren or done with another tool. */
  cancels: Action[];
};

export const DESCRIPTORS: Record<Action, Descriptor> = {
  disable: {
    label: "Disable",
    guidance:
      "Disable is the everyday action: no new job gets its storage, running ones finish, and NNF's pods stay. Only a power-off needs a drain.",
    nothingToDo: "It is already disabled.",
    direction: "out",
    needsReason: true,
    dangerous: false,
    stages: stages.DISABLE,
    guards: [guards.retired, guards.persistentStorage, guards.testingMode, guards.replacesReason, guards.renewsReason],
    writes: ["storages"],
    cancels: ["enable", "restore", "roll"],
  },
  enable: {
    label: "Enable",
    guidance: "Enable undoes a disable at once, and leaves any drain.",
    nothingToDo: "It is already enabled.",
    direction: "back",
    needsReason: false,
    dangerous: false,
    stages: stages.ENABLE,
    guards: [guards.retired, guards.testingMode, guards.clearsFence, guards.clearsReason, guards.endsUnexplainedOutage],
    writes: ["storages"],
    // A drain keeps a busy rabbit disabled while it waits, and so does a restore.
    cancels: ["disable", "drain", "drain-csi", "restore", "roll"],
  },
  drain: {
    label: "Drain",
    guidance:
      "Drain prepares a power-off: once the jobs are gone, it evicts NNF's pods. To stop new jobs and nothing more, disable is enough.",
    nothingToDo: "It is already drained.",
    direction: "out",
    needsReason: true,
    dangerous: true,
    stages: stages.DRAIN,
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
    ],
    writes: ["storages", "nodes", "evictions"],
    cancels: ["enable", "undrain", "restore", "roll"],
  },
  undrain: {
    label: "Undrain",
    guidance:
      "Undrain removes the drain taints at once, even while the rabbit is off, and leaves it disabled if it is.",
    nothingToDo: "It has no drain to remove.",
    direction: "back",
    needsReason: false,
    dangerous: false,
    stages: stages.UNDRAIN,
    guards: [guards.retired, guards.nodeUnknown, guards.testingMode, guards.clearsReason, guards.endsUnexplainedOutage],
    writes: ["storages", "nodes"],
    cancels: ["drain", "drain-csi", "roll"],
  },
  restore: {
    label: "Restore",
    guidance:
      "Restore undoes both a drain and a disable. The rabbit stays out of service until its Node and NNF pods are ready.",
    nothingToDo: "It has nothing to restore.",
    direction: "back",
    needsReason: false,
    dangerous: false,
    stages: stages.RESTORE,
    guards: [
      guards.retired,
      guards.nodeUnknown,
      guards.cannotWaitForPods,
      guards.testingMode,
      guards.clearsFence,
      guards.clearsReason,
      guards.endsUnexplainedOutage,
    ],
    writes: ["storages", "nodes"],
    cancels: ["disable", "drain", "drain-csi", "roll"],
  },
  "drain-csi": {
    label: "Drain CSI",
    guidance: "This evicts the Lustre CSI driver too. A swap does not need it.",
    nothingToDo: "Its CSI driver is already drained.",
    direction: "neither",
    needsReason: true,
    dangerous: true,
    stages: stages.DRAIN_CSI,
    guards: [
      guards.retired,
      guards.taintsOff,
      guards.scopedToNamespaces,
      guards.nodeUnknown,
      guards.noNode,
      guards.podsNeeded,
      guards.jobsNeeded,
      guards.nnfPodsRemain,
      guards.jobsWillStall,
      guards.unknownJobsWillStall,
      guards.evictsOtherPods,
    ],
    writes: ["nodes"],
    cancels: ["enable", "undrain", "restore", "roll"],
  },
  cordon: {
    label: "Cordon",
    guidance: "A cordon keeps Kubernetes' scheduler from placing new pods.",
    nothingToDo: "It is already cordoned.",
    direction: "out",
    needsReason: true,
    dangerous: false,
    stages: stages.CORDON,
    guards: [guards.retired, guards.nodeUnknown, guards.noNode],
    writes: ["nodes"],
    cancels: ["uncordon"],
  },
  uncordon: {
    label: "Uncordon",
    guidance: "This lets Kubernetes' scheduler place pods again.",
    nothingToDo: "It is not cordoned.",
    direction: "back",
    needsReason: false,
    dangerous: false,
    stages: stages.UNCORDON,
    guards: [guards.retired, guards.nodeUnknown],
    writes: ["nodes"],
    cancels: ["cordon"],
  },
  "clear-pods": {
    label: "Clear pods",
    guidance:
      "This removes overdue Terminating pods from Kubernetes without their kubelet's word. Be sure that the node is really off.",
    nothingToDo: "It has no Terminating pods.",
    direction: "neither",
    needsReason: false,
    dangerous: true,
    stages: stages.CLEAR_PODS,
    guards: [guards.nodeUnknown, guards.podsNeeded, guards.nodeAlive, guards.onlyFinalizers, guards.inGracePeriod],
    writes: ["pod-deletions"],
    cancels: [],
  },
  roll: {
    label: "Roll",
    guidance:
      "A roll takes each rabbit in turn through a drain, your work, a check and a restore. It stops if a rabbit does not come back well.",
    nothingToDo: "Its drives have that firmware already.",
    direction: "out",
    needsReason: true,
    dangerous: true,
    stages: ROLL,
    guards: [
      guards.retired,
      guards.nodeUnknown,
      guards.podsNeeded,
      ...[
        guards.noNode,
        guards.jobsNeeded,
        guards.persistentStorage,
        guards.evictsOtherPods,
        guards.testingMode,
        guards.replacesReason,
      ].map(guards.onTheWayOut),
      ...[guards.clearsFence, guards.clearsReason].map(guards.onTheWayBack),
    ],
    writes: ["storages", "nodes", "evictions"],
    cancels: [],
  },
  "set-reason": {
    label: "Change reason",
    guidance: "This changes why a rabbit is out. It stays out, and the time at which it went out is kept.",
    nothingToDo: "It has that reason already.",
    direction: "neither",
    needsReason: true,
    dangerous: false,
    stages: stages.SET_REASON,
    guards: [guards.retired, guards.inService, guards.changesReason],
    writes: ["storages"],
    // It is out for another reason from then on, which is not the roll's to end.
    cancels: ["roll"],
  },
};

export const LONGEST_REASON = 500;

export const takesOut = (action: Action) => DESCRIPTORS[action].direction === "out";
export const putsBack = (action: Action) => DESCRIPTORS[action].direction === "back";
/** Whether it gives the rabbit back to Flux, which knows nothing of a cordon. */
export const returnsToFlux = (action: Action) => putsBack(action) && DESCRIPTORS[action].writes.includes("storages");

/**
 * A request for the same action takes over from the earlier one, as it may be forced or have a new reason. A roll
 * waits for the others instead.
 */
export const replaces = (newer: Action, older: Action) =>
  (newer === older && newer !== "roll") || DESCRIPTORS[newer].cancels.includes(older);

export const remainingStages = (situation: Situation): Stage[] =>
  DESCRIPTORS[situation.request.action].stages.remaining(situation);

export const guardsRaised = (situation: Situation, left: Stage[]): { guard: guards.Guard; finding: Finding }[] =>
  DESCRIPTORS[situation.request.action].guards.flatMap((guard) => {
    const finding = guard.find(situation, left);
    return finding ? { guard, finding } : [];
  });

/** What must be read fresh before the action writes. */
export function readsOf(action: Action, { drainScope }: DrainPolicy) {
  const descriptor = DESCRIPTORS[action];
  const parts = [descriptor.stages, ...descriptor.guards].flatMap(({ reads }) => reads);
  return {
    kinds: unique(parts.flatMap((part) => KINDS_OF_PART[part])),
    // A drain by taint is meant to evict them, so no decision of it turns on them.
    withoutNnfWorkers: action === "drain" && drainScope === "node",
  };
}

/** The text to type before a plan may run, or null where a click will do. */
export function confirmationFor(action: Action, names: string[]): string | null {
  if (names.length > 1) return `${action} ${names.length} rabbits`;
  return DESCRIPTORS[action].dangerous ? (names[0] ?? null) : null;
}

const tidy = (text: string) => text.trim().replaceAll(/\s+/g, " ").toLowerCase();
export const confirms = (typed: string, confirmation: string | null) =>
  confirmation === null || tidy(typed) === tidy(confirmation);
