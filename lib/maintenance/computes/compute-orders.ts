// The server's side of draining and undraining computes in Flux. The server runs no command itself: it gives orders to
// the reporter (`warren watch-flux --manage-computes`), which runs them.
//
// The reporter alternates two calls. One fetches the orders. The next reports what came of them, and its reply is held
// back until there may be new orders. Orders describe the wanted state, so repeating them does no harm. An order to
// undrain is called a "release".
import type * as z from "zod";
import type { FreshReads } from "@/lib/cluster/fresh-read";
import { type Chance, type Clock, sleep } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { Signal } from "@/lib/common/signal";
import type { ComputeManagement } from "@/lib/record/jobs/flux/compute-management";
import { computesIn, type FluxReport } from "@/lib/record/jobs/flux/flux-report";
import { type Release, releasesOf } from "@/lib/model/flux/orders";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { idOf } from "@/lib/model/problems/problem";
import { joinRabbit } from "@/lib/model/rabbits/rabbit";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import type { ComputeDrain } from "@/lib/store/compute-drain-store";
import type { givenOrdersSchema } from "@/lib/model/flux/flux-schemas";
import { type DueBackNeeds, isDueBack, objectsAllow, returnAfterRolls } from "./due-back";
import {
  abandon,
  type FoundInFlux,
  hasUnlinkedInUse,
  type OutcomeNeeds,
  seeDrained,
  seeOvertaken,
  seeReleased,
} from "./outcomes";

type Needs = DueBackNeeds &
  OutcomeNeeds & {
    reads: FreshReads;
    jobs: JobBoard;
    computeManagement: ComputeManagement;
    clock: Clock;
    chance: Chance;
    log: Log;
    settings: { readOnly: boolean };
  };

export type ReporterCall = {
  /** An id that is new for each reporter process. */
  reporter: string;
  /**
   * A hostlist of all hosts in its Flux. A reporter that can do nothing at all leaves this out, and gives `failure`.
   */
  hosts?: string;
  failure?: string;
  /**
   * The report on the orders with the id `orders`. `nodes` is the computes' state in Flux afterwards. `drained` and
   * `undrained` are hostlists of those that the reporter had to change.
   */
  done?: { orders: string; nodes: FluxReport["nodes"]; drained?: string; undrained?: string };
};
export type GivenOrders = z.infer<typeof givenOrdersSchema>;

/**
 * How long a reply is held back at most. So this is also how often the reporter checks that the computes which Warren
 * has drained are still drained.
 */
const WAIT_FOR_NEWS = 10_000;
/**
 * A batch's rabbits ask for their computes one after another, and Flux should get one command for all of them. So the
 * reply is held back further while changes keep coming this close together, up to `GATHER_AT_MOST`.
 */
const GATHER_WHILE_NEWS_WITHIN = 200;
const GATHER_AT_MOST = 8000;
/**
 * Only one reporter has orders at a time, because an old order to undrain could undo a newer drain. If it has not
 * reported after this long it is taken for dead, and another may get orders.
 */
const KEEPS_ORDERS_FOR = 30_000;

/**
 * The orders that a reporter has now. `about` maps each stored row that they were made from to its releases, or to null
 * if the order is to drain.
 */
type Handed = { id: string; to: string; until: number; about: Map<ComputeDrain, Release[] | null> };

export class ComputeOrders {
  readonly #news: Signal;
  #hasNews = true;
  #handed: Handed | null = null;
  readonly #dueBack = new Set<string>();

  constructor(private readonly needs: Needs) {
    this.#news = new Signal(needs.clock);
  }

