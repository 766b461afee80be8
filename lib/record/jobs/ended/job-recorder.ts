// Records each job's states, errors and problems (its `JobStory`) while its Workflow exists. When the Workflow is gone,
// the job is stored as ended, and after `--keep-jobs` it is deleted.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Chance, Clock } from "@/lib/common/clock";
import { WorkQueue } from "@/lib/common/work-queue";
import {
  type JobStory,
  newStory,
  withHoldings,
  withLeftover,
  withProblem,
  withState,
} from "@/lib/model/jobs/job-story";
import type { Problem } from "@/lib/model/problems/problem";
import type { Database } from "@/lib/store/database";
import { dropEndedJobs } from "@/lib/store/ended-job-rows";
import type { JobStore } from "@/lib/store/job-store";
import type { ProblemStore } from "@/lib/store/problem-store";
import { StoredMap } from "@/lib/store/stored-map";
import type { BoardJob, JobBoard } from "@/lib/record/jobs/job-board";
import { factsOf, type JobFacts } from "@/lib/record/jobs/job-facts";

type Needs = {
  cache: ClusterCache;
  jobs: JobBoard;
  jobStore: JobStore;
  problems: Pick<ProblemStore, "all" | "on">;
  database: Database;
  clock: Clock;
  chance: Chance;
  keepJobs: number;
  onError(error: unknown): void;
};

const SAVE_AT_MOST_EVERY = 1000;
const TIDY_EVERY = 60_000;
/** How many old jobs are deleted in one go: few enough that no request is held up. */
const DROP_AT_ONCE = 200;

export class JobRecorder {
  /** By the Workflow's key: the facts that were last recorded. */
  readonly #lastFacts = new Map<string, JobFacts>();
  readonly #saves: WorkQueue;
  readonly #tidies: WorkQueue;
  /** Under "until": the last time at which Warren is known to have been watching. It outlasts a kill. */
  readonly #watched: StoredMap<"jobs watched">;
  /** Since when Warren may have missed changes to Workflows. Null while it sees each as it happens. */
  #blindSince: number | null;
  #hasScanned = false;
  #isScanDue = false;

