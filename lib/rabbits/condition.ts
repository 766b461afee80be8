// Intent (disabled, drained, cordoned) and health, kept apart: Storage status shows only one of them at a time.
import { present } from "@/lib/common/collections";
import { isNodeDown, leavingPods, secondsLeft } from "./pods";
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
  /** A fresh read, a settle time after its status left Ready, has found nothing against a power-off. */
  settled: boolean;
  /** It has booted since it was taken out. */
  rebooted: boolean;
};

/** Someone chose to take it out. */
export const isHeldOut = ({ disabled, drained, node }: RabbitWith<never>) =>
  disabled || drained || Boolean(node?.cordoned);

/** A cordon does not count: Flux ignores it. */
export const isInService = (rabbit: Rabbit) =>
  rabbit.storage.status === "Ready" && !rabbit.disabled && !rabbit.drained && !rabbit.fenced && !isNodeDown(rabbit);

/** It has a drain's first taint, but nothing is evicting the pods that must go, and no step will. */
export function isHalfDrained(rabbit: Rabbit, policy: DrainPolicy, { draining, returning }: Known): boolean {
  if (!rabbit.drained || draining || returning || isNodeDown(rabbit)) return false;
  return leavingPods(rabbit, policy).some((pod) => !pod.graceEnds && secondsLeft(pod, rabbit.taints) === Infinity);
}

export function statesOf(rabbit: Rabbit, policy: DrainPolicy, known: Known): [State, ...State[]] {
  const { storage, node, nodeKnown, disabled, drained, fenced, jobs } = rabbit;
  const [down, halfDrained] = [isNodeDown(rabbit), isHalfDrained(rabbit, policy, known)];
  const [first, ...rest] = present<State>([
    (nodeKnown ? node && down : storage.status === "Offline") && "offline",
    nodeKnown && !node && "no-node",
    fenced && "fenced",
    drained &&
      (halfDrained ? "half-drained" : !down && leavingPods(rabbit, policy).length > 0 ? "draining" : "drained"),
    disabled && (jobs?.length ? "finishing" : "disabled"),
    !fenced && UNHEALTHY_STATUSES.includes(storage.status) && "unhealthy",
  ]);
  const cordon = present<State>([node?.cordoned && "cordoned"]);
  if (first) return [first, ...rest, ...cordon];
  if (!isInService(rabbit)) return ["unknown", ...cordon];
  return node?.cordoned ? ["cordoned", "ready"] : ["ready"];
}
