// The table of all actions, and the questions that the planner and the engine answer from an action's descriptor.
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
import type { Guard } from "./guards/guard";
import { verbOf, ACTIONS, type Action } from "@/lib/model/actions/names";
import type { Situation, Stage } from "./situation";

/** The pages show the actions' buttons in this order. */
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
/** Whether the action contradicts a disable, as an enable and a restore do. An undrain does not. */
export const undoesDisable = (action: Action) => DESCRIPTORS[action].cancels.includes("disable");
/** Whether the action force-deletes pods. Pods can outlast the rabbit's Storage and Node. */
export const deletesPods = (action: Action) => DESCRIPTORS[action].writes.includes("pod-deletions");

/**
 * Whether a new request cancels an unfinished one on the same rabbit. A request for the same action does, since it may
 * be forced or have a new reason. The exception is a second roll, which is refused instead.
 */
export const replaces = (newer: Action, older: Action) =>
  (newer === older && !isRoll(newer)) || DESCRIPTORS[newer].cancels.includes(older);

/** The writes and waits that the request still needs on this rabbit, in order. Empty when it is done. */
export const remainingStages = (situation: Situation): Stage[] =>
  DESCRIPTORS[situation.request.action].stages.remaining(situation);

/** The action's guards that have something to say, each with its finding. `left` are the remaining stages. */
export const guardsRaised = (situation: Situation, left: Stage[]): { guard: Guard; finding: Finding }[] =>
  DESCRIPTORS[situation.request.action].guards.flatMap((guard) => {
    const finding = guard.find(situation, left);
    return finding ? { guard, finding } : [];
  });

/** The findings of a preview that only inform. `left` are the remaining stages. */
export function advise(situation: Situation, left: Stage[]): Finding[] {
  const {
    rabbit,
    request: { action },
  } = situation;
  const { nothingToDo, advice } = DESCRIPTORS[action];
  const existing = action === "disable" || action === "drain" ? holdOf(action, rabbit, situation) : null;
  const reasonStays = existing?.reason ? ` Its reason stays: "${existing.reason}".` : "";
  const ifDone = left.length === 0 ? [info("nothing-to-do", nothingToDo + reasonStays)] : [];
  return [...ifDone, ...advice.flatMap((give) => give(situation, left) || [])];
}

/** What must be read fresh before the action writes. */
export function readsOf(action: Action, { drainScope }: DrainPolicy) {
  const descriptor = DESCRIPTORS[action];
  const parts = [descriptor.stages, ...descriptor.guards].flatMap(({ reads }) => reads);
  return {
    kinds: unique(parts.flatMap((part) => KINDS_OF_PART[part])),
    // A drain by taint is meant to evict NNF's node manager and data mover, so none of its decisions depends on those
    // pods. They are most of the fleet's pods, so leaving them out makes the read much smaller.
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

/**
 * Puts the action's name in place of its label, so that "change reason of 8 rabbits" and a script's "set-reason 8
 * rabbits" compare as equal.
 */
const asCommand = (text: string) =>
  ACTIONS.reduce((rest, action) => rest.replace(`${tidy(verbOf(action))} `, `${action} `), tidy(text));

/** Whether the typed text matches that of `confirmationFor`, whatever its case and spacing. */
export const confirms = (typed: string, confirmation: string | null) =>
  confirmation === null || asCommand(typed) === asCommand(confirmation);
