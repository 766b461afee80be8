import { memo } from "react";
import { groupBy, unique } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/live/messages";
import { Attribution } from "../rabbit/attribution";
import { RabbitNames } from "../rabbit/rabbit-names";
import { StateBadges } from "../rabbit/state-badges";
import { ShortList } from "../ui/short-list";
import { useByRuns } from "./use-by-runs";

function outIn(rows: FleetRow[], before?: FleetRow[]): FleetRow[] {
  const out = rows.filter(({ inService }) => !inService);
  return before?.length === out.length && out.every((row, at) => row === before[at]) ? before : out;
}

/** Whether jobs still run differs within a line, and the table tells it. */
const stateOf = ({ states: [state] }: FleetRow) => (state === "finishing" ? "disabled" : state);
const sinceOf = ({ since }: FleetRow) => (since ? Date.parse(since) : Infinity);

function Line({ rows }: { rows: FleetRow[] }) {
  const first = rows.reduce((earliest, row) => (sinceOf(row) < sinceOf(earliest) ? row : earliest));
  const others = rows.some(({ by, via }) => (by ?? via) !== (first.by ?? first.via));
  const unexplained = first.disabled || first.drained ? "no reason given" : null;
  return (
    <li className="px-3 py-1.5 wrap-anywhere *:mr-1 *:align-top">
      <RabbitNames names={rows.map(({ name }) => name)} /> <StateBadges states={unique(rows.map(stateOf))} />{" "}
      <span className={first.reason ? "" : "text-muted"}>{first.reason ?? unexplained}</span>{" "}
      <span className="text-muted">
        <Attribution {...first} />
        {others && ", and by others"}
      </span>
    </li>
  );
}

const Lines = memo(function Lines({ out }: { out: FleetRow[][] }) {
  const groups = [...groupBy(out.flat(), (row) => (row.reason ? `reason ${row.reason}` : stateOf(row)))];
  const lines = groups
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([cause, rows]) => <Line key={cause} rows={rows} />);
  return lines.length > 0 && <ShortList title="Out of service" lines={lines} atFirst={4} />;
});

/** One line for each reason, the one with the most rabbits first. */
export const OutOfService = ({ rows }: { rows: FleetRow[] }) => <Lines out={useByRuns(rows, outIn)} />;
