// What stages and guards decide on: a request, and the rabbit as it is now.
import type { DrainPolicy, Part, RabbitWith } from "@/lib/rabbits/rabbit";
import type { Change, ChangeKind } from "./changes";

export const ACTIONS = [
  "disable",
  "enable",
  "drain",
  "undrain",
  "restore",
  "drain-csi",
  "cordon",
  "uncordon",
  "clear-pods",
] as const;
export type Action = (typeof ACTIONS)[number];

export const isDrain = (action: Action) => action === "drain" || action === "drain-csi";

export type Request = {
  action: Action;
  actor: string;
  source: "warren" | "rule";
  /** Drain now, although jobs are running or cannot be read. */
  force: boolean;
  /** Go past the limits and the drain buffer. */
  override: boolean;
  /** Evict nothing for as long as the Storage's status reads Ready, however long that is. */
  waitForStatus?: boolean;
};

export type Wait = { wait: "jobs" | "settle" | "software" };
export type Stage = Change | Wait;

/** `Reads` are the parts of the rabbit that may be looked at, beyond its Storage and Node. */
export type Situation<Reads extends Part = Part> = {
  rabbit: RabbitWith<Reads>;
  request: Request;
  policy: DrainPolicy;
  now: number;
  /** What this request has written so far, oldest first. */
  made: Change[];
  /** For how long the rabbit is known to have been out of service with no job. */
  quietFor: number | null;
  /** The request has cancelled a put-back, so the reason on the rabbit is about an outage that was over. */
  renewsReason?: boolean;
  /** For `clear-pods`, once confirmed: the UIDs that the preview showed. */
  shownPods?: string[];
};

export const isWait = (stage: Stage): stage is Wait => "wait" in stage;

export const will = (stages: Stage[], kind: ChangeKind) =>
  stages.some((stage) => !isWait(stage) && stage.kind === kind);
