// Reads one rabbit from the API server, and not from the cache. Every write and every permission rests on such a read.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { FreshReads, WhatToRead } from "@/lib/cluster/fresh-read";
import type { Clock } from "@/lib/common/clock";
import { unique } from "@/lib/common/collections";
import { joinRabbit, type Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Observer } from "@/lib/record/audit/observer/observer";
import type { Memories, Read } from "./memory/memories";

type Needs = { reads: FreshReads; cache: ClusterCache; observer: Observer; memories: Memories; clock: Clock };

const READ_STAYS_FRESH_FOR = 5000;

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
    // An outside change must be on record, and have cancelled what it contradicts, before anything is decided on it.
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

  /** With any job or file system that the watches know of and a read did not show. */
  withCached(rabbit: Rabbit): Rabbit {
    const cached = this.needs.cache.rabbit(rabbit.name);
    return {
      ...rabbit,
      jobs: withMore(rabbit.jobs, cached?.jobs, ({ workflow }) => workflow),
      standing: withMore(rabbit.standing, cached?.standing, (held) => held.name),
    };
  }
}
