// Keeps what Warren has seen of each job (its `JobStory`): in `live_jobs` while its Workflow exists, and in
// `ended_jobs` afterwards. A change takes effect in memory at once, and reaches the disk with the next `save`. So no
// job is lost if the record cannot be written for a while.
import { dequal } from "dequal";
import type { EndedJob, JobEnd, JobStory } from "@/lib/model/jobs/job-story";
import type { Database } from "./database";
import { amendEndedJob, writeEndedJob } from "./ended-job-rows";

export class JobStore {
  /** By the Workflow's key. */
  readonly #live: Map<string, JobStory>;
  readonly #changed = new Set<string>();
  #ended: EndedJob[] = [];
  #amendments: [workflow: string, change: (job: EndedJob) => EndedJob][] = [];

  constructor(private readonly database: Database) {
    const rows = database.all<{ key: string; story: string }>("SELECT key, story FROM live_jobs");
    this.#live = new Map(rows.map(({ key, story }) => [key, JSON.parse(story) as JobStory]));
  }

  get live(): ReadonlyMap<string, JobStory> {
    return this.#live;
  }

  /** The jobs that have ended and are not yet on disk, oldest first. */
  get unsaved(): readonly EndedJob[] {
    return this.#ended;
  }

  /** Returns whether anything changed. */
  put(key: string, story: JobStory): boolean {
    if (dequal(story, this.#live.get(key))) return false;
    this.#live.set(key, story);
    this.#changed.add(key);
    return true;
  }

  end(key: string, end: JobEnd): void {
    const story = this.#live.get(key);
    if (!story) return;
    this.#live.delete(key);
    this.#changed.add(key);
    this.#ended.push({ ...story, ...end });
  }

  /**
   * Changes the latest ended job with this Workflow at the next `save`. It is for facts that arrive after a job's end.
   */
  amendEnded(workflow: string, change: (job: EndedJob) => EndedJob): void {
    this.#amendments.push([workflow, change]);
  }

  /** One transaction, so that after a crash each job is in one table or the other. */
  save(): void {
    const { database } = this;
    database.transaction(() => {
      for (const job of this.#ended) writeEndedJob(database, job);
      for (const [workflow, change] of this.#amendments) amendEndedJob(database, workflow, change);
      for (const key of this.#changed) {
        const story = this.#live.get(key);
        if (story) database.run("INSERT OR REPLACE INTO live_jobs VALUES (?, ?)", [key, JSON.stringify(story)]);
        else database.run("DELETE FROM live_jobs WHERE key = ?", [key]);
      }
      database.afterCommit(() => {
        this.#ended = [];
        this.#amendments = [];
        this.#changed.clear();
      });
    }, "lazy");
  }
}
