// How far a step has got.
import { returnsToFlux } from "@/lib/actions/actions";
import { isBookkeeping } from "@/lib/actions/changes";
import { isUnfinished } from "@/lib/actions/progress";
import type { Step } from "./operation";

export const PHASES = ["queued", "going-out", "at-work", "checking", "ended"] as const;

/** A roll that has given its busy rabbit back, to make room for an idle one, starts afresh with it. */
export function hasBegun({ made, roll, operation }: Step): boolean {
  const last = made.findLast((change) => !isBookkeeping(change) && !(change.kind === "enable" && change.unsure));
  if (operation.request.action !== "roll") return made.some((change) => !isBookkeeping(change));
  return roll?.workFrom !== undefined || (last !== undefined && last.kind !== "enable");
}

/** Its first write may be on its way. */
export const mayHaveBegun = (step: Step) =>
  hasBegun(step) || (step.pending !== null && !isBookkeeping(step.pending.change));

const WAITS_ON_ITS_RABBIT = ["jobs", "settle", "status", "software", "budget"];

/** A planned step that is not at work on its rabbit yet. Everyday requests, other tools and rules go on without it. */
export function isOnlyPlanned(step: Step): boolean {
  const { planned, action } = step.operation.request;
  if (!planned || mayHaveBegun(step)) return false;
  return action === "roll" || !WAITS_ON_ITS_RABBIT.includes(step.waiting?.on ?? "");
}

export const isReturning = ({ operation, roll }: Step) =>
  returnsToFlux(operation.request.action) || (roll?.workedAt !== undefined && !roll.failure);

export const isDraining = ({ operation: { request }, roll }: Step) =>
  request.action === "drain" || (request.action === "roll" && !roll?.workedAt);

export const startOf = (step: Step) =>
  hasBegun(step)
    ? ((step.made.findLast(({ kind }) => kind === "disable") ?? step.made[0] ?? step.roll?.workFrom)?.time ?? null)
    : null;

export function phaseOf(step: Step): (typeof PHASES)[number] {
  if (!isUnfinished(step)) return "ended";
  if (step.roll?.workedAt ?? step.roll?.failure) return "checking";
  if (step.roll?.workFrom) return "at-work";
  return mayHaveBegun(step) ? "going-out" : "queued";
}
