// Runs the checks on each rabbit that has changed, or for which time has run out.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import type { RabbitFacts } from "@/lib/model/problems/facts";
import { closedBy, withNote, withoutOwner } from "@/lib/model/problems/advance";
import type { Present } from "@/lib/model/problems/check";
import { dueTimesOf, lookAtRabbit } from "@/lib/model/problems/look";
import { isWithheld } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { ProblemStore } from "@/lib/store/problem-store";
import type { Marks } from "./marks";

/** A node manager that starts signs its NnfNode first, and only its next write withdraws the last one's report. */
const OLD_REPORT_READS_NEW_FOR = 1000;

/** A person closed this very fault while it was out of sight. */
function wasClosedByHand(problems: ProblemStore, id: string, { parts = [] }: Present): boolean {
  const [last] = problems.closedAs(id);
  return Boolean(last?.closed?.by) && parts.every((part) => last?.parts.includes(part));
}

/** The same old report must not open it again. */
export const wasDismissed = (problems: ProblemStore, id: string, fault: Present) =>
  fault.isOld === true && wasClosedByHand(problems, id, fault);

export class RabbitLooks {
  readonly #touched = new Set<string>();
  /** By the time of day. */
  readonly #dueAt = new Map<string, number>();
  /** By rabbit and problem: when a fault that has yet to last long enough was first found, on the monotonic clock. */
  readonly #suspected = new Map<string, Map<string, number>>();
  #isAfterGap = true;

  constructor(
    private readonly needs: { cache: ClusterCache; problems: ProblemStore; clock: Clock },
    private readonly marks: Marks,
    private readonly factsOf: (rabbit: Rabbit, isAfterGap: boolean) => RabbitFacts,
  ) {
    needs.cache.on("status", () => (this.#isAfterGap ||= !needs.cache.live));
  }

  touch(names: string[]): void {
    for (const name of names) this.#touched.add(name);
  }

  touchThoseDue(): void {
    const now = this.needs.clock.now();
    for (const [name, dueAt] of this.#dueAt) if (dueAt <= now || this.#suspected.has(name)) this.#touched.add(name);
  }

  nextDueAt(): number {
    return [...this.#dueAt.values()].reduce((a, b) => Math.min(a, b), Infinity);
  }

  lookAtTouched(): void {
    const { cache } = this.needs;
    if (!cache.showable || this.#touched.size === 0) return;
    // A look that changes a problem touches its rabbit again, and a set's loop takes in what is added to it.
    for (const name of this.#touched) {
      this.#touched.delete(name);
      this.#dueAt.delete(name);
      const rabbit = cache.rabbit(name);
      if (rabbit && (!rabbit.retired || rabbit.missing)) this.#lookAt(rabbit);
      else this.#seeGone(name);
    }
    if (!cache.live) return;
    this.#isAfterGap = false;
    this.marks.set("hasLooked", true);
  }

  #lookAt(rabbit: Rabbit): void {
    const { cache, problems, clock } = this.needs;
    const { name } = rabbit;
    const facts = this.factsOf(rabbit, this.#isAfterGap);
    const { now } = facts;
    const [dueTimes, suspected] = [dueTimesOf(facts), new Map<string, number>()];
    const mayOpen = (id: string, fault: Present) => {
      const { began } = fault;
      const patience = fault.patience || (wasClosedByHand(problems, id, fault) ? OLD_REPORT_READS_NEW_FOR : 0);
      const foundAt = this.#suspected.get(name)?.get(id) ?? clock.elapsed();
      const left = patience - (began ? now - Date.parse(began) : clock.elapsed() - foundAt);
      if (wasDismissed(problems, id, fault)) return false;
      if (patience === 0 || left <= 0) return true;
      suspected.set(id, foundAt);
      dueTimes.push(now + left);
      return false;
    };
    // Before the first read is whole, only a rabbit that would read as in service cannot wait for its problems.
    const view = cache.live ? "live" : cache.ready || isWithheld(rabbit) ? "stale" : "starting";
    const found = lookAtRabbit(facts, { now, view, mayOpen, isFirstEver: !this.marks.get("hasLooked") });
    for (const problem of found) problems.see(problem);

    if (suspected.size > 0) this.#suspected.set(name, suspected);
    else this.#suspected.delete(name);
    const ackEnds = found.flatMap(({ ack }) => (ack?.until ? Date.parse(ack.until) : []));
    const dueAt = Math.min(...[...dueTimes, ...ackEnds].filter((time) => time > now));
    if (dueAt < Infinity) this.#dueAt.set(name, dueAt);
  }

  /** Its faults were not mended, so they are closed in Warren's name. Those that only a person can close stay. */
  #seeGone(name: string): void {
    const { cache, problems, clock } = this.needs;
    const now = clock.now();
    this.#suspected.delete(name);
    for (const problem of problems.ofRabbit(name).filter(({ needsClosing }) => !needsClosing)) {
      const noted = withNote(problem, "Warren", "It has left the fleet.", now);
      problems.see(cache.live ? closedBy(noted, "Warren", now) : withoutOwner(problem, "unseen", now));
    }
  }
}
