// Reads what the watches leave out: a job's cause when someone asks, and unasked only what "stuck" and "left over" need.
import type { ClusterCache } from "@/lib/cluster/cache";
import { type JobPartReader, type PartKind, WORKFLOW_LABEL } from "@/lib/cluster/job-parts";
import { DWS } from "@/lib/cluster/raw";
import { type Chance, type Clock, sleep } from "@/lib/common/clock";
import { present, unique } from "@/lib/common/collections";
import { WorkQueue } from "@/lib/common/work-queue";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { nameIn } from "@/lib/model/objects/objects";
import { problemsFor } from "@/lib/model/problems/dependents";
import type { ProblemStore } from "@/lib/store/problem-store";
import { type Cause, causesOf, type Holdup, holdupsOf, sentenceOf } from "./causes";
import { summarize, waitsForCopies } from "./copies";
import { type Absent, findingsOf, kindsToRead, type Read } from "./holdups";
import { type Advice, adviceFor, forFaults } from "./job-advice";
import type { Entry, JobBoard } from "./job-board";
import { isEnding, type JobFacts, rabbitsWithStorage } from "./job-facts";
import type { JobView } from "./job-view";
import { canTellOwners, hasOwner } from "./leftovers";
import { selectorOf, SharedReads } from "./shared-reads";
import { waitsForNnf } from "./stuck";

export type JobDetail = JobView & {
  /** Null when nothing was found and something could not be read. */
  waitsOn: Holdup[] | null;
  causes: Cause[];
  /** All the causes in one sentence. */
  cause: string | null;
  advice: Advice[];
  /** Why each kind that could not be read was not. */
  unread: string[];
  directives: string[];
  fileSystems: string[];
};

