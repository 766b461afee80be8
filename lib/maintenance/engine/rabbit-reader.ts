// Makes a fresh read of one rabbit: from the API server, and not from the cache. Every write, and every "safe to power
// off", rests on such a read.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { FreshReads, WhatToRead } from "@/lib/cluster/fresh-read";
import type { Clock } from "@/lib/common/clock";
import { unique } from "@/lib/common/collections";
import { joinRabbit, type Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Observer } from "@/lib/record/audit/observer/observer";
import type { Memories, Read } from "./memory/memories";

type Needs = { reads: FreshReads; cache: ClusterCache; observer: Observer; memories: Memories; clock: Clock };

const READ_STAYS_FRESH_FOR = 5000;

/** The items that were read, plus any that only the cache has. Null, which means unknown, stays null. */
function withMore<Item>(read: Item[] | null, cached: Item[] | null | undefined, keyOf: (item: Item) => string) {
  if (!read || !cached?.length) return read;
  const keys = new Set(read.map(keyOf));
  return unique([...read, ...cached.filter((item) => !keys.has(keyOf(item)))]);
}

export class RabbitReader {
  constructor(private readonly needs: Needs) {}

  async read(name: string, what: WhatToRead): Promise<Read> {
    const { reads, observer, memories, clock } = this.needs;
    const startedAt = clock.elapsed();
    const index = await reads.ofRabbit(name, what);
    // If the read shows a change made outside Warren, record it now. That cancels the steps which it contradicts, and
    // must happen before any of them decides on this read.
    observer.observe(index, name, "read");
    const { settle } = memories.of(name);
    const rabbit = settle.since === null ? null : joinRabbit(index, name);
    return { index, startedAt, endedAt: clock.elapsed(), quietSince: rabbit && settle.sinceFor(rabbit) };
  }

  isFresh({ endedAt }: Read): boolean {
    return this.needs.clock.elapsed() - endedAt < READ_STAYS_FRESH_FOR;
  }

  rabbitIn({ index }: Read, name: string): Rabbit | null {
    const rabbit = joinRabbit(index, name);
    return rabbit && this.withCached(rabbit);
  }

  /**
   * Adds the jobs and file systems that the cache knows of and the read did not show, such as a job that landed while
   * the read was under way. The cache can only add reasons to hold back.
   */
  withCached(rabbit: Rabbit): Rabbit {
    const cached = this.needs.cache.rabbit(rabbit.name);
    return {
      ...rabbit,
      jobs: withMore(rabbit.jobs, cached?.jobs, ({ workflow }) => workflow),
      standing: withMore(rabbit.standing, cached?.standing, (held) => held.name),
    };
  }
}
