// Intent (disabled, drained, cordoned) and health, kept apart: Storage status shows only one of them at a time.
import { present } from "@/lib/common/collections";
import { isBelowDriveFloor } from "@/lib/model/hardware/drives";
import type { JobNotes } from "@/lib/model/jobs/jobs";
import type { Outage } from "@/lib/model/outages/outage";
import { isNodeDown, leavingPods, secondsLeft } from "@/lib/model/pods/pods";
import type { DrainPolicy, Rabbit, RabbitWith } from "./rabbit";
import { missingDaemons, taintsAgainstNnf } from "./software";
import type { State } from "./states";

export const UNHEALTHY_STATUSES = ["Degraded", "Failed", "NotPresent", "Fenced"];

/** How long NNF's controller gets to carry a change over to the status. */
export const STATUS_LAG = 15_000;

/** How long one of NNF's pods gets to come back, as after an upgrade, before its absence is a fault. */
const RESTART_TIME = 60_000;

/** What Warren knows of a rabbit that the cluster's objects do not show. */
export type Known = {
  /** Which way the unfinished steps on it are taking it. */
  draining: boolean;
  returning: boolean;
  /** One of Warren's steps still has work on it. */
  inHand: boolean;
  /** A roll has begun on it. */
  rolling?: boolean;
  /** Work on it has been started, and its end has not been reported. */
  atWork?: boolean;
  /** A fresh read, a settle time after its status left Ready, has found nothing against a power-off. */
  confirmedSafe: boolean;
  /** It has booted since it was taken out. */
  rebooted: boolean;
  /** Since when, by the time of day, it has read Ready without one of NNF's pods. */
  softwareMissingSince: number | null;
};

/** Someone chose to take it from Flux, which a cordon does not do. */
export const isWithheld = ({ disabled, drained }: RabbitWith<never>) => disabled || drained;

/** Someone chose to take it out. */
export const isTakenOut = (rabbit: RabbitWith<never>) => isWithheld(rabbit) || Boolean(rabbit.node?.cordoned);

export type Context = { policy: DrainPolicy; known: Known; now: number; stories?: Outage; jobNotes?: JobNotes };

/** Nothing tells Flux to stay away from it. A cordon does not count: Flux ignores it. */
export const isOpenToFlux = (rabbit: Rabbit) =>
  rabbit.storage.status === "Ready" && !rabbit.disabled && !rabbit.drained && !rabbit.fenced && !isNodeDown(rabbit);

export const softwareDueAt = ({ softwareMissingSince }: Known) => (softwareMissingSince ?? Infinity) + RESTART_TIME;

/** The NNF daemons that have been gone for longer than a restart takes. */
export const lostDaemons = (rabbit: Rabbit, { known, now }: Context) =>
  now >= softwareDueAt(known) ? missingDaemons(rabbit) : [];

/** Jobs on it would stall or fail, for a cause that NNF's status does not show. */
const cannotRunJobs = (rabbit: Rabbit, context: Context) =>
  isBelowDriveFloor(rabbit) || taintsAgainstNnf(rabbit).length > 0 || lostDaemons(rabbit, context).length > 0;

export const isInService = (rabbit: Rabbit, context: Context) =>
  isOpenToFlux(rabbit) && !cannotRunJobs(rabbit, context);

/** It has a drain's first taint, but nothing is evicting the pods that must go, and no step will. */
export function isHalfDrained(rabbit: Rabbit, policy: DrainPolicy, { draining, returning }: Known): boolean {
  if (!rabbit.drained || draining || returning || isNodeDown(rabbit)) return false;
  return leavingPods(rabbit, policy).some((pod) => !pod.graceEnds && secondsLeft(pod, rabbit.taints) === Infinity);
}

export function statesOf(rabbit: Rabbit, context: Context): [State, ...State[]] {
  const { policy, known } = context;
  if (rabbit.missing) return ["missing"];
  const open = isOpenToFlux(rabbit);
  const { storage, node, nodeKnown, disabled, drained, fenced, jobs } = rabbit;
  const [down, halfDrained] = [isNodeDown(rabbit), isHalfDrained(rabbit, policy, known)];
  const [first, ...rest] = present<State>([
    (nodeKnown ? node && down : storage.status === "Offline") && "offline",
    nodeKnown && !node && "no-node",
    fenced && "fenced",
    drained &&
      (halfDrained ? "half-drained" : !down && leavingPods(rabbit, policy).length > 0 ? "draining" : "drained"),
    disabled && (jobs?.length ? "finishing" : "disabled"),
    (open ? cannotRunJobs(rabbit, context) : !fenced && UNHEALTHY_STATUSES.includes(storage.status)) && "unhealthy",
  ]);
  const cordon = present<State>([node?.cordoned && "cordoned"]);
  if (first) return [first, ...rest, ...cordon];
  if (!open) return ["unknown", ...cordon];
  return node?.cordoned ? ["cordoned", "ready"] : ["ready"];
}
