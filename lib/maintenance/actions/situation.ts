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

/** When and how fast. Times are ISO 8601. */
export type Timing = z.infer<typeof timingSchema>;

export type RollOptions = z.infer<typeof rollOptionsSchema>;

export type Request = z.infer<typeof requestSchema> & {
  /** It takes over no outage of anyone else, and ends or rewords only those that its own operation began. */
  ownOnly?: boolean;
};

export type ComputesState = {
  state: "in use" | "asked" | "drained";
  /** The time of day from which they are to be drained. */
  dueAt: number;
  /** The step asked for them only because the rabbit had no job, and now it has one. */
  hasLateJob: boolean;
  /** The milliseconds until a person is asked whether to go on without. */
  asksIn: number;
  /** A sentence on what keeps the reporter from draining them. */
  trouble: string | null;
};

export type Wait = z.infer<typeof waitSchema>;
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
  /** For how long the rabbit is known to have been out of service with no job. */
  quietFor: number | null;
  /** The request has cancelled a put-back, so the reason on the rabbit is about an outage that was over. */
  renewsReason?: boolean;
  /** For `clear-pods`, once confirmed: the UIDs that the preview showed. */
  shownPods?: string[];
  /** For an action that gives the rabbit to Flux: the open problems that stand against that. */
  faults: Problem[];
  /** For a request that drains the rabbit's computes. */
  computes?: ComputesState;
  /** For a preview's advice alone: Warren keeps the computes drained, and undrains them once the rabbit is back. */
  hasDrainedComputes?: boolean;
  /** For a preview's advice alone. The engine never has it. */
  siteInsight?: SiteInsight;
  /** NNF's controller is down, so no change reaches Flux. */
  lacksController?: boolean;
  /** All that are open. They explain a wait, and decide nothing. */
  problems?: Problem[];
  /** Once confirmed. */
  operation?: { id: string; reason: string | null };
  /** Once confirmed: what the requester was shown or has accepted. */
  seen?: Finding[];
};

export const isWait = (stage: Stage): stage is Wait => "wait" in stage;

export const will = (stages: Stage[], kind: ChangeKind) =>
  stages.some((stage) => !isWait(stage) && stage.kind === kind);

/** The same, for a plain action that is one part of a larger request. */
export const asPart = <Given extends Situation<never>>(action: Action, situation: Given): Given => ({
  ...situation,
  request: { ...situation.request, action, ownOnly: true },
});

/** Whether this very operation wrote the note. One that another tool has since acted over is no longer its own. */
export function isOwn({ rabbit, operation }: Situation<never>, kind: ReasonKind): boolean {
  const [note, inForce] = [rabbit.reasonAnnotations[kind], kind === "disable" ? rabbit.disabled : rabbit.drained];
  return operation !== undefined && note?.stamp?.operation === operation.id && (note.current || !inForce);
}
