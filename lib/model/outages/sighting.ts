// A sighting is one piece of news about a rabbit, from which `advance` updates its causes: a new version of its
// objects, its present states, a request in the API server's audit log, or its departure from the fleet. This file also
// has the audit entries that result.
import type * as z from "zod";
import type { NodeObject, StorageObject } from "@/lib/model/objects/objects";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import type { State } from "@/lib/model/rabbits/states";
import type { ReasonKind } from "./reason-annotations";
import type { Flag } from "./outage";
import type { outsideDetailsSchema, snapshotSchema, traceSchema } from "./outage-schemas";

export type Snapshot = z.infer<typeof snapshotSchema>;

/** An outside change, in the terms that the API server's audit log can be searched by. */
export type Trace = z.infer<typeof traceSchema>;

/** What an audit entry says of a change that was made outside Warren. */
export type OutsideDetails = z.infer<typeof outsideDetailsSchema>;

export type OutsideChange = OutsideDetails & {
  action: string;
  actor?: string | null;
  reason?: string | null;
  message?: string | null;
};

/** A request in the API server's audit log, as far as it concerns one flag. */
export type LoggedRequest = {
  flag: Exclude<Flag, "offline">;
  /** Whether it set the flag or cleared it. Undefined where it only gave a reason. */
  sets?: boolean;
  reason?: string;
  by: string;
  manager: string;
  via: string | null;
  at: number;
};

/**
 * How a disable's or a drain's reason annotations compare with the last sighting:
 * - "new": they have changed.
 * - "unused": they changed a short while ago, ahead of the disable or drain that they are presumably for.
 * - "old": neither of those.
 * - "unknown": there is no last sighting.
 */
export type AnnotationAge = "new" | "unused" | "old" | "unknown";

export type StorageAndNode = { storage: StorageObject; node: NodeObject | null };

/** A new version of the Storage or Node. It has a `gap` if it was found after a time without a watch. */
export type ObjectSighting = StorageAndNode & {
  of: "objects";
  nodeKnown: boolean;
  /** No version was skipped since the last sighting. */
  exact: boolean;
  /** How it differs from the last sighting, but for what Warren wrote itself. */
  changes: OutsideChange[];
  annotationAges: Record<ReasonKind, AnnotationAge>;
  /** Warren's own write, if this is the first version seen since it was sent. */
  own?: OwnWrite & { annotations?: Record<string, string | null> };
  /** The rabbit is disabled or drained and has no job, so if it has gone offline, that was planned. */
  isPowerOff: boolean;
  gap?: {
    /** When the watch was last known to be current. */
    since: number;
    /** Reports have counted the time up to here as watched, so no cause may begin or end before it. */
    countedUntil: number;
    /** What the API server's log shows of the gap, oldest first. */
    requests: LoggedRequest[];
  };
};

export type OwnWrite = { by: string; byRule: boolean; reason: string | null; entry: number | null };

/**
 * The rabbit's states, which also reflect its pods, drives and NnfNode. `late` says that Warren was not watching just
 * before, so it is unknown when they began.
 */
export type StateSighting = { of: "states"; rabbit: RabbitWith<"jobs">; states: readonly State[]; late: boolean };

/** The API server's log has shown the request behind an entry, or behind the reason that was added to it. */
export type RequestSighting = {
  of: "request";
  entry: OutsideChange & { id: number; foundLater: boolean };
  behind: "change" | "added reason";
  request: Pick<LoggedRequest, "by" | "manager" | "at" | "reason">;
};

export type Sighting = ObjectSighting | StateSighting | RequestSighting | { of: "departure" };
