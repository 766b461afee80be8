// Gives the reporter its orders, and takes its word on how they went. The reporter calls in turns: one call fetches the
// orders, and the next reports on them and waits for news. Orders say what must be so, and so can be repeated at any time.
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
  /** New for each process. */
  reporter: string;
  /** The hostlist of its Flux. A reporter that can do nothing at all gives only its `failure`. */
  hosts?: string;
  failure?: string;
  /** `nodes` are as it found them afterwards. The two hostlists are of those that it had to drain, and to undrain. */
  done?: { orders: string; nodes: FluxReport["nodes"]; drained?: string; undrained?: string };
};
export type GivenOrders = z.infer<typeof givenOrdersSchema>;

/** Also how often the reporter checks that what Warren has drained still is. */
const WAIT_FOR_NEWS = 10_000;
/** A batch's rabbits come one after another, and Flux is to get one command for all of them. */
const [GATHER_WHILE_NEWS_WITHIN, GATHER_AT_MOST] = [200, 8000];
/** An old order to undrain could undo a new drain, so only one reporter has orders at a time. One that dies loses them. */
const KEEPS_ORDERS_FOR = 30_000;

/** `about` are the stored rows that the orders were made from, each with its release if it had one. */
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
      if (computeDrains.get(rabbit)?.state === "asked") this.#tell();
      this.#seeIfDueBack(rabbit);
    });
    cache.on("touched", (names) => names.forEach((name) => this.#seeIfDueBack(name)));
    cache.on("status", () => computeDrains.all().forEach(({ rabbit }) => this.#seeIfDueBack(rabbit)));
    operations.on("step", ({ rabbit }) => this.#seeIfDueBack(rabbit));
    problems.on("changed", ({ id, rabbit, closed }) => {
      if (rabbit) this.#seeIfDueBack(rabbit);
      if (id !== idOf("warren", "computes-unmanaged") || !closed?.by) return;
      computeManagement.giveUp();
      for (const drain of computeDrains.all()) abandon(needs, drain, `${closed.by} has given the reporter up.`);
    });
  }

  /** Resolves to null where the reporter is to call again for its orders. */
  async takeCall({ reporter, hosts, failure, done }: ReporterCall): Promise<GivenOrders | null> {
    const { computeManagement, jobs, clock } = this.needs;
    if (hosts) jobs.flux.refuseOtherThanSystem(expandHostlist(hosts));
    // A call for orders says nothing of whether the commands work again.
    const isStillFailing = hosts && !done && computeManagement.now.state === "failing";
    if (!isStillFailing) computeManagement.hear(reporter, failure ? tidyText(failure) : null);
    const handed = this.#handed;
    if (handed?.to === reporter) this.#handed = null;
    if (done && handed?.id === done.orders) this.#take(handed, done);

    const isAnothersTurn = handed && handed.to !== reporter && clock.elapsed() < handed.until;
    if (hosts && !done && !isAnothersTurn) return this.#handOut(reporter);
    if (done && !failure) await this.#awaitNews();
    else await sleep(clock, WAIT_FOR_NEWS / 4);
    return null;
  }

  #tell(): void {
    this.#hasNews = true;
    this.#news.notify();
  }

  #seeIfDueBack(rabbit: string): void {
    const drain = this.needs.computeDrains.get(rabbit);
    if (!drain || !isDueBack(this.needs, drain)) return void this.#dueBack.delete(rabbit);
    if (!this.#dueBack.has(rabbit)) this.#tell();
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
        const [cached, read] = [cache.rabbit(drain.rabbit), fresh && joinRabbit(fresh, drain.rabbit)];
        if (cache.live && (!cached || (cached.retired && !cached.missing)))
          abandon(needs, drain, "The rabbit has left the fleet.");
        else if (fresh && read && isDueBack(needs, drain) && objectsAllow(drain, read)) {
          // From here on no step may count on their being drained.
          const returning = { ...drain, state: "returning" } as const;
          computeDrains.put(returning);
          handed.about.set(
            returning,
            releasesOf(drain.computes, fresh.computesOf(drain.rabbit), drain.returnedBy !== null),
          );
        } else if (drain.state !== "returning") handed.about.set(drain, null);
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

  /** An undrain lets jobs in, so like a write it takes a fresh read. A drain must not wait for a cluster that is away. */
  #readFleet(): Promise<ObjectIndex | null> {
    const { reads, log } = this.needs;
    return reads.ofFleet().catch((error: unknown) => {
      log.warn({ err: error }, "no compute is undrained, as the rabbits cannot be read");
      return null;
    });
  }

  #take({ about }: Handed, done: NonNullable<ReporterCall["done"]>): void {
    const { needs } = this;
    const { cache, computeDrains, database, record, jobs } = needs;
    const found: FoundInFlux = {
      nodes: computesIn(done),
      justDrained: new Set(expandHostlist(done.drained ?? "")),
      justUndrained: new Set(expandHostlist(done.undrained ?? "")),
    };
    database.transaction(() => {
      for (const [drain, release] of about) {
        // A row that has changed since is judged by the next orders.
        if (computeDrains.get(drain.rabbit) !== drain) seeOvertaken(record, drain, found);
        else if (!release) seeDrained(needs, drain, found);
        // A link can be lost between the read that the orders rest on and the undrain. The next orders mend that.
        else if (hasUnlinkedInUse(drain, cache.index.computesOf(drain.rabbit), found)) this.#tell();
        else if (seeReleased(needs, drain, release, found)) jobs.flux.expectChangeOn(drain.rabbit);
      }
    });
  }
}
