import { CircleAlert, PlugZap } from "lucide-react";
import { memo } from "react";
import { plural } from "@/lib/common/words";
import type { FleetRow } from "@/lib/live/messages";
import { STATE_LABELS, STATES } from "@/lib/rabbits/states";
import { usePushed } from "../live/hooks";
import { STATE_LOOKS } from "../rabbit/state-badges";
import { Badge, type Look } from "../ui/badge";
import { hasState } from "./filtering";
import { useByRuns } from "./use-by-runs";
import type { SetView } from "./use-fleet-view";

const FILTERS: (Look & { key: string; label: string })[] = [
  ...STATES.toReversed().map((key) => ({ key, label: STATE_LABELS[key], ...STATE_LOOKS[key] })),
  { key: "attention", label: "Needs attention", tone: "warn", Icon: CircleAlert },
  { key: "power-off", label: "Safe to power off", tone: "good", Icon: PlugZap },
];

const tally = (rows: FleetRow[]) => ({
  counts: new Map(FILTERS.map(({ key }) => [key, rows.filter((row) => hasState(row, key)).length])),
  computes: rows.reduce((sum, row) => sum + row.computesAffected, 0),
});

type Props = { rows: FleetRow[]; state: string | null; onFilter: SetView };

export const Health = memo(function Health({ rows, state, onFilter }: Props) {
  const { policy } = usePushed("overview");
  const tallies = useByRuns(rows, tally);
  const count = (key: string) => tallies.reduce((sum, { counts }) => sum + (counts.get(key) ?? 0), 0);
  const affected = tallies.reduce((sum, { computes }) => sum + computes, 0);
  return (
    <div className="space-y-2">
      <h1 className="text-xl font-semibold tracking-tight">
        {count("ready").toLocaleString("en-US")} of {plural(rows.length, "rabbit")} in service
        {affected > 0 && `, ${plural(affected, "compute")} affected`}
      </h1>
      <div className="flex flex-wrap gap-1.5">
        {FILTERS.map(({ key, label, ...look }) => {
          const found = count(key);
          return (
            (found > 0 || key === state) && (
              <button
                key={key}
                type="button"
                aria-pressed={key === state}
                onClick={() => void onFilter({ state: key === state ? null : key })}
                className="flex h-7 items-center gap-1.5 rounded-full border bg-panel px-2.5 hover:border-edge aria-pressed:border-ink aria-pressed:bg-well"
              >
                <Badge {...look}>{label}</Badge> {found.toLocaleString("en-US")}
              </button>
            )
          );
        })}
      </div>
      {!policy.nodeTaint && (
        <p className="text-muted">
          Drains are off (--node-taint=false). A rabbit that is disabled and idle is safe to power off.
        </p>
      )}
    </div>
  );
});
