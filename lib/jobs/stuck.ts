// What "stuck" means.
import { present } from "@/lib/common/collections";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { type CopiesSummary, waitsForCopies } from "./copies";
import { isEnding, type JobFacts, rabbitsBehind, rabbitsIn } from "./job-facts";

export const STUCK_KINDS = ["error", "no-progress", "abandoned"] as const;
export type StuckKind = (typeof STUCK_KINDS)[number];

/** What Warren has learned of a job beyond its watched objects. */
export type Learned = {
  /** When Warren saw it placed, or asked to change state. Neither leaves a time in the Workflow. */
  nudgedAt?: number;
  copies?: CopiesSummary;
};

export type Verdict = {
  stuck: StuckKind | null;
  /** The verdict depends on its copies, so they must be read now and then. */
  wantsCopies: boolean;
  /** When the passing of time alone may change the verdict. */
  dueAt: number;
};

export const waitsForNnf = ({ ready, askedFor, deletedAt }: WorkflowObject) => !ready || Boolean(askedFor ?? deletedAt);

export const isPlaced = ({ servers, computes }: JobFacts) => computes > 0 || rabbitsIn(servers).length > 0;

export function managerOf({ manager = "", name }: WorkflowObject): "Flux" | "Slurm" | null {
  if (/slurm/i.test(manager) || /^bb\d+$/.test(name)) return "Slurm";
  return /flux/i.test(manager) || name.startsWith("fluxjob-") ? "Flux" : null;
}

/** A job may run, or wait in the queue, for any length of time. Slurm copies data in before it queues for nodes. */
function mayRest(facts: JobFacts): boolean {
  const { workflow } = facts;
  if (waitsForNnf(workflow)) return false;
  if (workflow.state === "Proposal") return !isPlaced(facts);
  return workflow.state === "PreRun" || (workflow.state === "DataIn" && managerOf(workflow) === "Slurm");
}

function lastProgress({ workflow, servers }: JobFacts, { nudgedAt = 0, copies }: Learned): number {
  const allocating = waitsForNnf(workflow) && (workflow.state === "Setup" || isEnding(workflow));
  const updates = allocating ? servers.map(({ updatedAt }) => updatedAt) : [];
  const times = present([workflow.since, workflow.readySince, workflow.deletedAt, ...updates]).map(Date.parse);
  return Math.max(
    nudgedAt,
    copies?.state === "done" ? copies.lastHeardAt : 0,
    ...present(times.map((at) => at || null)),
  );
}

export function judge(facts: JobFacts, learned: Learned, now: number, stuckAfter: number): Verdict {
  const { workflow } = facts;
  const copying = waitsForCopies(workflow);
  const settled = (stuck: StuckKind | null, wantsCopies = copying) => ({ stuck, wantsCopies, dueAt: Infinity });
  if (workflow.error !== null || learned.copies?.state === "failed") return settled("error");
  if (mayRest(facts)) return settled(null);

  const dueAt = lastProgress(facts, learned) + stuckAfter;
  if (now < dueAt) return { stuck: null, wantsCopies: false, dueAt };
  if (!waitsForNnf(workflow)) return settled("abandoned");
  // Copies may have begun since a read from before the job fell due.
  const { copies } = learned;
  const mayBeMoving = copying && (!copies || copies.readAt < dueAt || copies.state === "moving");
  return settled(mayBeMoving ? null : "no-progress");
}

/**
 * The rabbits that hold up a stuck job, as far as that shows without a read of its mounts. NNF frees no storage until
 * every compute has unmounted, so while no rabbit of several has freed any, none is to blame.
 */
export function rabbitsToBlame(facts: JobFacts, { copies }: Learned): string[] {
  if (!waitsForNnf(facts.workflow)) return [];
  const behind = rabbitsBehind(facts);
  const noneHasFreed =
    isEnding(facts.workflow) && behind.length > 1 && behind.length === rabbitsIn(facts.servers).length;
  return noneHasFreed ? [] : [...behind, ...(copies?.rabbits ?? [])];
}
