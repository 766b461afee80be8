// Decides which problems, and which ends of problems, to post to the webhook. It compares the open problems with a
// stored list of those that were posted, so that neither a restart nor a failed post loses one.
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

/**
 * A problem whose end must still be posted: Warren owes the chat that post. `raisedAt` is the value that the problem had
 * at its last delivered post, or null if none is known to have arrived.
 */
type Owed = ItemOn<"told problems">;

const neverPosted = ({ rabbit, text, since }: Problem): Owed => ({ rabbit, text, since, raisedAt: null });

export class ProblemNews {
  readonly #stored: StoredMap<"told problems">;
  readonly #owed: Map<string, Owed>;

  constructor(private readonly needs: ProblemNewsNeeds) {
    this.#stored = new StoredMap(needs.database, "told problems");
    this.#owed = new Map(this.#stored.entries());
    needs.problems.on("changed", (_now, before) => {
      if (before) this.#rememberIfOverdue(before);
    });
  }

  /** The items to post now, a function to call once the post has arrived, and the milliseconds until more are due. */
  due(): { items: Item[]; markTold: () => void; again: number } {
    const { cache, problemWatch } = this.needs;
    const problems = problemWatch.current();
    const unposted = problems
      .all()
      .filter(
        ({ id, code, raisedAt }) =>
          (cache.ready || CHECKS[code].isPostedUnread) && this.#owed.get(id)?.raisedAt !== raisedAt,
      )
      .map((problem) => ({
        problem,
        wait: this.#isOverdue(problem) ? 0 : this.#waitFor(problem) - this.#ageOf(problem),
      }));
    const raised = unposted.flatMap(({ problem, wait }) => (wait <= 0 ? problem : []));
    const ended = [...this.#owed].filter(([id]) => !problems.get(id));
    // Remember them before posting. A post can arrive although it seems to fail, and the problem's end must then
    // follow.
    this.#remember(
      raised.filter((problem) => !this.#isOwed(problem)).map((problem) => [problem.id, neverPosted(problem)]),
    );
    return {
      items: [...raised.map((problem) => this.#itemOf(problem)), ...ended.map(([id, owed]) => this.#endOf(id, owed))],
      markTold: () =>
        this.#remember([
          ...raised.map(
            ({ id, rabbit, text, raisedAt }) =>
              [id, { rabbit, text, raisedAt, overdue: this.#owed.get(id)?.overdue }] as const,
          ),
          // Keep an entry that was replaced while the post was being sent, since its problem has come back.
          ...ended.filter(([id, owed]) => this.#owed.get(id) === owed).map(([id]) => [id, undefined] as const),
        ]),
      again: unposted.reduce((least, { wait }) => (wait > 0 ? Math.min(least, wait) : least), Infinity),
    };
  }

  /** Whether this problem's end is owed. Ids are reused, so a post from before the problem began does not count. */
  #isOwed({ id, since }: Problem): boolean {
    const owed = this.#owed.get(id);
    return owed !== undefined && (owed.raisedAt === null || owed.raisedAt >= since);
  }

  /**
   * Called with a problem as it was just before it changed. If its post was due and has not arrived, as when the chat is
   * down, that is remembered. The change may end the problem or its urgency, and the chat must still hear of it.
   */
  #rememberIfOverdue(problem: Problem): void {
    const { id, raisedAt } = problem;
    const owed = this.#isOwed(problem) ? this.#owed.get(id) : undefined;
    const isPostedOrRemembered = owed?.raisedAt === raisedAt || owed?.overdue === raisedAt;
    const wasDue = this.#ageOf(problem) >= this.#waitFor(problem) + GATHER_FOR;
    if (wasDue && !isPostedOrRemembered)
      this.#remember([[id, { ...(owed ?? neverPosted(problem)), overdue: raisedAt }]]);
  }

  /**
   * Whether a post of this problem is overdue, and nobody has acknowledged it since. It is then posted even if it is no
   * longer urgent, as when Flux has disabled the rabbit. Ids are reused, so a post from before it began does not count.
   */
  #isOverdue({ id, since, ack }: Problem): boolean {
    const { overdue, raisedAt } = this.#owed.get(id) ?? {};
    return !ack && overdue !== undefined && overdue >= since && overdue > (raisedAt ?? "");
  }

  /**
   * The time since the problem was raised. If that is negative, the clock has been set back. The problem then counts as
   * very old, so that its post is not delayed.
   */
  #ageOf({ raisedAt }: Problem): number {
    const age = this.needs.clock.now() - Date.parse(raisedAt);
    return age < 0 ? Number.MAX_SAFE_INTEGER : age;
  }

  /** How long after a problem was raised it is to be posted. Infinity for never. */
  #waitFor(problem: Problem): number {
    const check = CHECKS[problem.code];
    const isPosted = check.posted === "always" || (check.posted === "if urgent" && problem.urgent);
    return isPosted && !problem.ack ? (check.postAfter?.(problem, this.needs.settings) ?? 0) : Infinity;
  }

  /**
   * Sets or deletes entries, in memory and in the record. A failure to write is only logged, because a failing record
   * is itself a problem that must be posted. The cost is a repeated post after a restart.
   */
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

  /**
   * The item for a problem's end. It says "Cleared" only if a check saw it mended. If the problem itself was never
   * posted, it also says when it began and how long it lasted.
   */
  #endOf(id: string, { rabbit, text, raisedAt, since }: Owed): Item {
    const closed = this.needs.problems.closedAs(id);
    const [last] = closed;
    const times = since ? closed.filter((problem) => problem.since >= since).length : 1;
    const by = last?.closed?.by;
    const began = Date.parse(last?.since ?? "");
    const subject = times > 1 ? `It happened ${times} times. The last` : "It";
    const history =
      raisedAt === null &&
      last?.closed &&
      `${subject} began at ${utc(began)} and lasted ${duration(Date.parse(last.closed.time) - began)}.`;
    const end = last && isOfOperation(last) ? "No longer so" : "Cleared";
    const words = by ? `Closed by ${by}: ${text}.` : `${end}: ${text}.`;
    const note = by && `Note: ${last.notes.at(-1)?.text}`;
    return {
      rabbit: rabbit ?? undefined,
      text: present([words, history, note]).join(" "),
      path: history ? last.path : undefined,
    };
  }
}