  constructor(private readonly needs: Needs) {
    const { cache, jobs, problems, database } = needs;
    this.#watched = new StoredMap(database, "jobs watched");
    this.#blindSince = this.#watched.get("until") ?? 0;
    this.#saves = new WorkQueue(() => this.#save(), { ...needs, restFor: SAVE_AT_MOST_EVERY });
    this.#tidies = new WorkQueue(() => this.#tidy(), needs);
    this.#tidies.wake("tidy", TIDY_EVERY);
    // Follow the cache directly. The job board updates only a few times a second, and would miss a brief state.
    cache.on("changed", (kind) => {
      if (kind === "workflows") this.#scanSoon();
    });
    cache.on("status", () => this.#scanSoon());
    jobs.on("job", (entry) => this.#seeEntry(entry));
    problems.on("changed", (problem) => this.#seeProblem(problem));
  }

  stop(): void {
    void this.#saves.stop();
    void this.#tidies.stop();
    try {
      this.needs.jobStore.save();
      this.#recordWatched();
    } catch (error) {
      this.needs.onError(error);
    }
  }

  /** Scans in a microtask, so that a list which changes thousands of Workflows in one go causes only one scan. */
  #scanSoon(): void {
    if (this.#isScanDue) return;
    this.#isScanDue = true;
    void Promise.resolve()
      .then(() => this.#scan())
      .catch((error: unknown) => this.needs.onError(error));
  }

  /**
   * Records what has changed in the cached Workflows. The cache drops one only when the API server says that it is
   * gone, so a missing Workflow has ended even if the view is stale.
   */
  #scan(): void {
    const { cache, jobStore, problems, clock } = this.needs;
    this.#isScanDue = false;
    if (!cache.ready || this.#saves.stopped) return;
    const { readable, tables } = cache.index;
    const isWatching = cache.live && readable.has("workflows");
    if (!isWatching) this.#blindSince ??= Date.parse(cache.status().trouble?.since ?? "") || clock.now();
    if (!readable.has("workflows")) return;

    for (const key of jobStore.live.keys()) if (!tables.workflows.get(key)) this.#end(key);
    for (const workflow of tables.workflows.all())
      if (this.#lastFacts.get(workflow.key)?.workflow !== workflow) this.#seeFacts(factsOf(cache.index, workflow));
    if (!this.#hasScanned) for (const problem of problems.all()) this.#seeProblem(problem);
    this.#hasScanned = true;
    if (isWatching) this.#blindSince = null;
  }

  #seeFacts(facts: JobFacts): void {
    const { cache, jobStore, clock } = this.needs;
    const { workflow, rabbits, hosts, bytes, fileSystems } = facts;
    const { key, uid = null } = workflow;
    // A new Workflow with the name of an earlier one means that the earlier one has ended.
    if (jobStore.live.get(key)?.uid !== uid) this.#end(key);
    const known = jobStore.live.get(key);
    const { readable } = cache.index;
    const story = withHoldings(known ?? newStory(workflow), {
      rabbits,
      fileSystems,
      hosts: readable.has("computes") ? hosts : null,
      bytes: readable.has("servers") ? bytes : null,
    });
    const mayHaveMissed = !known || this.#blindSince !== null || cache.status().polled.includes("workflows");
    this.#lastFacts.set(key, facts);
    this.#put(key, withState(story, workflow, clock.now(), mayHaveMissed));
  }

  #seeEntry({ facts, view }: BoardJob): void {
    const { key } = facts.workflow;
    if (this.#lastFacts.get(key) !== facts) this.#seeFacts(facts);
    const story = this.needs.jobStore.live.get(key);
    if (!story) return;
    // Flux forgets a job before its Workflow goes, so keep the names that it once gave.
    const name = view.name ?? story.name;
    const userName = view.userName ?? story.userName;
    if (name !== story.name || userName !== story.userName) this.#put(key, { ...story, name, userName });
  }

  #seeProblem(problem: Problem): void {
    const { jobStore, clock } = this.needs;
    for (const [key, story] of jobStore.live) this.#put(key, withProblem(story, problem, clock.now()));
    if (problem.code !== "leftover-storage") return;
    for (const workflow of problem.parts) jobStore.amendEnded(workflow, (job) => withLeftover(job, problem));
    this.#saves.wake("save");
  }

  #put(key: string, story: JobStory): void {
    if (this.needs.jobStore.put(key, story)) this.#saves.wake("save");
  }

  #end(key: string): void {
    const { jobStore, clock } = this.needs;
    const story = jobStore.live.get(key);
    if (!story) return;
    const lastStay = story.stays.at(-1);
    const endedAt = clock.now();
    const lastKnown = Math.max(this.#blindSince ?? 0, lastStay?.readyAt ?? lastStay?.since ?? 0);
    jobStore.end(key, { endedAt, endedAfter: this.#blindSince === null ? null : Math.min(lastKnown, endedAt) });
    this.#lastFacts.delete(key);
    this.#saves.wake("save");
  }

  #save(): number {
    this.needs.jobStore.save();
    return Infinity;
  }

  #recordWatched(): void {
    const { database, jobStore, clock } = this.needs;
    if (this.#blindSince === null && jobStore.live.size > 0)
      database.transaction(() => this.#watched.set("until", clock.now()), "lazy");
  }

  #tidy(): number {
    const { database, clock, keepJobs } = this.needs;
    const dropped = dropEndedJobs(database, clock.now() - keepJobs, DROP_AT_ONCE);
    this.#recordWatched();
    return dropped === DROP_AT_ONCE ? SAVE_AT_MOST_EVERY : TIDY_EVERY;
  }
}
