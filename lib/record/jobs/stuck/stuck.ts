// Decides whether a job is stuck: NNF reports an error ("error"), NNF has made no progress for too long
// ("no-progress"), or NNF is done and the workload manager has not moved the Workflow on ("abandoned").
import { present } from "@/lib/common/collections";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import type { STUCK_KINDS } from "@/lib/record/jobs/job-view-schemas";
import { type CopiesSummary, waitsForCopies } from "./copies";
import { isEnding, type JobFacts, rabbitsBehind, rabbitsIn } from "@/lib/record/jobs/job-facts";

export type StuckKind = (typeof STUCK_KINDS)[number];

/** The nodes that hold a job up. */
export type Holders = {
  rabbits: string[];
  computes: string[];
  /** Those of `rabbits` whose copy of data has failed or stalled. */
  copying?: string[];
  /** A sentence on a cause that lies with no single node, such as a bad directive. */
  otherwise?: string;
};

/** What Warren has learned of a job beyond its watched objects. */
export type Learned = {
  /** When Warren saw the job get its nodes, or be asked to change state. Neither leaves a time in the Workflow. */
  nudgedAt?: number;
  copies?: CopiesSummary;
  /** As the last read of the job's objects showed them. */
  holders?: Holders;
  /** Whether Flux has the job. Undefined where no report can tell. */
  inFlux?: boolean;
  /** NNF's controller is down. Every job then looks as if its rabbits held it. */
  lacksController?: boolean;
  /** When Warren saw NNF's controller come back. */
  controllerBackAt?: number;
};

export type StuckVerdict = {
  stuck: StuckKind | null;
  /**
   * The verdict, or which node is to blame, depends on objects that are not watched and must be listed now and then.
   */
  wantsReads: boolean;
  /** Such a read has yet to come in, or has failed. */
  isUnread: boolean;
  /** NNF's controller is down, or came back too recently to have reached this job. */
  awaitsController: boolean;
  /** When the passing of time alone may change the verdict. */
  dueAt: number;
};

export const waitsForNnf = ({ ready, askedFor, deletedAt }: WorkflowObject) => !ready || Boolean(askedFor ?? deletedAt);

/** The workload manager has given the job computes or rabbits. */
export const isPlaced = ({ workedOn, hosts }: JobFacts) => hosts.length > 0 || rabbitsIn(workedOn).length > 0;

export const isHeldByController = ({ workflow }: JobFacts, { lacksController = false }: Learned) =>
  lacksController && waitsForNnf(workflow) && !workflow.keptByFlux;

export function managerOf({ manager = "", name }: WorkflowObject): "Flux" | "Slurm" | null {
  if (/slurm/i.test(manager) || /^bb\d+$/.test(name)) return "Slurm";
  return /flux/i.test(manager) || name.startsWith("fluxjob-") ? "Flux" : null;
}

/**
 * Whether the Workflow is in a state that can rightly last for any time: the job is queued or running. Under Slurm a
 * job queues for nodes after DataIn.
 */
function isQueuedOrRunning(facts: JobFacts): boolean {
  const { workflow } = facts;
  if (waitsForNnf(workflow)) return false;
  if (workflow.state === "Proposal") return !isPlaced(facts);
  return workflow.state === "PreRun" || (workflow.state === "DataIn" && managerOf(workflow) === "Slurm");
}

function lastProgress({ workflow, workedOn }: JobFacts, { nudgedAt = 0, copies }: Learned): number {
  const allocating = waitsForNnf(workflow) && (workflow.state === "Setup" || isEnding(workflow));
  const updates = allocating ? workedOn.map(({ updatedAt }) => updatedAt) : [];
  const times = present([workflow.since, workflow.readySince, workflow.deletedAt, ...updates]).map(Date.parse);
  return Math.max(
    nudgedAt,
    copies?.state === "done" ? copies.lastHeardAt : 0,
    ...present(times.map((at) => at || null)),
  );
}

