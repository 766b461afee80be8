// The input of the checks, for each kind of thing that can have a problem.
import type * as z from "zod";
import type { ControllerObject } from "@/lib/model/objects/objects";
import type { Context } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Version } from "@/lib/model/rabbits/versions";
import type { runStateSchema } from "./problem-schemas";

/**
 * What is known of a worker's command:
 * - "running": its worker says so.
 * - "unheard": the worker has been silent for a short time, as during a restart.
 * - "silent": the worker has been silent for a long time.
 * - "unknown": the worker says that it cannot tell how the command ended.
 */
export type RunState = z.infer<typeof runStateSchema>;

/**
 * The state of the reporter that drains and undrains computes. "expected" means that Warren has just started, and the
 * reporter that it had before has yet to call.
 */
export type Management =
  | { state: "off" | "expected" | "working" }
  | { state: "away"; since: string }
  | { state: "failing"; cause: string };

type RunFacts = Record<"operation" | "claim" | "worker" | "host" | "output", string> & {
  state: RunState;
  /** The id of its process group, while its worker says that it runs. */
  group?: number;
  longest: number;
  overdueAt: number;
  isCancelled: boolean;
};

export type RabbitFacts = Context & {
  rabbit: Rabbit;
  /** The percentage of its rated life at which a drive counts as worn. */
  wornAt: number;
  /** The milliseconds that a rabbit gets to come up. */
  comeUpWithin: number;
  /** Warren has just started, or had lost its live view, so a fault that it finds now may have been there for long. */
  isAfterGap: boolean;
  /**
   * A step on it that needs an answer. `request` reads "The drain by alice". `notBy` is the one person who may not
   * answer: the requester, where the request needed approval.
   */
  asking: { request: string; notBy?: string | null; words: string | null; questions: string[] } | null;
  /** Work on it that was started for a roll which has since been cancelled, and whose end nobody has reported. */
  unreportedWork: { operation: string; by: string } | null;
  /** A command that a worker has begun on it, and whose end has not been reported. Times are in milliseconds. */
  run?: RunFacts | null;
  /** The name of a command that a worker offers and could begin on it now, and has not. */
  awaitedCommand?: string;
  /** Since when a restore has waited for it to come up. */
  awaitedSince: string | null;
  /** When the request behind this audit entry was made. Null for a change from outside Warren. */
  askedAt: (entry: number | null) => string | null;
  /** The times at which it has gone down unplanned, in milliseconds. */
  downs: number[];
};

export type JobCheckFacts = {
  workflow: string;
  /** The job waits for NNF's controller, which is down (a problem of its own) or has only just come back. */
  awaitsController: boolean;
  user: string;
  state: string;
  phase: string;
  since: string;
  /** Why it is stuck, in sentences, or null. */
  whyStuck: string | null;
  /** Whether Flux still has the job. Undefined while no report from Flux can tell. */
  isInFlux: boolean | undefined;
  /** Whether it is stuck depends on objects that have not been read. */
  isUnread: boolean;
};

export type FileSystemFacts = { isDegraded: boolean };

/** `controller` is null if its Deployment is gone. `waiting` are the Workflows that wait for NNF. */
export type ControllerFacts = { controller: ControllerObject | null; waiting: string[]; keepsCrashing: boolean };

export type SystemStorageFacts = { ready: boolean; error?: string; fenced: { rabbit: string; computes: string[] }[] };

export type OperationFacts = {
  id: string;
  /** A roll that has paused by itself. */
  stopped: { since: string; why: string | null } | null;
  /** A roll needs a client or worker to run its command, and none is there. */
  lacksClient: boolean;
  /** The name of the worker's command that does its work. */
  run?: string;
  /** Rabbits that were cancelled from a roll while out, and that use up its whole limit, so that no other can start. */
  heldUpBy: string[];
  /** Set if it has missed its due time (`state` is "passed") or may miss it, with the rabbits that make it late. */
  late: { state: string; rabbits: string[] } | null;
  awaitsApproval: boolean;
};

export type VersionFacts = { versions: Version[] };

export type WarrenFacts = {
  view: "live" | "connecting" | { cause: string };
  recordFault: string | null;
  /** `since` is when Flux last reported. "unheard" is like "silent", but with no report at all since Warren started. */
  flux: { state: "none" | "live" | "silent" | "unheard"; since: string | null };
  /** `waiting` are the rabbits whose computes are to be drained or undrained. */
  computes: Management & { waiting: string[] };
  /** "untried" until the first post since the start. */
  webhook: "well" | "untried" | { cause: string };
};

/** The result of a set-up check that failed. `problem` completes a sentence that begins with "Warren". */
export type SetUpFacts = { isVital: boolean; fault: { problem: string; fix: string; parts?: string[] } };

export type FactsAbout = {
  rabbit: RabbitFacts;
  job: JobCheckFacts;
  "file system": FileSystemFacts;
  controller: ControllerFacts;
  "system storage": SystemStorageFacts;
  operation: OperationFacts;
  versions: VersionFacts;
  warren: WarrenFacts;
  "set-up": SetUpFacts;
};
export type Topic = keyof FactsAbout;
