// Intent (disabled, drained, cordoned) and health, kept apart: Storage status shows only one of them at a time.
import { present } from "@/lib/common/collections";
import { isWorking } from "@/lib/model/hardware/drives";
import type { JobInsight } from "@/lib/model/jobs/jobs";
import type { ControllerObject } from "@/lib/model/objects/objects";
import type { Cause } from "@/lib/model/outages/outage";
import { isNodeDown, leavingPods, secondsLeft } from "@/lib/model/pods/pods";
import type { Problem } from "@/lib/model/problems/problem";
import type { DrainPolicy, Rabbit, RabbitWith } from "./rabbit";
import type { State } from "./states";

export const UNHEALTHY_STATUSES = ["Degraded", "Failed", "NotPresent", "Fenced"];

/** How long NNF's controller gets to carry a change over to the status. */
export const STATUS_LAG = 15_000;

/** What Warren knows of a rabbit that the cluster's objects do not show. */
export type Known = {
  /** Which way the unfinished steps on it are taking it. */
  draining: boolean;
  returning: boolean;
  /** One of Warren's steps still has work on it. */
  inHand: boolean;
  /** The watches have yet to show one of Warren's writes to it. */
  lagsOwnWrite?: boolean;
  /** A drain that waits for jobs is at work on it, and lifts its first taint if one lands. */
  backingOut?: boolean;
  /** A restore has begun on it. Unlike an enable, that waits for NNF's pods. */
  restoring?: boolean;
  /** A roll has begun on it. */
  rolling?: boolean;
  /** A worker begins its command as soon as it is safe, so that is no leave for a person to power it off. */
  awaitsWorker?: boolean;
  /** Work on it has been started, and its end has not been reported. */
  atWork?: boolean;
  /** Its roll's work is done, and waits for someone to power-cycle it. */
  awaitsPowerCycle?: boolean;
  /** Where a reporter can undrain its computes: whether Warren sees to that by itself, or when a person asks. */
  computes?: "in hand" | "on request";
  /** Warren has drained its computes, and only the state of the rabbit keeps them from going back. */
  holdsComputes?: boolean;
  /** A fresh read, a settle time after its status left Ready, has found nothing against a power-off. */
  confirmedSafe: boolean;
  /** It has booted since it was taken out. */
  rebooted: boolean;
};

/** Someone chose to take it from Flux, which a cordon does not do. */
export const isWithheld = ({ disabled, drained }: RabbitWith<never>) => disabled || drained;

/** Someone chose to take it out. */
export const isTakenOut = (rabbit: RabbitWith<never>) => isWithheld(rabbit) || Boolean(rabbit.node?.cordoned);

/** It is out and has no job, so its going off is a person's act, and no fault. */
export const isPowerOff = (rabbit: RabbitWith<"jobs">) => isWithheld(rabbit) && rabbit.jobs?.length === 0;

export type Context = {
  policy: DrainPolicy;
  known: Known;
  now: number;
  /** The rabbit's open ones. */
  problems: Problem[];
  /** The open ones on record. Without them, the objects tell what they can. */
  causes?: readonly Cause[];
  jobInsight?: JobInsight;
  /** What stands in for the labels of a Node that is gone, or cannot be read. */
  labelsWithoutNode?: Record<string, string>;
  /** NNF's controller, while it is down. No change reaches Flux then. */
  downController?: ControllerObject | null;
};

export const brokenLinks = ({ computes }: Rabbit["storage"]) => computes.filter((link) => !isWorking(link));

/** Nothing tells Flux to stay away from it. A cordon does not count: Flux ignores it. */
export const isOpenToFlux = (rabbit: Rabbit) =>
  rabbit.storage.status === "Ready" && !rabbit.disabled && !rabbit.drained && !rabbit.fenced && !isNodeDown(rabbit);

export const hasJobStopper = ({ problems }: Pick<Context, "problems">) =>
  problems.some(({ harm }) => harm === "stops-jobs");

export const isInService = (rabbit: Rabbit, context: Context) => isOpenToFlux(rabbit) && !hasJobStopper(context);

/** It has a drain's first taint, but nothing is evicting the pods that must go, and no step will. */
export function isHalfDrained(rabbit: Rabbit, policy: DrainPolicy, { draining, returning }: Known): boolean {
  if (!rabbit.drained || draining || returning || isNodeDown(rabbit)) return false;
  return leavingPods(rabbit, policy).some((pod) => !pod.graceEnds && secondsLeft(pod, rabbit.taints) === Infinity);
}

export function statesOf(rabbit: Rabbit, context: Context): [State, ...State[]] {
  const { policy, known } = context;
  const open = isOpenToFlux(rabbit);
  const { storage, node, nodeKnown, disabled, drained, fenced, jobs } = rabbit;
  const [down, halfDrained] = [isNodeDown(rabbit), isHalfDrained(rabbit, policy, known)];
  const [first, ...rest] = present<State>([
    rabbit.missing && "missing",
    (nodeKnown ? node && down : storage.status === "Offline") && "offline",
    nodeKnown && !node && "no-node",
    fenced && "fenced",
    drained &&
      (halfDrained ? "half-drained" : !down && leavingPods(rabbit, policy).length > 0 ? "draining" : "drained"),
    disabled && (jobs?.length ? "finishing" : "disabled"),
    (open ? hasJobStopper(context) : !fenced && UNHEALTHY_STATUSES.includes(storage.status)) && "unhealthy",
  ]);
  const cordon = present<State>([node?.cordoned && "cordoned"]);
  if (first) return [first, ...rest, ...cordon];
  if (!open) return ["unknown", ...cordon];
  return node?.cordoned ? ["cordoned", "ready"] : ["ready"];
}