type Given = {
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
const WAIT_FOR_FIRST_READS = 1000;
const SWEEP_EVERY = 600_000;
const SWEEP_WITH_ORPHANS_EVERY = 60_000;

const kindsToWatchOver = (workflow: WorkflowObject): PartKind[] =>
  isEnding(workflow) ? kindsToRead(workflow) : ["nnfdatamovements"];

function absentIn({ readable, tables }: ObjectIndex): Absent {
  const disabled = readable.has("systemstatuses") ? tables.systemstatuses.get("default/default")?.disabled : undefined;
  const isUnlinked = (node: string) =>
    tables.storages
      .tagged(node)
      .some(({ computes }) =>
        computes.some(({ name, status }) => name === node && ["Offline", "Fenced"].includes(status)),
      );
  return { isUnlinked, isGivenUp: (node) => isUnlinked(node) || disabled?.has(node) === true };
}

export class JobInspector {
  /** Why leftover storage may be missing from the list. */
  sweepFault: string | null = null;
  readonly #reads: SharedReads;
  readonly #underWay = new Map<JobFacts, Promise<JobDetail>>();
  readonly #rereads: WorkQueue;
  readonly #sweeps: WorkQueue;

  constructor(private readonly given: Given) {
    this.#reads = new SharedReads(given.reader, given.clock);
    this.#rereads = new WorkQueue((key) => this.#reread(key), given);
    this.#sweeps = new WorkQueue(() => this.#sweep(), given);
    given.jobs.on("job", ({ facts, verdict, learned }, before) => {
      const isNew =
        !before?.verdict.wantsReads ||
        (!learned.copies && !learned.holders && before.facts.workflow !== facts.workflow);
      if (verdict.wantsReads && isNew) this.#rereads.wake(facts.workflow.key);
    });
    given.jobs.once("changed", () => this.#sweeps.wake("sweep"));
  }

  stop(): void {
    void this.#rereads.stop();
    void this.#sweeps.stop();
  }

  /** A job counts as not stuck until its copies are read, which a script that asks just after a start should not see. */
  async awaitFirstReads(): Promise<void> {
    const { jobs, cache, clock } = this.given;
    const unread =
      jobs.entries()?.filter(({ verdict, learned }) => verdict.wantsReads && !learned.copies && !learned.holders) ?? [];
    if (unread.length === 0 || !cache.live) return;
    const reads = unread.map(({ facts }) => this.#read(facts, kindsToWatchOver(facts.workflow)));
    await Promise.race([Promise.all(reads), sleep(clock, WAIT_FOR_FIRST_READS)]);
  }

  /** Those who wait for the same lists share the work on them too, which would otherwise run for each in one go. */
  detailOf(entry: Entry): Promise<JobDetail> {
    const detail =
      this.#underWay.get(entry.facts) ?? this.#detailOf(entry).finally(() => this.#underWay.delete(entry.facts));
    this.#underWay.set(entry.facts, detail);
    return detail;
  }

  async #detailOf(asked: Entry): Promise<JobDetail> {
    const { jobs, cache, clock, stuckAfter } = this.given;
    const { facts } = asked;
    const { workflow } = facts;
    const { read, unread } = await this.#read(facts, kindsToRead(workflow));
    if (waitsForNnf(workflow) && !cache.index.readable.has("servers"))
      unread.push(`Warren cannot read servers.${DWS}, which it needs the right to list and watch.`);
    // The read may have changed the verdict.
    const latest = jobs.entry(workflow.key);
    const { view } = latest?.facts.workflow === workflow ? latest : asked;

    const faults = facts.rabbits.flatMap((name) => problemsFor(this.given.problems.ofRabbit(name), workflow.name));
    const unreadKinds = kindsToRead(workflow).filter((kind) => !read[kind]);
    const rabbitNames = new Set([...cache.index.names(), ...facts.rabbits]);
    const kindOf = (node: string) => (rabbitNames.has(node) ? "rabbit" : "compute");
    const findings = findingsOf(facts, read, clock.now() - stuckAfter, absentIn(cache.index));
    return {
      ...view,
      waitsOn: findings.length === 0 && unread.length > 0 ? null : holdupsOf(findings, kindOf),
      causes: causesOf(findings, kindOf),
      cause: findings.length > 0 ? sentenceOf(findings, clock.now() - Date.parse(view.since), kindOf) : null,
      advice: view.stuckKind
        ? adviceFor({
            workflow,
            stuck: view.stuckKind,
            findings,
            faults,
            withStorage: rabbitsWithStorage(facts),
            unread: unreadKinds,
            kindOf,
          })
        : forFaults(faults),
      unread,
      directives: workflow.directives ?? [],
      fileSystems: facts.fileSystems,
    };
  }

  /** A hostlist of the rabbits on which a persistent file system has a RAID that is not whole. Null if unreadable. */
  async degradedRabbits(key: string): Promise<string | null> {
    const { parts } = await this.#reads.list("nnfnodestorages", `${DWS}/owner.name=${nameIn(key)}`);
    const degraded = parts?.filter(({ owner, health = "Healthy" }) => owner === key && health !== "Healthy");
    return degraded ? compressHostlist(degraded.map(({ rabbit }) => rabbit)) : null;
  }

  async #read(facts: JobFacts, kinds: PartKind[]): Promise<{ read: Read; unread: string[] }> {
    const { jobs, cache, clock, stuckAfter } = this.given;
    const { workflow } = facts;
    const version = `${workflow.state} ${workflow.since} ${workflow.error}`;
    const lists = await Promise.all(kinds.map((kind) => this.#reads.list(kind, selectorOf(workflow), version)));
    const read: Read = Object.fromEntries(kinds.map((kind, at) => [kind, lists[at]?.parts]));
    if (waitsForCopies(workflow))
      jobs.learn(workflow, { copies: summarize(read.nnfdatamovements, workflow, clock.now(), stuckAfter) });
    if (isEnding(workflow) && read.clientmounts) {
      const nodes = unique(present(findingsOf(facts, read, 0, absentIn(cache.index)).map(({ node }) => node)));
      const isRabbit = (node: string) => facts.rabbits.includes(node);
      jobs.learn(workflow, {
        holders: { rabbits: nodes.filter(isRabbit), computes: nodes.filter((node) => !isRabbit(node)) },
      });
    }
    return { read, unread: present(lists.map(({ fault }) => fault)) };
  }

  async #reread(key: string): Promise<number> {
    const { jobs, cache, stuckAfter } = this.given;
    const entry = jobs.entry(key);
    if (!entry?.verdict.wantsReads) return Infinity;
    if (!cache.live) return COPIES_AT_MOST_EVERY;
    await this.#read(entry.facts, kindsToWatchOver(entry.facts.workflow));
    return Math.max(COPIES_AT_MOST_EVERY, Math.min(stuckAfter / 2, COPIES_AT_LEAST_EVERY));
  }

  async #sweep(): Promise<number> {
    const { jobs, cache } = this.given;
    const { tables } = cache.index;
    if (!cache.live || !canTellOwners(cache.index)) {
      if (cache.live) jobs.setOrphans(null);
      return SWEEP_WITH_ORPHANS_EVERY;
    }
    // A job that ends during the list takes its storage with it.
    const alive = new Set(tables.workflows.all().map(({ key }) => key));
    const { parts, fault = null } = await this.#reads.list("nnfnodeblockstorages", WORKFLOW_LABEL);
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