export type Patience = { stuckAfter: number; longestJob: number };

/**
 * Flux moves a ready Workflow on from any state but PreRun, even if it no longer has the job. It gets this long for
 * that.
 */
const GOES_WITHIN = 60_000;
/** NNF's controller has every job to work through when it comes back, and gets this long for that. */
const CATCHES_UP_WITHIN = 5 * 60_000;

/** How long the job may go without progress before it counts as stuck. */
function patienceFor(facts: JobFacts, { inFlux }: Learned, { stuckAfter, longestJob }: Patience): number {
  if (isQueuedOrRunning(facts)) return longestJob;
  const isOnlyLeftToFlux = inFlux === false && !waitsForNnf(facts.workflow);
  return isOnlyLeftToFlux ? Math.min(GOES_WITHIN, stuckAfter) : stuckAfter;
}

export function judge(facts: JobFacts, learned: Learned, now: number, patience: Patience): StuckVerdict {
  const { workflow } = facts;
  const { copies } = learned;
  const copying = waitsForCopies(workflow);
  const awaitsController = isHeldByController(facts, learned);
  // A mistyped directive is common, and the Workflow's own error explains it, so nothing more need be read.
  const hasBadDirective = workflow.error !== null && workflow.state === "Proposal" && !isEnding(workflow);
  const wantsReads = copying || (waitsForNnf(workflow) && !awaitsController && !hasBadDirective);
  const lacksRead = copying ? !copies || copies.state === "unreadable" : !learned.holders;
  const isUnread = awaitsController || (wantsReads && lacksRead);
  const verdict = (stuck: StuckKind | null) => ({ stuck, wantsReads, awaitsController, isUnread, dueAt: Infinity });

  if (workflow.error !== null || copies?.state === "failed") return verdict("error");
  if (isQueuedOrRunning(facts)) {
    if (learned.inFlux === false) return verdict("abandoned");
    // A Workflow that is stranded in PreRun looks just like a running job. Without Flux's word, only its age tells.
    if (workflow.state !== "PreRun" || learned.inFlux) return verdict(null);
  }

  const dueAt = lastProgress(facts, learned) + patienceFor(facts, learned, patience);
  const notYet = { stuck: null, wantsReads: false, awaitsController: false };
  // A failed copy shows only in a read, and a restart forgets what was read. So until a read, the answer is unknown.
  if (now < dueAt) return { ...notYet, isUnread: copying && !copies, dueAt };
  const caughtUpAt = (learned.controllerBackAt ?? -Infinity) + Math.min(CATCHES_UP_WITHIN, patience.stuckAfter);
  if (now < caughtUpAt && waitsForNnf(workflow) && !awaitsController)
    return { ...notYet, awaitsController: true, isUnread: true, dueAt: caughtUpAt };
  if (!waitsForNnf(workflow) || workflow.keptByFlux) return verdict("abandoned");
  // A read from before the deadline proves nothing, as copies may have begun since.
  const mayBeMoving = copying && (!copies || copies.readAt < dueAt || copies.state === "moving");
  return verdict(mayBeMoving ? null : "no-progress");
}

/**
 * The nodes that hold the job up: as a read has shown them, or else as far as the watched objects tell. Of an ending
 * job those tell nothing, because NNF frees no rabbit's storage until every compute has unmounted.
 */
export function holdersOf(facts: JobFacts, learned: Learned): Holders {
  const { workflow } = facts;
  if (!waitsForNnf(workflow) || isHeldByController(facts, learned)) return { rabbits: [], computes: [] };
  const copying = learned.copies?.rabbits ?? [];
  const rabbits = isEnding(workflow) ? [] : [...rabbitsBehind(facts), ...copying];
  return learned.holders ?? { rabbits, computes: [], copying };
}

export const rabbitsToBlame = (facts: JobFacts, learned: Learned) => holdersOf(facts, learned).rabbits;
