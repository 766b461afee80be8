// Reads what the watches leave out: a job's cause when someone asks, and unasked only what "stuck" and "left over" need.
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

const COPIES_AT_MOST_EVERY = 3000;
const COPIES_AT_LEAST_EVERY = 120_000;
/** So that however many are stuck, they cost the API server about one list a second. */
const EACH_STUCK_JOB_ADDS = 3000;
const WAIT_FOR_FIRST_READS = 1000;
const SWEEP_EVERY = 600_000;
const SWEEP_WITH_ORPHANS_EVERY = 60_000;

const NAME_NO_NODE: PartKind[] = ["nnfaccesses", "nnfstorages"];
const STORAGE_KINDS: PartKind[] = ["nnfnodeblockstorages", "nnfnodestorages"];

/** While a job's copies move, nothing else of it needs a look. */
function kindsToWatchOver({ facts, learned, view }: BoardJob): PartKind[] {
  const isAboutCopies = !view.stuck || isHeldByController(facts, learned);
  return isAboutCopies && waitsForCopies(facts.workflow) ? ["nnfdatamovements"] : kindsToRead(facts.workflow);
}

export class JobInspector {
  /** Why leftover storage may be missing from the list. */
  sweepFault: string | null = null;
  /** Apart, so that no page waits behind the reads of hundreds of stuck jobs. */
  readonly #asked: SharedReads;
  readonly #unasked: SharedReads;
  readonly #watching = new Map<WorkflowObject, Promise<unknown>>();
  readonly #underWay = new Map<JobFacts, Promise<JobDetail>>();
  readonly #rereads: WorkQueue;
  readonly #sweeps: WorkQueue;

  constructor(private readonly needs: Needs) {
    this.#asked = new SharedReads(needs.reader, needs.clock, 4);
    this.#unasked = new SharedReads(needs.reader, needs.clock, 2);
    this.#rereads = new WorkQueue((key) => this.#reread(key), needs);
    this.#sweeps = new WorkQueue(() => this.#sweep(), needs);
    needs.jobs.on("job", ({ facts, verdict, learned }, before) => {
      const isNew =
        !before?.verdict.wantsReads ||
        before.verdict.stuck !== verdict.stuck ||
        before.learned.lacksController !== learned.lacksController ||
        (!learned.copies && !learned.holders && before.facts.workflow !== facts.workflow);
      if (verdict.wantsReads && isNew) this.#rereads.wake(facts.workflow.key);
    });
    needs.jobs.once("changed", () => this.#sweeps.wake("sweep"));
  }

  stop(): void {
    void this.#rereads.stop();
    void this.#sweeps.stop();
  }

  /** Until a job is read it may count as not stuck, or as held by nobody, which a script that asks at once should not see. */
  async awaitFirstReads(): Promise<void> {
    const { jobs, cache, clock } = this.needs;
    const unread =
      jobs.entries()?.filter(({ verdict, learned }) => verdict.wantsReads && !learned.copies && !learned.holders) ?? [];
    if (unread.length === 0 || !cache.live) return;
    const reads = unread.map((entry) => this.#watchOver(entry));
    await Promise.race([Promise.all(reads), sleep(clock, WAIT_FOR_FIRST_READS)]);
  }

  /** Those who wait for the same lists share the work on them too, which would otherwise run for each in one go. */
  detailOf(entry: BoardJob): Promise<JobDetail> {
    const detail =
      this.#underWay.get(entry.facts) ?? this.#detailOf(entry).finally(() => this.#underWay.delete(entry.facts));
    this.#underWay.set(entry.facts, detail);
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
    // What a list that failed would have shown is not thereby gone.
    if (waitsForNnf(workflow) && kindsToRead(workflow).every((kind) => read[kind] ?? NAME_NO_NODE.includes(kind)))
      jobs.learn(workflow, { holders: diagnose(this.needs, facts, read).holders });
    return { read, unread: present(lists.map(({ fault }) => fault)) };
  }

  #watchOver(entry: BoardJob): Promise<unknown> {
    const { facts } = entry;
    const read =
      this.#watching.get(facts.workflow) ??
      this.#read(this.#unasked, facts, kindsToWatchOver(entry)).finally(() => this.#watching.delete(facts.workflow));
    this.#watching.set(facts.workflow, read);
    return read;
  }

  async #reread(key: string): Promise<number> {
    const { jobs, cache, stuckAfter } = this.needs;
    const entry = jobs.entry(key);
    if (!entry?.verdict.wantsReads) return Infinity;
    if (!cache.live) return COPIES_AT_MOST_EVERY;
    await this.#watchOver(entry);
    const spread = waitsForCopies(entry.facts.workflow) ? 0 : jobs.siteInsight.stuck.size * EACH_STUCK_JOB_ADDS;
    return Math.max(COPIES_AT_MOST_EVERY, spread, Math.min(stuckAfter / 2, COPIES_AT_LEAST_EVERY));
  }

  async #sweep(): Promise<number> {
    const { jobs, cache } = this.needs;
    const { tables } = cache.index;
    if (!cache.live || !canTellOwners(cache.index)) {
      if (cache.live) jobs.setOrphans(null);
      return SWEEP_WITH_ORPHANS_EVERY;
    }
    // A job that ends during the list takes its storage with it.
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
