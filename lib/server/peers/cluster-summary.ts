// The three states in which a cluster is listed: its Warren is unreachable, has a stale view, or has a live one.
import type * as z from "zod";
import { summarize } from "./fleet-summary";
import type { clusterSummarySchema } from "./summary-schemas";

export type ClusterSummary = z.infer<typeof clusterSummarySchema>;

export type PeerState = Omit<ClusterSummary, "name" | "url">;

const UNKNOWN = { total: null, inService: null, computesAffected: null, health: null, lines: null };

export const unreachable = (trouble: string): PeerState => ({ reachable: false, stale: false, trouble, ...UNKNOWN });
export const stale = (trouble: string): PeerState => ({ reachable: true, stale: true, trouble, ...UNKNOWN });
export const live = (...fleet: Parameters<typeof summarize>): PeerState => ({
  reachable: true,
  stale: false,
  trouble: null,
  ...summarize(...fleet),
});
