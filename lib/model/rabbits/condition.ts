// Which states a rabbit is in. What people intend (disabled, drained, cordoned) is worked out separately from its
// health, because the Storage's status shows only one at a time: Disabled hides Offline, for example.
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

/** The milliseconds that NNF's controller is given to show a change, such as a disable, in the Storage's status. */
export const STATUS_LAG = 15_000;

/** What Warren knows of a rabbit that the cluster's objects do not show. */
export type Known = {
  /** An unfinished step is draining it or taking it out for a roll. Also true while `lagsOwnWrite` is. */
  draining: boolean;
  /** An unfinished step is putting it back. */
  returning: boolean;
  /** It has an active step, or `lagsOwnWrite` is true. */
  inHand: boolean;
  /** The watches have yet to show one of Warren's writes to it. */
  lagsOwnWrite?: boolean;
  /** A drain is under way on it. If a job lands, that drain removes its own NoSchedule taint to let the job run. */
  backingOut?: boolean;
  /** A restore has begun on it. Unlike an enable, a restore waits for NNF's pods. */
  restoring?: boolean;
  /** A roll has begun on it. */
  rolling?: boolean;
  /**
   * A worker will start a command on it as soon as it is safe, so people must not be told that they can power it off.
   */
  awaitsWorker?: boolean;
  /** Work on it has been started, and its end has not been reported. */
  atWork?: boolean;
  /** Its roll's work is done, and waits for someone to power-cycle it. */
  awaitsPowerCycle?: boolean;
  /**
   * Who has its drained computes undrained: Warren by itself ("in hand"), or a person who asks Warren to ("on
   * request"). Undefined where no reporter manages computes.
   */
  computes?: "in hand" | "on request";
  /**
   * Warren has drained its computes, no step needs that any more, and it will undrain them once the rabbit is ready.
   */
  holdsComputes?: boolean;
  /** A fresh read, made a settle time after its status left Ready, has found nothing against a power-off. */
  confirmedSafe: boolean;
  /** It has booted since it was taken out. */
  rebooted: boolean;
};

/** It is disabled or drained, which keeps Flux from using it. A cordon does not. */
export const isWithheld = ({ disabled, drained }: RabbitWith<never>) => disabled || drained;

/** It is disabled, drained or cordoned. */
export const isTakenOut = (rabbit: RabbitWith<never>) => isWithheld(rabbit) || Boolean(rabbit.node?.cordoned);

/**
 * It is disabled or drained and has no job. If it goes offline now, that counts as a planned power-off, not a fault.
 */
export const isPowerOff = (rabbit: RabbitWith<"jobs">) => isWithheld(rabbit) && rabbit.jobs?.length === 0;

/** Everything besides the rabbit's own objects that is needed to describe it. */
export type Context = {
  policy: DrainPolicy;
  known: Known;
  now: number;
  /** The rabbit's open problems. */
  problems: Problem[];
  /**
   * The open causes of its outage, from the record. Without them, the causes are inferred from its Storage and Node.
   */
  causes?: readonly Cause[];
  jobInsight?: JobInsight;
  /** The labels to use when its Node is gone, or cannot be read. */
  labelsWithoutNode?: Record<string, string>;
  /** NNF's controller, while it is down. No status is updated then, so Flux learns of no disable or drain. */
  downController?: ControllerObject | null;
};

export const brokenLinks = ({ computes }: Rabbit["storage"]) => computes.filter((link) => !isWorking(link));

/** Nothing tells Flux to stay away from it. A cordon does not count: Flux ignores it. */
export const isOpenToFlux = (rabbit: Rabbit) =>
  rabbit.storage.status === "Ready" && !rabbit.disabled && !rabbit.drained && !rabbit.fenced && !isNodeDown(rabbit);

export const hasJobStopper = ({ problems }: Pick<Context, "problems">) =>
  problems.some(({ harm }) => harm === "stops-jobs");

export const isInService = (rabbit: Rabbit, context: Context) => isOpenToFlux(rabbit) && !hasJobStopper(context);

/**
 * It has a drain taint, but some pod that must go is not being evicted, and no step is under way to change that. The
 * usual case is the NoSchedule taint without the NoExecute one.
 */
export function isHalfDrained(rabbit: Rabbit, policy: DrainPolicy, { draining, returning }: Known): boolean {
  if (!rabbit.drained || draining || returning || isNodeDown(rabbit)) return false;
  return leavingPods(rabbit, policy).some((pod) => !pod.graceEnds && secondsLeft(pod, rabbit.taints) === Infinity);
}

function drainStateOf(rabbit: Rabbit, { policy, known }: Context): State {
  if (isHalfDrained(rabbit, policy, known)) return "half-drained";
  return !isNodeDown(rabbit) && leavingPods(rabbit, policy).length > 0 ? "draining" : "drained";
}

/** Every state that the rabbit is in, the most important first. */
export function statesOf(rabbit: Rabbit, context: Context): [State, ...State[]] {
  const open = isOpenToFlux(rabbit);
  const { storage, node, nodeKnown, disabled, drained, fenced, jobs } = rabbit;
  const isOffline = nodeKnown ? node && isNodeDown(rabbit) : storage.status === "Offline";
  const isUnhealthy = open ? hasJobStopper(context) : !fenced && UNHEALTHY_STATUSES.includes(storage.status);
  const [first, ...rest] = present<State>([
    rabbit.missing && "missing",
    isOffline && "offline",
    nodeKnown && !node && "no-node",
    fenced && "fenced",
    drained && drainStateOf(rabbit, context),
    disabled && (jobs?.length ? "finishing" : "disabled"),
    isUnhealthy && "unhealthy",
  ]);
  const cordon = present<State>([node?.cordoned && "cordoned"]);
  if (first) return [first, ...rest, ...cordon];
  if (!open) return ["unknown", ...cordon];
  return node?.cordoned ? ["cordoned", "ready"] : ["ready"];
}
