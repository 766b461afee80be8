// Stores every problem, open or closed. The open ones are also kept in memory, so that they can still be shown and
// posted while the record cannot be written.
import { EventEmitter } from "node:events";
import { dequal } from "dequal";
import { LRUCache } from "lru-cache";
import { type Clock, isoTime } from "@/lib/common/clock";
import { linesOf } from "@/lib/model/problems/lines";
import { type Code, inOrder, type Problem } from "@/lib/model/problems/problem";
import { CODES } from "@/lib/model/problems/codes";
import type { Database } from "./database";
import { readProblems, writeProblem } from "./problem-rows";

/** In milliseconds. `until` is exclusive. */
type Period = { since: number; until: number };

/** A time in which a rabbit had an open problem that would keep it from running jobs. */
export type Stoppage = { rabbit: string; since: number; until: number | null };

/** The little that a report needs of one problem. */
export type ProblemSpan = Pick<Problem, "code" | "rabbit"> & { isOpen: boolean; secondsToMend: number | null };

const NONE: Problem[] = [];
const MOST_EARLIER_ONES = 50;
const WAS_OPEN_IN = "(closed_at IS NULL OR closed_at >= ?1) AND since < ?2";

const timesOf = ({ since, until }: Period) => [isoTime(since), isoTime(until)];

