// What the event stream carries. Pages import these types.
import type { ClusterStatus } from "@/lib/cluster/cache";
import type { Action } from "@/lib/model/actions/names";
import type { FluxStatus } from "@/lib/record/jobs/flux/flux-reports";
import type { LimitUse } from "@/lib/maintenance/scheduling/limits";
import type { OperationState, Waiting } from "@/lib/maintenance/actions/progress";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import type { WorkAhead } from "@/lib/model/fleet/fleet-list";
import type { Line } from "@/lib/model/problems/lines";
import type { RabbitLink } from "@/lib/server/settings/link";
import type { Row } from "@/lib/model/rabbits/views";

export type RowStep = {
  operation: string;
  action: Action;
  actor: string;
  state: OperationState;
  message: string | null;
  /** It has not begun, and everyday actions leave it alone. */
  planned: boolean;
  waitingOn: Waiting["on"] | null;
  expectedAt: string | null;
};
export type FleetRow = Row & { step: RowStep | null };

export type Overview = ClusterStatus & {
  cluster: string;
  peers: { name: string; url: string }[];
  demo: boolean;
  readOnly: boolean;
  /** Why the audit record cannot be written, which stops every change. */
  recordFault: string | null;
  policy: DrainPolicy & { drainBuffer: number };
  /** Null when who is out cannot be counted. */
  limits: LimitUse[] | null;
  rules: { conditions: string[]; action: Action; dryRun: boolean; paused: { by: string; since: string } | null } | null;
  flux: FluxStatus;
  /** A site has started a reporter that drains and undrains computes. */
  managesComputes: boolean;
  /** As lines: equal ones are merged. */
  problems: Line[];
  /** The operations that have yet to begin on some rabbit, soonest first. */
  ahead: WorkAhead[];
  /** Null when Workflows cannot be read. A job is at risk if it is not stuck, and something that it depends on is faulty. */
  jobs: Record<"count" | "stuck" | "atRisk", number> | null;
  links: RabbitLink[];
  /** Unfinished ones. */
  operations: number;
  /** Unfinished steps. */
  steps: Record<"running" | "waiting" | "needs-answer", number>;
};

export type Message =
  | { type: "snapshot"; rows: FleetRow[]; overview: Overview }
  /** `touched` also names the rabbits whose row is the same but whose details may not be. */
  | { type: "delta"; rows: FleetRow[]; removed: string[]; touched: string[] }
  | { type: "overview"; overview: Overview }
  /** Operations or the audit record have changed. */
  | { type: "activity" }
  /** Jobs or file systems have changed. */
  | { type: "jobs" }
  /** `age` is the stream's, in milliseconds, from which a reader can tell how far behind it is. */
  | { type: "ping"; age: number };

export const PING_EVERY = 5000;
