import { CalendarClock, PlugZap } from "lucide-react";
import { memo, useCallback } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { STATE_LABELS, STATES } from "@/lib/model/rabbits/states";
import { useIsLive } from "@/components/live/hooks";
import { MARKS } from "@/components/problems/marks";
import { STATE_LOOKS } from "@/components/rabbit/state-badges";
import { Badge, type BadgeStyle } from "@/components/ui/badge";
import { isIn, type Matcher } from "./search/filtering";
import { useByRuns } from "./use-by-runs";
import type { SetView } from "./use-fleet-view";

const FILTERS: (BadgeStyle & { key: string; label: string })[] = [
  ...STATES.toReversed().map((key) => ({ key, label: STATE_LABELS[key], ...STATE_LOOKS[key] })),
  { key: "planned", label: "Planned", tone: "held", Icon: CalendarClock },
  { key: "power-off", label: "Safe to power off", tone: "good", Icon: PlugZap },
  { key: "attention", label: "Rabbits that need attention", tone: "warn", Icon: MARKS.open.Icon },
];

const countIn = (rows: FleetRow[]) => new Map(FILTERS.map(({ key }) => [key, rows.filter(isIn(key)).length]));
const total = (runs: Map<string, number>[], key: string) => runs.reduce((sum, run) => sum + (run.get(key) ?? 0), 0);

/**
 * `finds` is the search, if there is one. Each count then reads "3 of 10": how many of its rabbits the search finds.
 */
type Props = { rows: FleetRow[]; finds: Matcher | null; state: string | null; onFilter: SetView };

/** A button for each state, which shows how many rabbits are in it and filters the fleet by it. */
export const StateCounts = memo(function StateCounts({ rows, finds, state, onFilter }: Props) {
  const all = useByRuns(rows, countIn);
  const found = useByRuns(
    rows,
    useCallback((run: FleetRow[]) => countIn(finds ? run.filter(finds) : []), [finds]),
  );
  const live = useIsLive();
  function isShown(key: string): boolean {
    // A stale view must not say that anything is safe to power off.
    if (key === "power-off" && !live) return false;
    if (key === state) return true;
    // The list shows the count of what needs attention, so this button appears only once the list's link has chosen it.
    return key !== "attention" && total(finds ? found : all, key) > 0;
  }
  return FILTERS.filter(({ key }) => isShown(key)).map(({ key, label, ...look }) => (
    <button
      key={key}
      type="button"
      aria-pressed={key === state}
      onClick={() => void onFilter({ state: key === state ? null : key })}
      className="flex h-8 items-center gap-1.5 rounded-md border border-transparent px-1.5 whitespace-nowrap hover:border-edge aria-pressed:border-ink aria-pressed:bg-panel"
    >
      <Badge {...look}>{label}</Badge> {finds && `${total(found, key).toLocaleString("en-US")} of `}
      {total(all, key).toLocaleString("en-US")}
    </button>
  ));
});