export class ProblemStore extends EventEmitter<{ changed: [problem: Problem, before: Problem | undefined] }> {
  readonly #open = new Map<string, Problem>();
  readonly #byRabbit = new Map<string, Problem[]>();
  readonly #closedById = new LRUCache<string, Problem[]>({ max: 30_000 });
  /** In the order in which they are to be written. */
  #unsaved: { problem: Problem; at: number }[] = [];
  #lastNumber: number;
  #lines: Problem[] | null = null;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    super();
    // Each module that follows the problems listens once, and there are more than the ten at which Node warns.
    this.setMaxListeners(0);
    for (const problem of readProblems(database, "closed_at IS NULL")) this.#remember(problem);
    this.#lastNumber = database.all<{ last: number | null }>("SELECT max(number) AS last FROM problems")[0]?.last ?? 0;
  }

  get(id: string): Problem | undefined {
    return this.#open.get(id);
  }

  /** The open ones, urgent ones first, and then the newest. */
  all(): Problem[] {
    return inOrder([...this.#open.values()]);
  }

  /** The open problems as lists show them, with like problems of several rabbits merged into one line. */
  lines(): Problem[] {
    return (this.#lines ??= linesOf([...this.#open.values()]));
  }

  ofRabbit(rabbit: string): Problem[] {
    return this.#byRabbit.get(rabbit) ?? NONE;
  }

  rabbits(): string[] {
    return [...this.#byRabbit.keys()];
  }

  /** Those of these rabbits that have ever had a problem. */
  everOn(rabbits: string[]): string[] {
    const sql = "SELECT DISTINCT rabbit FROM problems WHERE rabbit IN (SELECT value FROM json_each(?))";
    return this.database.all<{ rabbit: string }>(sql, [JSON.stringify(rabbits)]).map(({ rabbit }) => rabbit);
  }

  ofNoRabbit(): Problem[] {
    return [...this.#open.values()].filter(({ rabbit }) => rabbit === null);
  }

  /** The latest closed ones with this id, newest first. */
  closedAs(id: string): Problem[] {
    const rest = `id = ? AND +closed_at NOT NULL ORDER BY number DESC LIMIT ${MOST_EARLIER_ONES}`;
    const closed = this.#closedById.get(id) ?? readProblems(this.database, rest, [id]);
    this.#closedById.set(id, closed);
    return closed;
  }

  /** Stores what a check has found. It takes effect in memory at once, and reaches the disk with the next `save`. */
  see(problem: Problem): void {
    const before = this.#open.get(problem.id);
    if (dequal(problem, before)) return;
    const numbered = this.#numbered(problem);
    this.#unsaved.push({ problem: numbered, at: this.#changedAt(numbered, before) });
    this.#remember(numbered);
    this.emit("changed", numbered, before);
  }

  save(): void {
    if (this.#unsaved.length === 0) return;
    this.database.transaction(() => {
      const saving = this.#unsaved.splice(0);
      this.database.onRollback(() => (this.#unsaved = [...saving, ...this.#unsaved]));
      for (const { problem, at } of saving) writeProblem(this.database, problem, at);
    }, "lazy");
  }

  /**
   * Stores a change that no check could find again, such as a person's note. Unlike with `see`, the change is undone if
   * it cannot be written.
   */
  put(problem: Problem): void {
    const { database } = this;
    const [numbered, before] = [this.#numbered(problem), this.#open.get(problem.id)];
    database.transaction(() => {
      this.save();
      writeProblem(database, numbered, this.#changedAt(numbered, before));
      // Done now and not after the commit, because listeners to other changes in this transaction may read the
      // problems.
      this.#remember(numbered);
      database.onRollback(() => this.#takeBack(numbered, before));
      database.afterCommit(() => this.emit("changed", numbered, before));
    });
  }

  /** The closed problems that were open at some time in the period, newest first. */
  closedIn(period: Period, page: { rabbits?: string[]; code?: Code; before?: number; limit: number }): Problem[] {
    const { rabbits, code = null, before = Number.MAX_SAFE_INTEGER, limit } = page;
    const ofRabbits = rabbits ? "AND rabbit IN (SELECT value FROM json_each(?6))" : "";
    const rest = `closed_at >= ?1 AND since < ?2 AND number < ?3 AND code = coalesce(?5, code) ${ofRabbits}
      ORDER BY number DESC LIMIT ?4`;
    const values = [...timesOf(period), before, limit, code, ...(rabbits ? [JSON.stringify(rabbits)] : [])];
    return readProblems(this.database, rest, values);
  }

  /** A summary of each problem that was open at some time in the period. */
  spansIn(period: Period): ProblemSpan[] {
    // A problem that a person closed while no check could see it was never seen mended, so it has no time to mend.
    const sql = `
      SELECT json_group_array(json_object(
        'code', code, 'rabbit', rabbit, 'isOpen', json(iif(closed_at IS NULL, 'true', 'false')),
        'secondsToMend', iif(closed_by IS NULL OR needs_closing, max(0, unixepoch(closed_at) - unixepoch(coalesce(began, since))), NULL)
      )) AS rows FROM problems WHERE ${WAS_OPEN_IN}`;
    return JSON.parse(this.database.all<{ rows: string }>(sql, timesOf(period))[0]?.rows ?? "[]") as ProblemSpan[];
  }

  /** The stoppages that touch the period. One rabbit's may overlap, as each problem has its own. */
  stoppagesIn({ since, until }: Period): Stoppage[] {
    // One JSON text is several times as fast as a result row for each.
    const sql = `
      SELECT json_group_array(json_object('rabbit', rabbit, 'since', began_at, 'until', ended_at)) AS rows
      FROM stoppages WHERE (ended_at IS NULL OR ended_at > ?1) AND began_at < ?2`;
    return JSON.parse(this.database.all<{ rows: string }>(sql, [since, until])[0]?.rows ?? "[]") as Stoppage[];
  }

  /** A new problem has the number 0 until it gets the next free one here. */
  #numbered(problem: Problem): Problem {
    return problem.number === 0 ? { ...problem, number: ++this.#lastNumber } : problem;
  }

  /** The time at which a change opens or ends a stoppage. For a new problem, that is when the cluster says it began. */
  #changedAt({ began }: Problem, before: Problem | undefined): number {
    return Math.min(this.clock.now(), !before && began ? Date.parse(began) : Infinity);
  }

  #remember(problem: Problem): void {
    this.#setOpen(problem, problem.closed ? undefined : problem);
    if (!problem.closed) return;
    const earlier = this.closedAs(problem.id).filter(({ number }) => number !== problem.number);
    this.#closedById.set(problem.id, [problem, ...earlier].slice(0, MOST_EARLIER_ONES));
  }

  #takeBack(problem: Problem, before: Problem | undefined): void {
    this.#closedById.delete(problem.id);
    this.#setOpen(problem, before);
  }

  #setOpen({ id, rabbit }: Problem, open: Problem | undefined): void {
    if (open) this.#open.set(id, open);
    else this.#open.delete(id);
    this.#lines = null;
    if (rabbit === null) return;
    const others = this.ofRabbit(rabbit).filter((other) => other.id !== id);
    const all = [...others, ...(open ? [open] : [])].sort((a, b) => CODES.indexOf(a.code) - CODES.indexOf(b.code));
    if (all.length > 0) this.#byRabbit.set(rabbit, all);
    else this.#byRabbit.delete(rabbit);
  }
}
