// What "stuck" means.
import { present } from "@/lib/common/collections";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import type { STUCK_KINDS } from "@/lib/record/jobs/job-view-schemas";
import { type CopiesSummary, waitsForCopies } from "./copies";
import { isEnding, type JobFacts, rabbitsBehind, rabbitsIn } from "@/lib/record/jobs/job-facts";

export type StuckKind = (typeof STUCK_KINDS)[number];

export type Holders = {
  rabbits: string[];
  computes: string[];
  /** Those of the rabbits that hold it with a copy. */
  copying?: string[];
  /** What holds it that is no one node's doing, such as a bad directive. */
  otherwise?: string;
};

/** What Warren has learned of a job beyond its watched objects. */
export type Learned = {
  /** When Warren saw it placed, or asked to change state. Neither leaves a time in the Workflow. */
  nudgedAt?: number;
  copies?: CopiesSummary;
  /** The nodes that a read has shown to hold it. */
  holders?: Holders;
  /** Whether Flux has the job. Undefined where no report can tell. */
  inFlux?: boolean;
  /** NNF's controller is down. Every job then looks as if its rabbits held it. */
  lacksController?: boolean;
  /** When Warren saw it come back. */
  controllerBackAt?: number;
};

export type StuckVerdict = {
  stuck: StuckKind | null;
  /** The verdict, or who is to blame, depends on objects that must be read now and then. */
  wantsReads: boolean;
  /** Such a read has yet to come in, or has failed. */
  isUnread: boolean;
  /** NNF's controller is down, or has not had time for it since. */
  awaitsController: boolean;
  /** When the passing of time alone may change the verdict. */
  dueAt: number;
};

export const waitsForNnf = ({ ready, askedFor, deletedAt }: WorkflowObject) => !ready || Boolean(askedFor ?? deletedAt);

export const isPlaced = ({ workedOn, hosts }: JobFacts) => hosts.length > 0 || rabbitsIn(workedOn).length > 0;

export const isHeldByController = ({ workflow }: JobFacts, { lacksController = false }: Learned) =>
  lacksController && waitsForNnf(workflow) && !workflow.keptByFlux;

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

/** Flux moves a Workflow on from any state but PreRun, whether or not it still has the job. */
const GOES_WITHIN = 60_000;
/** A controller that is back has every job to see to. */
const CATCHES_UP_WITHIN = 5 * 60_000;

export function judge(
  facts: JobFacts,
  learned: Learned,
  now: number,
  { stuckAfter, longestJob }: Patience,
): StuckVerdict {
  const { workflow } = facts;
  const copying = waitsForCopies(workflow);
  const isHidden = isHeldByController(facts, learned);
  // A mistyped directive is common, and the Workflow's own error says all of it.
  const isTold = workflow.error !== null && workflow.state === "Proposal" && !isEnding(workflow);
  const wantsReads = copying || (waitsForNnf(workflow) && !isHidden && !isTold);
  const verdict = (stuck: StuckKind | null) => ({
    stuck,
    wantsReads,
    awaitsController: isHidden,
    isUnread:
      isHidden ||
      (wantsReads && (copying ? (learned.copies?.state ?? "unreadable") === "unreadable" : !learned.holders)),
    dueAt: Infinity,
  });
  if (workflow.error !== null || learned.copies?.state === "failed") return verdict("error");
  const isForgotten = learned.inFlux === false;
  const rests = mayRest(facts);
  if (isForgotten && rests) return verdict("abandoned");
  // A Workflow that is stranded in PreRun looks just like a running job.
  if (rests && (workflow.state !== "PreRun" || learned.inFlux)) return verdict(null);

  const patience = rests
    ? longestJob
    : isForgotten && !waitsForNnf(workflow)
      ? Math.min(GOES_WITHIN, stuckAfter)
      : stuckAfter;
  const dueAt = lastProgress(facts, learned) + patience;
  // A copy that has failed shows only in a read, which a restart forgets.
  const notYet = { stuck: null, wantsReads: false, awaitsController: false };
  if (now < dueAt) return { ...notYet, isUnread: copying && !learned.copies, dueAt };
  const caughtUpAt = (learned.controllerBackAt ?? -Infinity) + Math.min(CATCHES_UP_WITHIN, stuckAfter);
  if (now < caughtUpAt && waitsForNnf(workflow) && !isHidden)
    return { ...notYet, awaitsController: true, isUnread: true, dueAt: caughtUpAt };
  if (!waitsForNnf(workflow) || workflow.keptByFlux) return verdict("abandoned");
  // Copies may have begun since a read from before the job fell due.
  const { copies } = learned;
  const mayBeMoving = copying && (!copies || copies.readAt < dueAt || copies.state === "moving");
  return verdict(mayBeMoving ? null : "no-progress");
}

/** NNF frees no storage until every compute has unmounted, so of a job that is ending only a read can tell. */
export function holdersOf(facts: JobFacts, learned: Learned): Holders {
  const { workflow } = facts;
  if (!waitsForNnf(workflow) || isHeldByController(facts, learned)) return { rabbits: [], computes: [] };
  const copying = learned.copies?.rabbits ?? [];
  const rabbits = isEnding(workflow) ? [] : [...rabbitsBehind(facts), ...copying];
  return learned.holders ?? { rabbits, computes: [], copying };
}

export const rabbitsToBlame = (facts: JobFacts, learned: Learned) => holdersOf(facts, learned).rabbits;
