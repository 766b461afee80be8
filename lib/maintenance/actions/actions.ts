// The actions, and what follows from their descriptors.
import { unique } from "@/lib/common/collections";
import { DIRECTIONS, isRoll } from "@/lib/model/actions/traits";
import { holdOf } from "@/lib/model/outages/holds";
import { type DrainPolicy, KINDS_OF_PART } from "@/lib/model/rabbits/rabbit";
import { clearPods } from "./descriptors/clear-pods";
import { cordon } from "./descriptors/cordon";
import { disable } from "./descriptors/disable";
import { drain } from "./descriptors/drain";
import { drainCsi } from "./descriptors/drain-csi";
import { enable } from "./descriptors/enable";
import { restore } from "./descriptors/restore";
import { roll } from "./descriptors/roll";
import { setReason } from "./descriptors/set-reason";
import { uncordon } from "./descriptors/uncordon";
import { undrain } from "./descriptors/undrain";
import type { Descriptor } from "./descriptor";
import { type Finding, info } from "./guards/findings";
import type { Guard } from "./guards/guards";
import { verbOf, ACTIONS, type Action } from "@/lib/model/actions/names";
import type { Situation, Stage } from "./situation";

/** In the order of their buttons. */
export const DESCRIPTORS: Record<Action, Descriptor> = {
  disable,
  drain,
  restore,
  "set-reason": setReason,
  enable,
  undrain,
  cordon,
  uncordon,
  "drain-csi": drainCsi,
  "clear-pods": clearPods,
  roll,
};

export const LONGEST_REASON = 500;

export const takesOut = (action: Action) => DIRECTIONS[action] === "out";
/** It contradicts a disable, which an undrain alone does not. */
export const undoesDisable = (action: Action) => DESCRIPTORS[action].cancels.includes("disable");
/** What it removes are pods, which can outlast the rabbit's Storage and Node. */
export const deletesPods = (action: Action) => DESCRIPTORS[action].writes.includes("pod-deletions");

/**
 * A request for the same action takes over from the earlier one, as it may be forced or have a new reason. A second
 * roll is refused instead.
 */
export const replaces = (newer: Action, older: Action) =>
  (newer === older && !isRoll(newer)) || DESCRIPTORS[newer].cancels.includes(older);

export const remainingStages = (situation: Situation): Stage[] =>
  DESCRIPTORS[situation.request.action].stages.remaining(situation);

export const guardsRaised = (situation: Situation, left: Stage[]): { guard: Guard; finding: Finding }[] =>
  DESCRIPTORS[situation.request.action].guards.flatMap((guard) => {
    const finding = guard.find(situation, left);
    return finding ? { guard, finding } : [];
  });

export function advise(situation: Situation, left: Stage[]): Finding[] {
  const {
    rabbit,
    request: { action },
  } = situation;
  const { nothingToDo, advice } = DESCRIPTORS[action];
  const kept = action === "disable" || action === "drain" ? holdOf(action, rabbit, situation) : null;
  const reason = kept?.reason ? ` Its reason stays: "${kept.reason}".` : "";
  const idle = left.length === 0 ? [info("nothing-to-do", nothingToDo + reason)] : [];
  return [...idle, ...advice.flatMap((give) => give(situation, left) || [])];
}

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
  if (names.length > 1)
    return `${verbOf(action).replace(/^./, (first) => first.toLowerCase())} ${names.length} rabbits`;
  return DESCRIPTORS[action].dangerous ? (names[0] ?? null) : null;
}

const tidy = (text: string) => text.trim().replaceAll(/\s+/g, " ").toLowerCase();

/** A script may name the action as it does in its request, as in "set-reason 8 rabbits". */
const asCommand = (text: string) =>
  ACTIONS.reduce((rest, action) => rest.replace(`${tidy(verbOf(action))} `, `${action} `), tidy(text));

export const confirms = (typed: string, confirmation: string | null) =>
  confirmation === null || asCommand(typed) === asCommand(confirmation);
