// Runs the checks on each rabbit that has changed, or that has a deadline which has passed.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import type { RabbitFacts } from "@/lib/model/problems/facts";
import { closedBy, withNote, withoutOwner } from "@/lib/model/problems/advance";
import type { Present } from "@/lib/model/problems/check";
import { dueTimesOf, lookAtRabbit, type Occasion } from "@/lib/model/problems/look";
import { isWithheld } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { ProblemStore } from "@/lib/store/problem-store";
import type { Marks } from "./marks";

/**
 * A new node manager first puts its name on the NnfNode, and withdraws its predecessor's report only in its next write.
 * In between, the old report looks current. So a fault that a person has closed must last this long to open again.
 */
const OLD_REPORT_READS_NEW_FOR = 1000;

/**
 * The last problem with this id was closed by a person, and had all the parts (drives, links) that the fault has now.
 */
function wasClosedByHand(problems: ProblemStore, id: string, { parts = [] }: Present): boolean {
  const [last] = problems.closedAs(id);
  return Boolean(last?.closed?.by) && parts.every((part) => last?.parts.includes(part));
}

/**
 * A person has closed this fault, and only a report that may be out of date still shows it. That must not reopen it.
 */
export const wasDismissed = (problems: ProblemStore, id: string, fault: Present) =>
  fault.isOld === true && wasClosedByHand(problems, id, fault);

/**
 * How far the checks can trust the cache. While the first lists are still coming in, "starting" lets them open problems
 * early. That is only for a rabbit which is neither disabled nor drained, as it would otherwise be shown as in service.
 */
function viewFor(cache: ClusterCache, rabbit: Rabbit): Occasion["view"] {
  if (cache.live) return "live";
  return cache.ready || isWithheld(rabbit) ? "stale" : "starting";
}

export class RabbitLooks {
  readonly #touched = new Set<string>();
  /** By rabbit: the wall-clock time at which it must be checked again even if nothing changes. */
  readonly #dueAt = new Map<string, number>();
  /**
   * Some faults become a problem only once they have lasted a while. By rabbit and problem id, this holds when each
   * such fault was first found, on the monotonic clock.
   */
  readonly #suspected = new Map<string, Map<string, number>>();
  /** Warren has just started or had lost its live view, so a fault that it finds now may be of any age. */
  #isAfterGap = true;

  constructor(
    private readonly needs: { cache: ClusterCache; problems: ProblemStore; clock: Clock },
    private readonly marks: Marks,
    private readonly factsOf: (rabbit: Rabbit, isAfterGap: boolean) => RabbitFacts,
  ) {
    needs.cache.on("status", () => {
      if (!needs.cache.live) this.#isAfterGap = true;
    });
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
    // A check that changes a problem adds its rabbit to the set again, and this loop then visits it once more.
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
    const dueTimes = dueTimesOf(facts);
    const suspected = new Map<string, number>();
    const mayOpen = (id: string, fault: Present) => {
      const { began } = fault;
      const patience = fault.patience || (wasClosedByHand(problems, id, fault) ? OLD_REPORT_READS_NEW_FOR : 0);
      const foundAt = this.#suspected.get(name)?.get(id) ?? clock.elapsed();
      const lasted = began ? now - Date.parse(began) : clock.elapsed() - foundAt;
      const left = patience - lasted;
      if (wasDismissed(problems, id, fault)) return false;
      if (patience === 0 || left <= 0) return true;
      suspected.set(id, foundAt);
      dueTimes.push(now + left);
      return false;
    };
    const view = viewFor(cache, rabbit);
    const found = lookAtRabbit(facts, { now, view, mayOpen, isFirstEver: !this.marks.get("hasLooked") });
    for (const problem of found) problems.see(problem);

    if (suspected.size > 0) this.#suspected.set(name, suspected);
    else this.#suspected.delete(name);
    const ackEnds = found.flatMap(({ ack }) => (ack?.until ? Date.parse(ack.until) : []));
    const dueAt = Math.min(...[...dueTimes, ...ackEnds].filter((time) => time > now));
    if (dueAt < Infinity) this.#dueAt.set(name, dueAt);
  }

  /**
   * For a rabbit that has left the fleet. Its faults were not mended, so its problems are closed in Warren's name, with
   * a note that says why. Those that only a person can close stay open.
   */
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
