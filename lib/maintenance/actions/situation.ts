// What stages and guards decide on: a request, and the rabbit as it is now.
import type * as z from "zod";
import type { Action } from "@/lib/model/actions/names";
import type { SiteInsight } from "@/lib/model/jobs/jobs";
import type { ReasonKind } from "@/lib/model/outages/reason-annotations";
import type { Cause } from "@/lib/model/outages/outage";
import type { Problem } from "@/lib/model/problems/problem";
import type { DrainPolicy, Part, RabbitWith } from "@/lib/model/rabbits/rabbit";
import type { Change, ChangeKind } from "./changes";
import type { Finding } from "./guards/findings";
import type { requestSchema, rollOptionsSchema, timingSchema, waitSchema } from "./action-schemas";

/** When a request may start, when it is due, and how many rabbits it may have out at once. Times are ISO 8601. */
export type Timing = z.infer<typeof timingSchema>;

export type RollOptions = z.infer<typeof rollOptionsSchema>;

export type Request = z.infer<typeof requestSchema> & {
  /**
   * Set where the request is one task of a roll. It then leaves alone any disable or drain that someone else made, and
   * undoes or rewords only those of its own operation.
   */
  ownOnly?: boolean;
};

/** How far the draining of a rabbit's computes in Flux has got, for one step. */
export type ComputesState = {
  /** "asked" means that the reporter has been told to drain them, and has not yet confirmed it. */
  state: "in use" | "asked" | "drained";
  /** From when the computes must take no new job, in milliseconds since 1970. It may be -Infinity or Infinity. */
  dueAt: number;
  /** The step had the computes drained only because the rabbit was idle, and a job has landed on it since. */
  hasLateJob: boolean;
  /** The milliseconds until a person is asked whether the step should go on with the computes undrained. */
  asksIn: number;
  /** Why the reporter cannot drain the computes at the moment, as a sentence. */
  trouble: string | null;
};

export type Wait = z.infer<typeof waitSchema>;
/** One item of what an action does to a rabbit: a single write, or a wait. */
export type Stage = Change | Wait;

/** `Reads` are the parts of the rabbit that may be looked at, beyond its Storage and Node. */
export type Situation<Reads extends Part = Part> = {
  rabbit: RabbitWith<Reads>;
  request: Request;
  policy: DrainPolicy;
  now: number;
  /** The rabbit's open causes, which say who took it out and why. */
  causes?: readonly Cause[];
  /** What this request has written so far, oldest first. */
  made: Change[];
  /** The milliseconds for which the rabbit is known to have been out of service with no job. */
  quietFor: number | null;
  /**
   * The request has cancelled another that was putting the rabbit back. The reason on the Storage is then about an
   * outage that was as good as over, so this request's reason must replace it.
   */
  renewsReason?: boolean;
  /** For `clear-pods`, once confirmed: the UIDs of the pods that the preview showed. No other pod is deleted. */
  shownPods?: string[];
  /** For an action that gives the rabbit back to Flux: the open problems that could harm its jobs. */
  faults: Problem[];
  /** For a request that drains the rabbit's computes. */
  computes?: ComputesState;
  /**
   * Set only in a preview, for advice: Warren has drained the computes, and will undrain them once the rabbit is back.
   */
  hasDrainedComputes?: boolean;
  /** What Flux and the job list know. Set only in a preview, so that it can never decide a write. */
  siteInsight?: SiteInsight;
  /** NNF's controller is down, so no change reaches Flux. */
  lacksController?: boolean;
  /** All of the rabbit's open problems. They are used to explain things, and never to decide a write. */
  problems?: Problem[];
  /** The request's operation. A preview has none yet. */
  operation?: { id: string; reason: string | null };
  /** Once confirmed: the findings that the requester was shown or has accepted. */
  seen?: Finding[];
};

export const isWait = (stage: Stage): stage is Wait => "wait" in stage;

/** Whether the list has a write of this kind. It is also used on `made`, for writes that are past. */
export const will = (stages: Stage[], kind: ChangeKind) =>
  stages.some((stage) => !isWait(stage) && stage.kind === kind);

/** The situation as it would be for one task of a roll, such as its drain. */
export const asPart = <Given extends Situation<never>>(action: Action, situation: Given): Given => ({
  ...situation,
  request: { ...situation.request, action, ownOnly: true },
});

/**
 * Whether this very operation wrote the reason annotations of the rabbit's disable or drain. False once another tool
 * has disabled or drained the rabbit anew, although the annotations may still be there.
 */
export function isOwn({ rabbit, operation }: Situation<never>, kind: ReasonKind): boolean {
  const annotations = rabbit.reasonAnnotations[kind];
  const inForce = kind === "disable" ? rabbit.disabled : rabbit.drained;
  const isSignedByOperation = operation !== undefined && annotations?.stamp?.operation === operation.id;
  return isSignedByOperation && (annotations.current || !inForce);
}
