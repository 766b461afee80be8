// All that a report says of a period: its hours, its faults, its failed drives and its space.
import type { ClusterCache } from "@/lib/cluster/cache";
import { isoTime } from "@/lib/common/clock";
import { groupBy } from "@/lib/common/collections";
import { isWorking } from "@/lib/model/hardware/drives";
import { overlap, type Period } from "@/lib/model/outages/outages";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import { failuresIn } from "./drive-failures";
import { faultsAmong } from "./faults";
import type { History } from "./history";
import { reportOn } from "./report";
import { spaceIn } from "./space";

type Needs = { history: History; problems: ProblemStore; database: Database; cache: Pick<ClusterCache, "index"> };

/**
 * Gaps in watching that are shorter than this share of the period are not listed. A chart could not show them, and
 * there can be thousands.
 */
const LEAST_GAP = 1 / 500;

/** The period must not reach past the present. Its steps begin at round times in `zone`. */
export function wholeReport({ history, problems, database, cache }: Needs, period: Period, zone?: string) {
  const hours = reportOn(history, period, problems.stoppagesIn(period), zone);
  const spans = problems.spansIn(period);
  const problemsOf = groupBy(spans, ({ rabbit }) => rabbit);
  const working = cache.index.tables.storages.all().flatMap(({ drives }) => drives.filter(isWorking));
  return {
    ...hours,
    rabbits: hours.rabbits.map((rabbit) => ({ ...rabbit, problems: problemsOf.get(rabbit.name)?.length ?? 0 })),
    gaps: history
      .gaps()
      .filter((gap) => overlap(gap, period) >= LEAST_GAP * (period.until - period.since))
      .map(({ since, until }) => ({
        since: isoTime(Math.max(since, period.since)),
        until: isoTime(Math.min(until, period.until)),
      })),
    problems: faultsAmong(spans),
    drives: failuresIn(database, period, working),
    space: spaceIn(database, period),
  };
}
export type Report = ReturnType<typeof wholeReport>;
