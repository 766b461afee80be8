// Which problems the webhook is told of. It compares what is so with what was told, so no restart or failure loses one.
import type { Services } from "@/lib/engine/services";
import type { Feed } from "@/lib/live/feed";
import { userText } from "@/lib/model/jobs/job-words";
import { EVICT_TAINT, hasTaint } from "@/lib/model/pods/taints";
import type { Problem } from "@/lib/model/problems/problem";
import { StoredMap } from "@/lib/store/stored-map";
import type { Item } from "./news-item";

type Told = Pick<Problem, "rabbit" | "text" | "raisedAt">;

const POSTED_THOUGH_NOT_URGENT = new Set(["failed-drive", "leftover-storage", "degraded-raid"]);
/** Flux soon ends a job that has an error, as it does for each mistyped directive. That is no news. */
const WAIT_FOR_CLEAN_UP = 20_000;
/** An API server's restart is no news either. */
const WAIT_FOR_RECONNECTION = 60_000;

export class ProblemNews {
  readonly #told: StoredMap<Told>;

  constructor(
    private readonly services: Services,
    private readonly feed: Feed,
  ) {
    this.#told = new StoredMap(services.database, "told problems");
  }

  /** What is to be posted now, how to note that it has been, and the milliseconds until more falls due. */
  due(): { items: Item[]; markTold: () => void; again: number } {
    const { database, clock, cache } = this.services;
    const list = this.feed.currentProblems();
    const untold = list
      .all()
      .filter(
        (problem) =>
          (cache.ready || problem.code === "stale") && this.#told.get(problem.id)?.raisedAt !== problem.raisedAt,
      )
      .map((problem) => ({ problem, wait: this.#postAt(problem) - clock.now() }));
    const raised = untold.flatMap(({ problem, wait }) => (wait <= 0 ? problem : []));
    const cleared = this.#told.entries().filter(([id, { rabbit }]) => !list.remembers({ id, rabbit }));
    return {
      items: [
        ...raised.map((problem) => this.#itemOf(problem)),
        ...cleared.map(([, { rabbit, text }]) => ({ rabbit: rabbit ?? undefined, text: `Cleared: ${text}.` })),
      ],
      markTold: () =>
        database.transaction(() => {
          for (const { id, rabbit, text, raisedAt } of raised) this.#told.set(id, { rabbit, text, raisedAt });
          for (const [id] of cleared) this.#told.delete(id);
        }),
      again: untold.reduce((least, { wait }) => (wait > 0 ? Math.min(least, wait) : least), Infinity),
    };
  }

  /** Infinity for never. */
  #postAt({ code, urgent, ack, rabbit, began, raisedAt }: Problem): number {
    const raised = Date.parse(raisedAt);
    // The late rabbits are posted by name, with what holds each.
    if (ack || code === "operation-late" || !(urgent || POSTED_THOUGH_NOT_URGENT.has(code))) return Infinity;
    if (code === "stale") return raised + WAIT_FOR_RECONNECTION;
    if (code === "job-stuck" && raised - Date.parse(began ?? raisedAt) < this.services.settings.stuckAfter)
      return raised + WAIT_FOR_CLEAN_UP;
    const row = code === "job-on-drained" && rabbit ? this.feed.row(rabbit) : undefined;
    // A drain that is backing out of the job's way has it in hand.
    const backsOut = row?.step?.action === "drain" && !row.step.planned && !hasTaint(row.taints, EVICT_TAINT);
    return backsOut ? Infinity : -Infinity;
  }

  #itemOf({ rabbit, text, remedy, path }: Problem): Item {
    const jobs = rabbit ? this.feed.row(rabbit)?.activeJobs : [];
    const hits = jobs?.map((job) => `${job.jobId} of user ${userText(job)}`);
    const words = remedy.includes("run: ") ? { text: `${text}.`, command: remedy } : { text: `${text}. ${remedy}` };
    return { rabbit: rabbit ?? undefined, ...words, path, hits };
  }
}
