// Every current job, whether it is stuck, and what that means for each rabbit. The board works from the cache alone.
// `JobInspector` makes the further reads from the API server, and passes them in through `learn` and `setOrphans`.
import { EventEmitter } from "node:events";
import { dequal } from "dequal";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Chance, Clock } from "@/lib/common/clock";
import { unique } from "@/lib/common/collections";
import type { Log } from "@/lib/common/log";
import { WorkQueue } from "@/lib/common/work-queue";
import { fluxJobOf, type FluxView } from "@/lib/model/flux/flux-view";
import { endsAtOf } from "@/lib/model/flux/job-ends";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { JOB_KINDS, type JobInsight, type Leftover, type SiteInsight } from "@/lib/model/jobs/jobs";
import type { Kind } from "@/lib/model/objects/objects";
import { troubleFrom } from "@/lib/model/problems/dependents";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import { FluxReports } from "./flux/flux-reports";
import { isInFlux } from "./flux/is-in-flux";
import { UserNames } from "./flux/user-names";
import { factsOf, type JobFacts, sourcesOf } from "./job-facts";
import { type JobView, problemOf, toJobView } from "./job-view";
import { canTellOwners, leftoverServers } from "./leftovers";
import { insightsByRabbit, type RabbitInsights, rabbitsThatDiffer } from "./rabbit-insights";
import { troublesBehind, warningFor } from "./stuck/dependencies";
import { isAtSamePoint, updateLearned } from "./stuck/learned";
import { holdersOf, judge, type Learned, type StuckVerdict } from "./stuck/stuck";

export type BoardJob = {
  facts: JobFacts;
  /** The cached objects that `facts` was made from. */
  sources: unknown[];
  learned: Learned;
  verdict: StuckVerdict;
  view: JobView;
  /** When Warren first saw the Workflow, on the monotonic clock. */
  firstSeenAt: number;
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
  /** Emitted for every job at each update, whether or not it has changed. */
  job: [entry: BoardJob, before: BoardJob | undefined];
};

const FOLLOWED: Kind[] = [...JOB_KINDS, "deployments", "nnfsystemstorages"];
const UPDATE_AT_MOST_EVERY = 250;
/** A job becomes stuck at a wall-clock time, and that clock can jump, so no timer is trusted for longer than this. */
const UPDATE_AT_LEAST_EVERY = 30_000;

export class JobBoard extends EventEmitter<Events> {
  readonly flux: FluxReports;
  /** By rabbit: "is offline", "is drained" or "is missing", as last seen. A change alters its jobs' warnings. */
  readonly #away = new Map<string, string | null>();
  readonly #entries = new Map<string, BoardJob>();
  readonly #queue: WorkQueue;
  #byRabbit: RabbitInsights = new Map();
  #stuckNames = new Set<string>();
  #unreadIds = new Set<string>();
  #leftovers: Leftover[] = [];
  #orphans: Leftover[] = [];
  #orphansRead: JobInsight["leftoversRead"] = "not yet";
  readonly #userNames: UserNames;
  #outOfDate = true;
  /** The earliest time at which a verdict may change with no change in the cluster. */
  #dueAt = Infinity;
  /** The time by which jobs are judged. It stops while the view is stale, or every job would seem to have stalled. */
  #now = 0;

