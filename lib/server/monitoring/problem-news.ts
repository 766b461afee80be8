// Which problems the webhook is told of. It compares what is so with what was told, so no restart or failure loses one.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { Log } from "@/lib/common/log";
import { duration } from "@/lib/common/words";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";
import type { Feed } from "@/lib/server/live/feed";
import { userInWords } from "@/lib/model/jobs/job-words";
import { CHECKS, isOfOperation } from "@/lib/model/problems/checks";
import type { Problem } from "@/lib/model/problems/problem";
import { utc } from "@/lib/maintenance/scheduling/timing";
import type { Settings } from "@/lib/server/settings/settings";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import type { ItemOn } from "@/lib/store/shelves";
import { StoredMap } from "@/lib/store/stored-map";
import { GATHER_FOR, type Item } from "./news-item";

export type ProblemNewsNeeds = {
  cache: ClusterCache;
  database: Database;
  problems: ProblemStore;
  problemWatch: ProblemWatch;
  feed: Feed;
  clock: Clock;
  log: Log;
  settings: Pick<Settings, "stuckAfter">;
};

/** A problem whose end the chat has yet to be told of. */
type Owed = ItemOn<"told problems">;

const untoldOf = ({ id, rabbit, text, since }: Problem) => [id, { rabbit, text, since, raisedAt: null }] as const;

export class ProblemNews {
  readonly #stored: StoredMap<"told problems">;
  readonly #owed: Map<string, Owed>;

  constructor(private readonly needs: ProblemNewsNeeds) {
    this.#stored = new StoredMap(needs.database, "told problems");
    this.#owed = new Map(this.#stored.entries());
    // A crash that is over before the chat is back is news all the same.
    needs.problems.on("changed", (_now, before) => {
      if (before && !this.#isOwed(before) && this.#ageOf(before) >= this.#waitFor(before) + GATHER_FOR)
        this.#remember([untoldOf(before)]);
    });
  }

  /** What is to be posted now, how to note that it has arrived, and the milliseconds until more falls due. */
  due(): { items: Item[]; markTold: () => void; again: number } {
    const { cache, problemWatch } = this.needs;
    const problems = problemWatch.current();
    const untold = problems
      .all()
      .filter(
        ({ id, code, raisedAt }) =>
          (cache.ready || CHECKS[code].isPostedUnread) && this.#owed.get(id)?.raisedAt !== raisedAt,
      )
      .map((problem) => ({ problem, wait: this.#waitFor(problem) - this.#ageOf(problem) }));
    const raised = untold.flatMap(({ problem, wait }) => (wait <= 0 ? problem : []));
    const ended = [...this.#owed].filter(([id]) => !problems.get(id));
    // A post can arrive although it seems to fail, and its end must then follow like any other.
    this.#remember(raised.filter((problem) => !this.#isOwed(problem)).map(untoldOf));
    return {
      items: [...raised.map((problem) => this.#itemOf(problem)), ...ended.map(([id, owed]) => this.#endOf(id, owed))],
      markTold: () =>
        this.#remember([
          ...raised.map(({ id, rabbit, text, raisedAt }) => [id, { rabbit, text, raisedAt }] as const),
          // It may have come again while the post was on its way.
          ...ended.filter(([id, owed]) => this.#owed.get(id) === owed).map(([id]) => [id, undefined] as const),
        ]),
      again: untold.reduce((least, { wait }) => (wait > 0 ? Math.min(least, wait) : least), Infinity),
    };
  }

  /** What was posted of an earlier problem with the same id does not tell of this one. */
  #isOwed({ id, since }: Problem): boolean {
    const owed = this.#owed.get(id);
    return owed !== undefined && (owed.raisedAt === null || owed.raisedAt >= since);
  }

  /** A time that is ahead comes from a clock that has been set back since, and must not hold the post up. */
  #ageOf({ raisedAt }: Problem): number {
    const age = this.needs.clock.now() - Date.parse(raisedAt);
    return age < 0 ? Number.MAX_SAFE_INTEGER : age;
  }

  /** How long after it was raised it is posted. Infinity for never. */
  #waitFor(problem: Problem): number {
    const check = CHECKS[problem.code];
    const isPosted = check.posted === "always" || (check.posted === "if urgent" && problem.urgent);
    return isPosted && !problem.ack ? (check.postAfter?.(problem, this.needs.settings) ?? 0) : Infinity;
  }

  /** It holds although the record fails, as that is one of the problems to be posted. A restart then repeats a post. */
  #remember(changes: (readonly [id: string, owed: Owed | undefined])[]): void {
    for (const [id, owed] of changes) {
      if (owed) this.#owed.set(id, owed);
      else this.#owed.delete(id);
    }
    try {
      this.needs.database.transaction(() => {
        for (const [id, owed] of changes) {
          if (owed) this.#stored.set(id, owed);
          else this.#stored.delete(id);
        }
      }, "lazy");
    } catch (error) {
      this.needs.log.warn({ err: error }, "what the webhook was told cannot be stored");
    }
  }

  #itemOf(problem: Problem): Item {
    const { rabbit, text, remedy, command, path } = problem;
    const jobs = rabbit ? this.needs.feed.row(rabbit)?.activeJobs : [];
    const hits = jobs?.map((job) => `${job.jobId} of ${userInWords(job)}`);
    const words = command ? { text: `${text}.`, command: remedy } : { text: `${text}. ${remedy}` };
    return { rabbit: rabbit ?? undefined, ...words, path, hits };
  }

  /** "Cleared" is only for what was seen mended. */
  #endOf(id: string, { rabbit, text, raisedAt, since }: Owed): Item {
    const closed = this.needs.problems.closedAs(id);
    const [last] = closed;
    const times = since ? closed.filter((problem) => problem.since >= since).length : 1;
    const by = last?.closed?.by;
    const began = Date.parse(last?.since ?? "");
    const untold =
      raisedAt === null &&
      last?.closed &&
      `It ${times > 1 ? `happened ${times} times. The last ` : ""}began at ${utc(began)} and lasted ${duration(Date.parse(last.closed.time) - began)}.`;
    const end = last && isOfOperation(last) ? "No longer so" : "Cleared";
    const words = by ? [`Closed by ${by}: ${text}.`, `Note: ${last.notes.at(-1)?.text}`] : [`${end}: ${text}.`];
    return {
      rabbit: rabbit ?? undefined,
      text: present([...words, untold]).join(" "),
      path: untold ? last.path : undefined,
    };
  }
}
