// Every job, whether it is stuck, and what that means for each rabbit. It follows the cache, and reads nothing itself.
import { EventEmitter } from "node:events";
import { dequal } from "dequal";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Chance, Clock } from "@/lib/common/clock";
import { groupBy, present, unique } from "@/lib/common/collections";
import type { Log } from "@/lib/common/log";
import { WorkQueue } from "@/lib/common/work-queue";
import { fluxJobOf, type FluxView } from "@/lib/model/flux/flux-view";
import { endsAtOf } from "@/lib/model/flux/job-ends";
import { isDegraded, type WorkflowObject } from "@/lib/model/objects/job-objects";
import { JOB_KINDS, type JobInsight, type Leftover, type SiteInsight } from "@/lib/model/jobs/jobs";
import type { Kind } from "@/lib/model/objects/objects";
import { troubleFrom } from "@/lib/model/problems/dependents";
import { CONTROLLER_DOWN } from "@/lib/model/problems/remedies";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import { troublesAmong, troublesBehind } from "./stuck/dependencies";
import { FluxReports } from "./flux/flux-reports";
import { factsOf, type JobFacts, sourcesOf } from "./job-facts";
import { type JobView, problemOf, toJobView } from "./job-view";
import { canTellOwners, leftoverServers } from "./leftovers";
import { holdersOf, isPlaced, judge, type Learned, managerOf, rabbitsToBlame, type StuckVerdict } from "./stuck/stuck";
import { UserNames } from "./flux/user-names";

export type BoardJob = {
  facts: JobFacts;
  sources: unknown[];
  learned: Learned;
  verdict: StuckVerdict;
  view: JobView;
  /** On the monotonic clock. */ firstSeenAt: number;
};

/** Both are in milliseconds. */
export type JobPolicy = { stuckAfter: number; longestJob: number };

type Needs = {
  cache: ClusterCache;
  problems: Pick<ProblemStore, "ofRabbit" | "rabbits" | "on">;
  database: Database;
  clock: Clock;
  chance: Chance;
  settings: JobPolicy;
  log: Log;
};

type Events = {
  /** Rabbits whose rows may look different. */
  touched: [names: string[]];
  /** The list of jobs or of file systems may look different. */
  changed: [];
  job: [entry: BoardJob, before: BoardJob | undefined];
};

const FOLLOWED: Kind[] = [...JOB_KINDS, "deployments", "nnfsystemstorages"];
const AT_MOST_EVERY = 250;
/** Jobs fall due by the time of day, which can step. */
const LOOK_AT_LEAST_EVERY = 30_000;

const isSameStay = (a: WorkflowObject, b: WorkflowObject) =>
  a.state === b.state && a.since === b.since && a.ready === b.ready && a.deletedAt === b.deletedAt;

export class JobBoard extends EventEmitter<Events> {
  readonly flux: FluxReports;
  /** The rabbits that are off, drained or gone, in the words that their jobs are told. */
  readonly #away = new Map<string, string | null>();
  readonly #entries = new Map<string, BoardJob>();
  readonly #queue: WorkQueue;
  #byRabbit = new Map<string, Pick<JobInsight, "heldUp" | "leftovers">>();
  #stuckNames = new Set<string>();
  #unreadIds = new Set<string>();
  #leftovers: Leftover[] = [];
  #orphans: Leftover[] = [];
  #orphansRead: JobInsight["leftoversRead"] = "not yet";
  readonly #userNames: UserNames;
  #outOfDate = true;
  #dueAt = Infinity;
  /** It stands still while the view is stale, or every job would seem to stall with it. */
  #now = 0;

