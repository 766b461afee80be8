// Lists the objects of a job that are too many to watch, such as mounts and copies. When someone asks for a job, all
// that explain its wait are read. In the background only enough is read to tell which jobs are stuck and on what, and
// which storage is left over.
import type { ClusterCache } from "@/lib/cluster/cache";
import { type JobPartReader, type PartKind, WORKFLOW_LABEL } from "@/lib/cluster/kinds/job-parts";
import { DWS } from "@/lib/cluster/kinds/raw";
import { type Chance, type Clock, sleep } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { WorkQueue } from "@/lib/common/work-queue";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { nameIn } from "@/lib/model/objects/objects";
import type { ProblemStore } from "@/lib/store/problem-store";
import { summarize, waitsForCopies } from "./stuck/copies";
import { kindsToRead, type JobParts } from "./stuck/holdups";
import type { BoardJob, JobBoard } from "./job-board";
import { detailFrom, diagnose, type JobDetail } from "./job-detail";
import type { JobFacts } from "./job-facts";
import { canTellOwners, hasOwner } from "./leftovers";
import { selectorOf, selectorOfFileSystem, SharedReads } from "./shared-reads";
import { isHeldByController, waitsForNnf } from "./stuck/stuck";

type Needs = {
  reader: JobPartReader;
  jobs: JobBoard;
  cache: ClusterCache;
  problems: Pick<ProblemStore, "ofRabbit">;
  clock: Clock;
  chance: Chance;
  stuckAfter: number;
  onError(error: unknown): void;
};

const REREAD_AT_MOST_EVERY = 3000;
const REREAD_AT_LEAST_EVERY = 120_000;
/** Each stuck job lengthens the pause between rereads, so that all of them together cost about one list a second. */
const EACH_STUCK_JOB_ADDS = 3000;
const WAIT_FOR_FIRST_READS = 1000;
const SWEEP_EVERY = 600_000;
const SWEEP_WITH_ORPHANS_EVERY = 60_000;

/** These kinds name no node, so the nodes that hold a job up can be told without them. */
const NAME_NO_NODE: PartKind[] = ["nnfaccesses", "nnfstorages"];
const STORAGE_KINDS: PartKind[] = ["nnfnodeblockstorages", "nnfnodestorages"];

/** As long as a job that is copying data is not stuck, its copies are all that must be read. */
function kindsForBackground({ facts, learned, view }: BoardJob): PartKind[] {
  const isAboutCopies = !view.stuck || isHeldByController(facts, learned);
  return isAboutCopies && waitsForCopies(facts.workflow) ? ["nnfdatamovements"] : kindsToRead(facts.workflow);
}

const hasBeenRead = ({ learned }: BoardJob) => Boolean(learned.copies ?? learned.holders);

/** Whether a change to the job calls for a read at once, ahead of its next periodic one. */
function needsReadNow(entry: BoardJob, before: BoardJob | undefined): boolean {
  const { facts, verdict, learned } = entry;
  if (!verdict.wantsReads) return false;
  if (!before?.verdict.wantsReads) return true;
  if (before.verdict.stuck !== verdict.stuck) return true;
  if (before.learned.lacksController !== learned.lacksController) return true;
  return !hasBeenRead(entry) && before.facts.workflow !== facts.workflow;
}

export class JobInspector {
  /** Why leftover storage may be missing from the list. */
  sweepFault: string | null = null;
  /** Two sets of reads, so that no page waits behind the background reads of hundreds of stuck jobs. */
  readonly #asked: SharedReads;
  readonly #unasked: SharedReads;
  readonly #backgroundReads = new Map<WorkflowObject, Promise<unknown>>();
  readonly #detailsUnderWay = new Map<JobFacts, Promise<JobDetail>>();
  readonly #rereads: WorkQueue;
  readonly #sweeps: WorkQueue;

