import { type Headline, summarize } from "./fleet-summary";

export type ClusterSummary = {
  name: string;
  url: string;
  /** Its Warren gave an answer. */
  reachable: boolean;
  /** Its Warren has no live view of its cluster. */
  stale: boolean;
  /** A sentence on why the fields below are null, or null. */
  trouble: string | null;
  total: number | null;
  inService: number | null;
  computesAffected: number | null;
  health: string | null;
  /** The problems that are not known, urgent ones first. Of a peer, only those. */
  lines: Headline[] | null;
};

export type Standing = Omit<ClusterSummary, "name" | "url">;

const UNKNOWN = { total: null, inService: null, computesAffected: null, health: null, lines: null };

export const unreachable = (trouble: string): Standing => ({ reachable: false, stale: false, trouble, ...UNKNOWN });
export const stale = (trouble: string): Standing => ({ reachable: true, stale: true, trouble, ...UNKNOWN });
export const live = (...fleet: Parameters<typeof summarize>): Standing => ({
  reachable: true,
  stale: false,
  trouble: null,
  ...summarize(...fleet),
});