  constructor(private readonly needs: Needs) {
    super();
    const look = () => {
      this.#update();
      if (this.#dueAt === Infinity || !needs.cache.live) return Infinity;
      return Math.min(this.#dueAt - needs.clock.now(), LOOK_AT_LEAST_EVERY);
    };
    const onError = (error: unknown) => needs.log.error({ err: error }, "jobs cannot be judged");
    this.#queue = new WorkQueue(look, { ...needs, onError, restFor: AT_MOST_EVERY });
    this.#userNames = new UserNames(needs.database, onError);
    needs.cache.on("changed", (kind) => FOLLOWED.includes(kind) && this.#invalidate());
    needs.cache.on("touched", (names) => needs.cache.ready && this.#seeWhoIsAway(names));
    needs.problems.on("changed", ({ rabbit }) => rabbit && this.#invalidate());
    const isOfFleet = (node: string) => needs.cache.index.rabbitOf(node) !== undefined;
    this.flux = new FluxReports(needs.clock, isOfFleet).on("report", (before) => this.#seeReport(before));
    needs.cache.on("status", () => this.#invalidate());
  }

  stop(): void {
    void this.#queue.stop();
  }

  /** Null when Workflows cannot be read. */
  entries(): BoardJob[] | null {
    this.#update();
    return this.needs.cache.index.readable.has("workflows") ? [...this.#entries.values()] : null;
  }

  entry(key: string): BoardJob | undefined {
    this.#update();
    return this.#entries.get(key);
  }

  leftovers(): Leftover[] {
    this.#update();
    return this.#leftovers;
  }

  userName(user: number | null | undefined): string | null {
    return this.#userNames.of(user);
  }

  usersCalled(name: string): number[] {
    return this.#userNames.numbersOf(name);
  }

  get siteInsight(): SiteInsight {
    const { givenUp } = this.needs.cache.index;
    return { stuck: this.#stuckNames, userNames: this.#userNames, flux: this.flux.view, givenUp };
  }

  /** Cheap, as each row asks. It may lag the cache by a moment, and "touched" then follows. */
  insightOn(rabbit: string): JobInsight {
    const orphanBytes = this.#orphans.reduce((sum, one) => sum + (one.rabbit === rabbit ? (one.bytes ?? 0) : 0), 0);
    const { heldUp = [], leftovers = [] } = this.#byRabbit.get(rabbit) ?? {};
    return {
      heldUp,
      leftovers,
      unread: this.#unreadIds,
      leftoversRead: this.#orphansRead === "all" && !canTellOwners(this.needs.cache.index) ? "some" : this.#orphansRead,
      orphanBytes,
      ...this.siteInsight,
    };
  }

  setUserNames(names: ReadonlyMap<number, string>): void {
    this.#userNames.fromFile = names;
    this.#invalidate();
    this.emit("touched", this.needs.cache.index.names());
  }

  /** What a read has shown of `workflow`, which may have moved on meanwhile. */
  learn(workflow: WorkflowObject, news: Learned): void {
    const entry = this.#entries.get(workflow.key);
    if (!entry || !isSameStay(entry.facts.workflow, workflow)) return;
    entry.learned = { ...entry.learned, ...news };
    this.#invalidate();
  }

  /** Leftover storage that only a read of the rabbits' own objects shows. Null for a read that failed. */
  setOrphans(orphans: Leftover[] | null): void {
    const read = orphans ? "all" : "some";
    if (read === this.#orphansRead && (!orphans || dequal(orphans, this.#orphans))) return;
    const rabbits = [...this.#orphans, ...(orphans ?? [])].map(({ rabbit }) => rabbit);
    const affected = read === this.#orphansRead ? [] : this.needs.problems.rabbits();
    [this.#orphans, this.#orphansRead] = [orphans ?? this.#orphans, read];
    this.#invalidate();
    // Before anyone hears that the read is in, or storage that is still there would seem to be gone.
    this.#update();
    if (rabbits.length + affected.length > 0) this.emit("touched", [...rabbits, ...affected]);
  }

  #seeWhoIsAway(names: string[]): void {
    for (const name of names) {
      const rabbit = this.needs.cache.rabbit(name);
      const words = rabbit && troubleFrom(rabbit, []);
      if (words === (this.#away.get(name) ?? null)) continue;
      this.#away.set(name, words);
      this.#invalidate();
    }
  }

  /** A report that changes nothing must send nothing to the pages. */
  #seeReport(before: FluxView | null): void {
    const { view } = this.flux;
    const changed = [...this.#entries.values()].filter(
      (entry) =>
        this.#isInFlux(entry.facts, entry.firstSeenAt) !== entry.learned.inFlux ||
        !dequal(fluxJobOf(view, entry.view), fluxJobOf(before, entry.view)),
    );
    const isAllNew =
      view?.computes !== before?.computes ||
      view?.marksComputes !== before?.marksComputes ||
      view?.toleratedDelay !== before?.toleratedDelay ||
      view?.partial !== before?.partial;
    if (changed.length === 0 && !isAllNew) return;
    this.#invalidate();
    this.emit(
      "touched",
      isAllNew ? this.needs.cache.index.names() : unique(changed.flatMap(({ facts }) => facts.rabbits)),
    );
  }

  /** A job is in Flux before its Workflow is made, so only a Workflow that is older than the report can be missing from it. */
  #isInFlux({ workflow, hosts }: JobFacts, firstSeenAt: number): boolean | undefined {
    const { view, readAt } = this.flux;
    if (!view || managerOf(workflow) !== "Flux") return undefined;
    if (fluxJobOf(view, { workflow: workflow.name, jobId: workflow.jobId })) return true;
    // A Flux that has none of the job's computes cannot have run it.
    const isAnothers = hosts.length > 0 && !hosts.some((name) => view.computes.has(name));
    return view.partial || firstSeenAt > readAt || isAnothers ? undefined : false;
  }

  #warningFor({ workflow, rabbits }: JobFacts): string | null {
    const { cache } = this.needs;
    if (workflow.state === "Teardown" && workflow.ready) return null;
    const used = cache.index.tables.persistentstorageinstances.tagged(workflow.key);
    const degraded = used.map((one) => isDegraded(one) && `${one.name} has a degraded RAID.`);
    const troubles = troublesAmong(this.needs, rabbits, workflow.name);
    return present([cache.index.downController && CONTROLLER_DOWN, ...troubles, ...degraded]).join(" ") || null;
  }

  #invalidate(): void {
    this.#outOfDate = true;
    this.#queue.wake("look");
  }

  #update(): void {
    const { cache, clock } = this.needs;
    if (!cache.ready) return;
    if (cache.live || this.#now === 0) this.#now = clock.now();
    if (!this.#outOfDate && this.#now < this.#dueAt) return;
    this.#outOfDate = false;

    const before = new Map(this.#entries);
    const workflows = cache.index.readable.has("workflows") ? cache.index.tables.workflows.all() : [];
    this.#entries.clear();
    for (const workflow of workflows) this.#entries.set(workflow.key, this.#judge(workflow, before.get(workflow.key)));
    const entries = [...this.#entries.values()];
    this.#dueAt = entries.reduce((first, { verdict }) => Math.min(first, verdict.dueAt), Infinity);

    this.#leftovers = [...leftoverServers(cache.index), ...this.#orphans];
    const touched = this.#indexByRabbit(entries);

    for (const [key, entry] of this.#entries) {
      const { view, verdict } = before.get(key) ?? {};
      const { rabbits } = entry.facts;
      if (entry.view.stuck !== (view?.stuck ?? false)) touched.push(...rabbits);
      // A problem that was out of sight for the lack of a read may be seen now.
      if (verdict?.isUnread && !entry.verdict.isUnread)
        touched.push(...rabbits.filter((name) => this.needs.problems.ofRabbit(name).length > 0));
    }
    if (touched.length > 0) this.emit("touched", unique(touched));
    for (const entry of entries) this.emit("job", entry, before.get(entry.facts.workflow.key));
    this.emit("changed");
  }

  #judge(workflow: WorkflowObject, before: BoardJob | undefined): BoardJob {
    const { cache, settings, clock } = this.needs;
    const sources = sourcesOf(cache.index, workflow);
    const same = before?.sources.length === sources.length && sources.every((one, at) => one === before.sources[at]);
    const facts = same ? before.facts : factsOf(cache.index, workflow);
    const learned: Learned = before && isSameStay(before.facts.workflow, workflow) ? { ...before.learned } : {};
    if (before && !same) {
      const asked = workflow.askedFor !== undefined && workflow.askedFor !== before.facts.workflow.askedFor;
      if (asked || (workflow.state === "Proposal" && isPlaced(facts) && !isPlaced(before.facts)))
        learned.nudgedAt = this.#now;
    }
    const firstSeenAt = before?.firstSeenAt ?? clock.elapsed();
    learned.inFlux = this.#isInFlux(facts, firstSeenAt);
    learned.lacksController = cache.index.downController !== null;
    // What held it while the controller was down may only have been waiting for that.
    if (learned.lacksController) delete learned.holders;
    else if (before?.learned.lacksController) learned.controllerBackAt = this.#now;
    const verdict = judge(facts, learned, this.#now, settings);
    const id = { workflow: workflow.name, jobId: workflow.jobId };
    const inFlux = fluxJobOf(this.flux.view, id);
    this.#userNames.learn(
      workflow.user,
      inFlux && (inFlux.userName ?? this.flux.view?.users.get(workflow.user ?? NaN)),
    );
    const { stuck } = verdict;
    const view = toJobView(facts, stuck, {
      userName: this.#userNames.of(workflow.user, inFlux?.userName),
      name: inFlux?.name ?? null,
      endsAt: endsAtOf(this.flux.view, { ...workflow, ...id }),
      problem:
        stuck && problemOf(facts, learned, stuck, troublesBehind(this.needs, holdersOf(facts, learned), workflow.name)),
      warning: this.#warningFor(facts),
    });
    return { facts, sources, learned, verdict, view, firstSeenAt };
  }

  /** Returns the rabbits whose notes have changed. */
  #indexByRabbit(entries: BoardJob[]): string[] {
    const stuck = entries.filter(({ view }) => view.stuck);
    const blames = stuck.flatMap(({ facts, learned, view: { jobId } }) =>
      rabbitsToBlame(facts, learned).map((rabbit) => ({ rabbit, jobId })),
    );
    const [blamed, littered] = [
      groupBy(blames, ({ rabbit }) => rabbit),
      groupBy(this.#leftovers, ({ rabbit }) => rabbit),
    ];
    const before = this.#byRabbit;
    this.#byRabbit = new Map(
      unique([...blamed.keys(), ...littered.keys()]).map((rabbit) => [
        rabbit,
        { heldUp: unique(blamed.get(rabbit)?.map(({ jobId }) => jobId) ?? []), leftovers: littered.get(rabbit) ?? [] },
      ]),
    );
    this.#stuckNames = new Set(stuck.map(({ view }) => view.workflow));
    this.#unreadIds = new Set(entries.flatMap(({ view, verdict }) => (verdict.isUnread ? view.jobId : [])));
    return unique([...before.keys(), ...this.#byRabbit.keys()]).filter(
      (rabbit) => !dequal(before.get(rabbit), this.#byRabbit.get(rabbit)),
    );
  }
}