  constructor(private readonly needs: Needs) {
    this.#asked = new SharedReads(needs.reader, needs.clock, 4);
    this.#unasked = new SharedReads(needs.reader, needs.clock, 2);
    this.#rereads = new WorkQueue((key) => this.#reread(key), needs);
    this.#sweeps = new WorkQueue(() => this.#sweep(), needs);
    needs.jobs.on("job", (entry, before) => {
      if (needsReadNow(entry, before)) this.#rereads.wake(entry.facts.workflow.key);
    });
    needs.jobs.once("changed", () => this.#sweeps.wake("sweep"));
  }

  stop(): void {
    void this.#rereads.stop();
    void this.#sweeps.stop();
  }

  /**
   * Waits a moment for the jobs that have not been read yet. Until its first read, a job may wrongly show as not stuck
   * or as held up by no node, and a script that asks just after a start should not be told that.
   */
  async awaitFirstReads(): Promise<void> {
    const { jobs, cache, clock } = this.needs;
    const unread = jobs.entries()?.filter((entry) => entry.verdict.wantsReads && !hasBeenRead(entry)) ?? [];
    if (unread.length === 0 || !cache.live) return;
    const reads = unread.map((entry) => this.#readInBackground(entry));
    await Promise.race([Promise.all(reads), sleep(clock, WAIT_FOR_FIRST_READS)]);
  }

  /**
   * Callers that ask for the same job at once share one result. Otherwise each would work it out from the same lists,
   * all in one go, and block the process.
   */
  detailOf(entry: BoardJob): Promise<JobDetail> {
    const detail =
      this.#detailsUnderWay.get(entry.facts) ??
      this.#detailOf(entry).finally(() => this.#detailsUnderWay.delete(entry.facts));
    this.#detailsUnderWay.set(entry.facts, detail);
    return detail;
  }

  async #detailOf(asked: BoardJob): Promise<JobDetail> {
    const { jobs, cache } = this.needs;
    const { facts } = asked;
    const { workflow } = facts;
    const { read, unread } = await this.#read(this.#asked, facts, kindsToRead(workflow));
    if (waitsForNnf(workflow) && !cache.index.readable.has("servers"))
      unread.push(`Warren cannot read servers.${DWS}, which it needs the right to list and watch.`);
    // The read may have changed the verdict.
    const latest = jobs.entry(workflow.key);
    return detailFrom(this.needs, latest?.facts.workflow === workflow ? latest : asked, read, unread);
  }

  /** A hostlist of the rabbits on which a persistent file system has a RAID that is not whole. Null if unreadable. */
  async degradedRabbits(key: string): Promise<string | null> {
    const { parts } = await this.#asked.list("nnfnodestorages", selectorOfFileSystem(key));
    const degraded = parts?.filter(({ owner, health = "Healthy" }) => owner === key && health !== "Healthy");
    return degraded ? compressHostlist(degraded.map(({ rabbit }) => rabbit)) : null;
  }

  async #list(reads: SharedReads, { workflow, destroying }: JobFacts, kind: PartKind) {
    const version = `${workflow.state} ${workflow.since} ${workflow.error}`;
    const others = STORAGE_KINDS.includes(kind) ? destroying.map(selectorOfFileSystem) : [];
    const lists = await Promise.all([selectorOf(workflow), ...others].map((one) => reads.list(kind, one, version)));
    const fault = lists.find((list) => list.fault)?.fault;
    return { kind, fault, parts: fault ? undefined : lists.flatMap(({ parts = [] }) => parts) };
  }

  async #read(reads: SharedReads, facts: JobFacts, kinds: PartKind[]): Promise<{ read: JobParts; unread: string[] }> {
    const { jobs, clock, stuckAfter } = this.needs;
    const { workflow } = facts;
    const lists = await Promise.all(kinds.map((kind) => this.#list(reads, facts, kind)));
    const read: JobParts = Object.fromEntries(lists.map(({ kind, parts }) => [kind, parts]));
    if (waitsForCopies(workflow))
      jobs.learn(workflow, { copies: summarize(read.nnfdatamovements, workflow, clock.now(), stuckAfter) });
    // Replace the known holders only if every list that can name a node was read. A failed list is not an empty one.
    const isComplete = kindsToRead(workflow).every((kind) => read[kind] ?? NAME_NO_NODE.includes(kind));
    if (waitsForNnf(workflow) && isComplete)
      jobs.learn(workflow, { holders: diagnose(this.needs, facts, read).holders });
    return { read, unread: present(lists.map(({ fault }) => fault)) };
  }

  #readInBackground(entry: BoardJob): Promise<unknown> {
    const { facts } = entry;
    const read =
      this.#backgroundReads.get(facts.workflow) ??
      this.#read(this.#unasked, facts, kindsForBackground(entry)).finally(() =>
        this.#backgroundReads.delete(facts.workflow),
      );
    this.#backgroundReads.set(facts.workflow, read);
    return read;
  }

  /** Returns the milliseconds after which to read the job again. */
  async #reread(key: string): Promise<number> {
    const { jobs, cache, stuckAfter } = this.needs;
    const entry = jobs.entry(key);
    if (!entry?.verdict.wantsReads) return Infinity;
    if (!cache.live) return REREAD_AT_MOST_EVERY;
    await this.#readInBackground(entry);
    const spread = waitsForCopies(entry.facts.workflow) ? 0 : jobs.siteInsight.stuck.size * EACH_STUCK_JOB_ADDS;
    return Math.max(REREAD_AT_MOST_EVERY, spread, Math.min(stuckAfter / 2, REREAD_AT_LEAST_EVERY));
  }

  /** Looks for orphans: storage on a rabbit whose owner is gone. Returns the milliseconds until the next sweep. */
  async #sweep(): Promise<number> {
    const { jobs, cache } = this.needs;
    const { tables } = cache.index;
    if (!cache.live || !canTellOwners(cache.index)) {
      if (cache.live) jobs.setOrphans(null);
      return SWEEP_WITH_ORPHANS_EVERY;
    }
    // Taken before the list. A job that ends meanwhile can still have storage in the reply, which is no orphan.
    const alive = new Set(tables.workflows.all().map(({ key }) => key));
    const { parts, fault = null } = await this.#asked.list("nnfnodeblockstorages", WORKFLOW_LABEL);
    this.sweepFault = fault;
    if (!parts) {
      jobs.setOrphans(null);
      return SWEEP_EVERY;
    }
    const orphans = parts.filter((part) => !alive.has(part.workflow ?? "") && !hasOwner(cache.index, part));
    jobs.setOrphans(
      orphans.map(({ rabbit, workflow = "", bytes = null }) => ({
        rabbit,
        kind: "workflow",
        name: nameIn(workflow),
        bytes,
      })),
    );
    return orphans.length > 0 ? SWEEP_WITH_ORPHANS_EVERY : SWEEP_EVERY;
  }
}
