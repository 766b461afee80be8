import { memo } from "react";
import { listed } from "@/lib/common/words";
import type { FleetRow } from "@/lib/live/messages";
import { type OutageLine, outageLines } from "@/lib/model/outages/outage-lines";
import { StateBadges } from "../rabbit/state-badges";
import { ShortList } from "../ui/short-list";
import { Hostlist } from "../ui/hostlist";
import { Time } from "../ui/time";
import { useByRuns } from "./use-by-runs";

function outIn(rows: FleetRow[], before?: FleetRow[]): FleetRow[] {
  const out = rows.filter(({ inService }) => !inService);
  return before?.length === out.length && out.every((row, at) => row === before[at]) ? before : out;
}

const Line = ({ names, states, why, who, since }: OutageLine) => (
  <li className="px-3 py-1 *:mr-1 *:align-top">
    <Hostlist link of={names} /> <StateBadges states={states} /> <span>{why}</span>{" "}
    <span className="text-muted">
      {listed(who)}
      {who.length > 0 && since && ", "}
      {since && <Time at={since} as="ago" />}
    </span>
  </li>
);

const Lines = memo(function Lines({ out }: { out: FleetRow[][] }) {
  const lines = outageLines(out.flat()).map((line) => <Line key={line.names[0]} {...line} />);
  return lines.length > 0 && <ShortList title="Out of service" lines={lines} atFirst={3} />;
});

export const OutOfService = ({ rows }: { rows: FleetRow[] }) => <Lines out={useByRuns(rows, outIn)} />;
