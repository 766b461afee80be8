import { memo } from "react";
import { present } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { tebibytes } from "@/lib/record/history/figures";
import type { FleetRow, Overview } from "@/lib/server/live/messages";
import { sumStorage } from "@/lib/model/rabbits/space";
import { healthSentence } from "@/lib/server/peers/fleet-summary";
import { usePushed } from "@/components/live/hooks";
import { Figure, Figures } from "@/components/ui/figures";
import { Link } from "@/components/ui/controls/link";

import { useByRuns } from "./use-by-runs";

const tally = (rows: FleetRow[]) => ({
  inService: rows.filter((row) => row.inService).length,
  computes: rows.reduce((sum, row) => sum + row.computeCount, 0),
  affected: rows.reduce((sum, row) => sum + row.computesAffected, 0),
  ...sumStorage(rows),
});

const grouped = (count: number) => count.toLocaleString("en-US");

function JobTroubles({ stuck, atRisk }: NonNullable<Overview["jobs"]>) {
  return present([
    stuck > 0 && (
      <Link key="stuck" href="/jobs?stuck=true" className="whole mr-2 text-bad hover:underline">
        {grouped(stuck)} stuck
      </Link>
    ),
    atRisk > 0 && (
      <Link key="at risk" href="/jobs?atRisk=true" className="whole text-warn hover:underline">
        {grouped(atRisk)} at risk
      </Link>
    ),
  ]);
}

export const FleetFigures = memo(function FleetFigures({ rows }: { rows: FleetRow[] }) {
  const { jobs } = usePushed("overview");
  const tallies = useByRuns(rows, tally);
  const sum = (part: keyof ReturnType<typeof tally>) => tallies.reduce((all, run) => all + run[part], 0);
  const inService = sum("inService");
  const computes = sum("computes");
  const affected = sum("affected");
  const total = sum("total");
  const unknown = sum("unknown");
  const isSpaceKnown = sum("known") > 0 || unknown === 0;
  return (
    <>
      <h1 className="sr-only">{healthSentence(inService, rows.length, affected)}</h1>
      <Figures>
        <Figure label="Rabbits in service" value={inService} unit={`of ${grouped(rows.length)}`} href="/?state=ready" />
        <Figure label="Computes with storage" value={computes - affected} unit={`of ${grouped(computes)}`} />
        <Figure
          label="Free space"
          value={isSpaceKnown ? tebibytes(Math.max(0, total - sum("used"))) : null}
          unit={isSpaceKnown && `of ${tebibytes(total)} TiB`}
          caption={isSpaceKnown && unknown > 0 && `Unknown on ${plural(unknown, "more rabbit")}`}
        />
        <Figure label="Jobs" value={jobs?.count ?? null} unit={jobs && <JobTroubles {...jobs} />} href="/jobs" />
      </Figures>
    </>
  );
});