  start(): void {
    const { needs } = this;
    const { computeDrains, computeManagement, cache, operations, problems } = needs;
    returnAfterRolls(operations, computeDrains);
    computeDrains.on("changed", (rabbit) => {
      if (computeDrains.get(rabbit)?.state === "asked") this.#announceNews();
      this.#seeIfDueBack(rabbit);
    });
    cache.on("touched", (names) => names.forEach((name) => this.#seeIfDueBack(name)));
    cache.on("status", () => computeDrains.all().forEach(({ rabbit }) => this.#seeIfDueBack(rabbit)));
    operations.on("step", ({ rabbit }) => this.#seeIfDueBack(rabbit));
    problems.on("changed", ({ id, rabbit, closed }) => {
      if (rabbit) this.#seeIfDueBack(rabbit);
      // A person who closes the problem about the missing reporter says that it will not come back.
      if (id !== idOf("warren", "computes-unmanaged") || !closed?.by) return;
      computeManagement.giveUp();
      for (const drain of computeDrains.all()) abandon(needs, drain, `${closed.by} has given the reporter up.`);
    });
  }

  /** Resolves to null where the reporter is to call again for its orders. */
  async takeCall({ reporter, hosts, failure, done }: ReporterCall): Promise<GivenOrders | null> {
    const { computeManagement, jobs, clock } = this.needs;
    if (hosts) jobs.flux.refuseOtherThanSystem(expandHostlist(hosts));
    // Only a report shows that Flux's commands work again. A call that merely fetches orders must not clear a failure.
    const isStillFailing = hosts && !done && computeManagement.now.state === "failing";
    if (!isStillFailing) computeManagement.hear(reporter, failure ? tidyText(failure) : null);
    const handed = this.#handed;
    if (handed?.to === reporter) this.#handed = null;
    if (done && handed?.id === done.orders) this.#takeReport(handed, done);

    const isAnothersTurn = handed && handed.to !== reporter && clock.elapsed() < handed.until;
    if (hosts && !done && !isAnothersTurn) return this.#handOut(reporter);
    if (done && !failure) await this.#awaitNews();
    else await sleep(clock, WAIT_FOR_NEWS / 4);
    return null;
  }

  #announceNews(): void {
    this.#hasNews = true;
    this.#news.notify();
  }

  /** Wakes the reporter at the moment when a rabbit's computes become due to be undrained. */
  #seeIfDueBack(rabbit: string): void {
    const drain = this.needs.computeDrains.get(rabbit);
    if (!drain || !isDueBack(this.needs, drain)) {
      this.#dueBack.delete(rabbit);
      return;
    }
    if (!this.#dueBack.has(rabbit)) this.#announceNews();
    this.#dueBack.add(rabbit);
  }

  async #awaitNews(): Promise<void> {
    const { clock } = this.needs;
    let hasMore = this.#hasNews || (await this.#news.wait(WAIT_FOR_NEWS));
    const until = clock.elapsed() + GATHER_AT_MOST;
    while (hasMore && clock.elapsed() < until) hasMore = await this.#news.wait(GATHER_WHILE_NEWS_WITHIN);
  }

  async #handOut(reporter: string): Promise<GivenOrders> {
    const { needs } = this;
    const { computeDrains, cache, database, settings, clock, chance } = needs;
    const handed: Handed = {
      id: chance.id(),
      to: reporter,
      until: clock.elapsed() + KEEPS_ORDERS_FOR,
      about: new Map(),
    };
    this.#hasNews = false;
    if (settings.readOnly || computeDrains.all().length === 0) return { id: handed.id, drain: [], release: [] };

    this.#handed = handed;
    const fresh = computeDrains.all().some((drain) => isDueBack(needs, drain)) ? await this.#readFleet() : null;
    database.transaction(() => {
      for (const drain of computeDrains.all()) {
        const cached = cache.rabbit(drain.rabbit);
        const read = fresh && joinRabbit(fresh, drain.rabbit);
        const hasLeftFleet = cache.live && (!cached || (cached.retired && !cached.missing));
        if (hasLeftFleet) {
          abandon(needs, drain, "The rabbit has left the fleet.");
        } else if (fresh && read && isDueBack(needs, drain) && objectsAllow(drain, read)) {
          // Stored before the order goes out, so that no step relies on these computes being drained any more.
          const returning = { ...drain, state: "returning" } as const;
          computeDrains.put(returning);
          const isAskedFor = drain.returnedBy !== null;
          handed.about.set(returning, releasesOf(drain.computes, fresh.computesOf(drain.rabbit), isAskedFor));
        } else if (drain.state !== "returning") {
          handed.about.set(drain, null);
        }
      }
    });
    await database.flush();
    const toDrain = [...handed.about].flatMap(([drain, release]) => (release ? [] : drain));
    return {
      id: handed.id,
      drain: toDrain.map(({ computes: hostlist, reason }) => ({ hostlist, reason })),
      release: [...handed.about.values()].flatMap((release) => release ?? []),
    };
  }

  /**
   * An undrain lets jobs in, so like a write it needs a fresh read. If the read fails this gives null and does not
   * throw, so that the orders to drain still go out.
   */
  #readFleet(): Promise<ObjectIndex | null> {
    const { reads, log } = this.needs;
    return reads.ofFleet().catch((error: unknown) => {
      log.warn({ err: error }, "no compute is undrained, as the rabbits cannot be read");
      return null;
    });
  }

  #takeReport({ about }: Handed, done: NonNullable<ReporterCall["done"]>): void {
    const { needs } = this;
    const { cache, computeDrains, database, jobs } = needs;
    const found: FoundInFlux = {
      nodes: computesIn(done),
      justDrained: new Set(expandHostlist(done.drained ?? "")),
      justUndrained: new Set(expandHostlist(done.undrained ?? "")),
    };
    database.transaction(() => {
      for (const [drain, release] of about) {
        // The row has changed since the orders were given, so this report is out of date. The next orders deal with it.
        if (computeDrains.get(drain.rabbit) !== drain) seeOvertaken(needs, drain, found);
        else if (!release) seeDrained(needs, drain, found);
        // A compute can lose its link to the rabbit between the fresh read and the undrain. The next orders drain it
        // again.
        else if (hasUnlinkedInUse(drain, cache.index.computesOf(drain.rabbit), found)) this.#announceNews();
        else if (seeReleased(needs, drain, release, found)) jobs.flux.expectChangeOn(drain.rabbit);
      }
    });
  }
}
