import { CircleAlert, PlugZap } from "lucide-react";
import { memo, useCallback } from "react";
import type { FleetRow } from "@/lib/live/messages";
import { healthSentence } from "@/lib/peers/fleet-summary";
import { hasState, STATE_LABELS, STATES } from "@/lib/model/rabbits/states";
import { useIsLive, usePushed } from "../live/hooks";
import { STATE_LOOKS } from "../rabbit/state-badges";
import { Badge, type Look } from "../ui/badge";
import { type Matcher } from "./filtering";
import { FleetStorage } from "./fleet-storage";
import { useByRuns } from "./use-by-runs";
import type { SetView } from "./use-fleet-view";

const FILTERS: (Look & { key: string; label: string })[] = [
  ...STATES.toReversed().map((key) => ({ key, label: STATE_LABELS[key], ...STATE_LOOKS[key] })),
  { key: "attention", label: "Needs attention", tone: "warn", Icon: CircleAlert },
  { key: "power-off", label: "Safe to power off", tone: "good", Icon: PlugZap },
];

const countIn = (rows: FleetRow[]) =>
  new Map(FILTERS.map(({ key }) => [key, rows.filter((row) => hasState(row, key)).length]));
const tally = (rows: FleetRow[]) => ({
  counts: countIn(rows),
  computes: rows.reduce((sum, row) => sum + row.computesAffected, 0),
});

/** `finds` is the search, if there is one. A count then also says how many of its rabbits that leaves. */
type Props = { rows: FleetRow[]; finds: Matcher | null; state: string | null; onFilter: SetView };

export const Health = memo(function Health({ rows, finds, state, onFilter }: Props) {
  const { policy } = usePushed("overview");
  const tallies = useByRuns(rows, tally);
  const count = (key: string) => tallies.reduce((sum, { counts }) => sum + (counts.get(key) ?? 0), 0);
  const searched = useByRuns(
    rows,
    useCallback((run: FleetRow[]) => countIn(finds ? run.filter(finds) : []), [finds]),
  );
  const countFound = (key: string) => searched.reduce((sum, counts) => sum + (counts.get(key) ?? 0), 0);
  const live = useIsLive();
  const affected = tallies.reduce((sum, { computes }) => sum + computes, 0);
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-baseline justify-between gap-x-6 gap-y-1">
        <h1 className="text-xl font-semibold tracking-tight">
          {healthSentence(count("ready"), rows.length, affected)}
        </h1>
        <FleetStorage rows={rows} />
      </div>
      <div className="flex flex-wrap gap-1.5">
        {FILTERS.map(({ key, label, ...look }) => {
          const all = count(key);
          return (
            (all > 0 || key === state) &&
            (live || key !== "power-off") && (
              <button
                key={key}
                type="button"
                aria-pressed={key === state}
                onClick={() => void onFilter({ state: key === state ? null : key })}
                className="flex h-7 items-center gap-1.5 rounded-full border bg-panel px-2.5 hover:border-edge aria-pressed:border-ink aria-pressed:bg-well"
              >
                <Badge {...look}>{label}</Badge> {finds && `${countFound(key).toLocaleString("en-US")} of `}
                {all.toLocaleString("en-US")}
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
