// Puts together what a step is decided on, from the cache alone or from a fresh read.
import { unique } from "@/lib/common/collections";
import type { Needs } from "@/lib/cluster/fresh-read";
import type { Situation } from "@/lib/maintenance/actions/situation";
import { authorOf, requestOf, type Step } from "@/lib/maintenance/operations/operation";
import { joinRabbit, type Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Read } from "./memory/memories";
import { faultsFor } from "./rabbit-facts";
import type { Services } from "./services";
import { computesStanding } from "./step-computes";

const READ_STAYS_FRESH_FOR = 5000;

export const isFresh = ({ clock }: Services, { endedAt }: Read) => clock.elapsed() - endedAt < READ_STAYS_FRESH_FOR;

export async function readFresh(services: Services, name: string, needs: Needs): Promise<Read> {
  const { reads, observer, memories, clock } = services;
  const startedAt = clock.elapsed();
  const index = await reads.ofRabbit(name, needs);
  // An outside change must be on record, and have cancelled what it contradicts, before anything is decided on it.
  observer.observe(index, name, "read");
  const { settle } = memories.of(name);
  const rabbit = settle.since === null ? null : joinRabbit(index, name);
  return { index, startedAt, endedAt: clock.elapsed(), quietSince: rabbit && settle.sinceFor(rabbit) };
}

function withMore<Item>(read: Item[] | null, cached: Item[] | null | undefined, keyOf: (item: Item) => string) {
  if (!read || !cached?.length) return read;
  const keys = new Set(read.map(keyOf));
  return unique([...read, ...cached.filter((item) => !keys.has(keyOf(item)))]);
}

/** With any job or file system that the watches know of and a read did not show. */
export function withCached({ cache }: Services, rabbit: Rabbit): Rabbit {
  const cached = cache.rabbit(rabbit.name);
  return {
    ...rabbit,
    jobs: withMore(rabbit.jobs, cached?.jobs, ({ workflow }) => workflow),
    standing: withMore(rabbit.standing, cached?.standing, (held) => held.name),
  };
}

export function rabbitIn(services: Services, { index }: Read, name: string): Rabbit | null {
  const rabbit = joinRabbit(index, name);
  return rabbit && withCached(services, rabbit);
}

/** A read shows no job that landed after it began, so with one the quiet counts only until then. */
export function quietFor({ memories, clock }: Services, name: string, read?: Read): number | null {
  const { since } = memories.of(name).settle;
  if (since === null || (read && read.quietSince !== since)) return null;
  return (read?.startedAt ?? clock.elapsed()) - since;
}

export const situationOf = (services: Services, step: Step, rabbit: Rabbit, read?: Read): Situation => ({
  rabbit,
  request: requestOf(step),
  policy: services.settings,
  now: services.clock.now(),
  made: step.made.slice(step.task?.from).filter(({ unsure }) => !unsure),
  quietFor: quietFor(services, step.rabbit, read),
  computes: computesStanding(services, requestOf(step), step.rabbit, step),
  faults: faultsFor(services, requestOf(step).action, rabbit),
  problems: services.problems.ofRabbit(step.rabbit),
  causes: services.history.openCauses(step.rabbit),
  lacksController: services.cache.index.downController !== null,
  renewsReason: step.renewsReason,
  shownPods: step.pods,
  operation: { id: step.operation.id, reason: authorOf(step).reason },
});