  constructor(private readonly needs: Needs) {
    super();
    const update = () => {
      this.#update();
      if (this.#dueAt === Infinity || !needs.cache.live) return Infinity;
      return Math.min(this.#dueAt - needs.clock.now(), UPDATE_AT_LEAST_EVERY);
    };
    const onError = (error: unknown) => needs.log.error({ err: error }, "jobs cannot be judged");
    this.#queue = new WorkQueue(update, { ...needs, onError, restFor: UPDATE_AT_MOST_EVERY });
    this.#userNames = new UserNames(needs.database, onError);
    needs.cache.on("changed", (kind) => {
      if (FOLLOWED.includes(kind)) this.#invalidate();
    });
    needs.cache.on("touched", (names) => {
      if (needs.cache.ready) this.#seeWhoIsAway(names);
    });
    needs.problems.on("changed", ({ rabbit }) => {
      if (rabbit) this.#invalidate();
    });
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

  /** Each rabbit's row calls this, so it does not update the board. If it lags, a "touched" event follows. */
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

  /** Takes what a read has shown about `workflow`. It is dropped if the Workflow has moved on during the read. */
  learn(workflow: WorkflowObject, news: Learned): void {
    const entry = this.#entries.get(workflow.key);
    if (!entry || !isAtSamePoint(entry.facts.workflow, workflow)) return;
    entry.learned = { ...entry.learned, ...news };
    this.#invalidate();
  }

  /**
   * Takes the orphans: leftover storage that has no Servers, so that only a list of the rabbits' own objects shows it.
   * Null says that this list failed, and keeps the orphans that were known.
   */
  setOrphans(orphans: Leftover[] | null): void {
    const read = orphans ? "all" : "some";
    if (read === this.#orphansRead && (!orphans || dequal(orphans, this.#orphans))) return;
    const rabbits = [...this.#orphans, ...(orphans ?? [])].map(({ rabbit }) => rabbit);
    const affected = read === this.#orphansRead ? [] : this.needs.problems.rabbits();
    this.#orphans = orphans ?? this.#orphans;
    this.#orphansRead = read;
    this.#invalidate();
    // Update at once. A listener that saw the read as done, but not yet its orphans, would take them to be gone.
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

  /** Updates only what a report of Flux changes: one that changes nothing must send nothing to the pages. */
  #seeReport(before: FluxView | null): void {
    const { view } = this.flux;
    const changed = [...this.#entries.values()].filter(
      (entry) =>
        isInFlux(this.flux, entry.facts, entry.firstSeenAt) !== entry.learned.inFlux ||
        !dequal(fluxJobOf(view, entry.view), fluxJobOf(before, entry.view)),
    );
    const affectsEveryRabbit =
      view?.computes !== before?.computes ||
      view?.marksComputes !== before?.marksComputes ||
      view?.toleratedDelay !== before?.toleratedDelay ||
      view?.partial !== before?.partial;
    if (changed.length === 0 && !affectsEveryRabbit) return;
    this.#invalidate();
    this.emit(
      "touched",
      affectsEveryRabbit ? this.needs.cache.index.names() : unique(changed.flatMap(({ facts }) => facts.rabbits)),
    );
  }

  #invalidate(): void {
    this.#outOfDate = true;
    this.#queue.wake("update");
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
    const touched = [...this.#reindex(entries), ...entries.flatMap((entry) => this.#rabbitsTouchedBy(entry, before))];
    if (touched.length > 0) this.emit("touched", unique(touched));
    for (const entry of entries) this.emit("job", entry, before.get(entry.facts.workflow.key));
    this.emit("changed");
  }

  #judge(workflow: WorkflowObject, before: BoardJob | undefined): BoardJob {
    const { cache, settings, clock } = this.needs;
    const now = this.#now;
    const sources = sourcesOf(cache.index, workflow);
    const isUnchanged =
      before?.sources.length === sources.length && sources.every((one, at) => one === before.sources[at]);
    const facts = isUnchanged ? before.facts : factsOf(cache.index, workflow);
    const firstSeenAt = before?.firstSeenAt ?? clock.elapsed();
    const inFlux = isInFlux(this.flux, facts, firstSeenAt);
    const learned = updateLearned(before, facts, { now, inFlux, lacksController: cache.index.downController !== null });
    const verdict = judge(facts, learned, now, settings);
    return { facts, sources, learned, verdict, view: this.#viewOf(facts, learned, verdict), firstSeenAt };
  }

  /** This also remembers the user's name, if Flux gives one. */
  #viewOf(facts: JobFacts, learned: Learned, { stuck }: StuckVerdict): JobView {
    const { workflow } = facts;
    const report = this.flux.view;
    const id = { workflow: workflow.name, jobId: workflow.jobId };
    const fluxJob = fluxJobOf(report, id);
    if (fluxJob) this.#userNames.learn(workflow.user, fluxJob.userName ?? report?.users.get(workflow.user ?? NaN));
    const troubles = stuck ? troublesBehind(this.needs, holdersOf(facts, learned), workflow.name) : [];
    return toJobView(facts, stuck, {
      userName: this.#userNames.of(workflow.user, fluxJob?.userName),
      name: fluxJob?.name ?? null,
      endsAt: endsAtOf(report, { ...workflow, ...id }),
      problem: stuck ? problemOf(facts, learned, stuck, troubles) : null,
      warning: warningFor(this.needs, facts),
    });
  }

  /** Rebuilds what `insightOn` and `siteInsight` give. Returns the rabbits whose held-up jobs or leftovers changed. */
  #reindex(entries: BoardJob[]): string[] {
    const stuck = entries.filter(({ view }) => view.stuck);
    const before = this.#byRabbit;
    this.#byRabbit = insightsByRabbit(stuck, this.#leftovers);
    this.#stuckNames = new Set(stuck.map(({ view }) => view.workflow));
    this.#unreadIds = new Set(entries.flatMap(({ view, verdict }) => (verdict.isUnread ? view.jobId : [])));
    return rabbitsThatDiffer(before, this.#byRabbit);
  }

  #rabbitsTouchedBy({ facts, view, verdict }: BoardJob, before: Map<string, BoardJob>): string[] {
    const was = before.get(facts.workflow.key);
    if (view.stuck !== (was?.view.stuck ?? false)) return facts.rabbits;
    // A check that could not tell without the job's objects may have its answer now.
    const isNewlyRead = was?.verdict.isUnread && !verdict.isUnread;
    return isNewlyRead ? facts.rabbits.filter((name) => this.needs.problems.ofRabbit(name).length > 0) : [];
  }
}
