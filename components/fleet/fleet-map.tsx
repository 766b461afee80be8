import clsx from "clsx";
import { useRouter } from "next/navigation";
import { memo, type MouseEvent, type SyntheticEvent, useDeferredValue, useMemo, useState } from "react";
import type { FleetRow } from "@/lib/live/messages";
import { whyOf } from "@/lib/model/rabbits/why";
import { StateBadges } from "../rabbit/state-badges";
import { Hostlist } from "../ui/hostlist";
import { Panel } from "../ui/panel";
import { MapSheet, type Marks, SheetOutline, UseLegend } from "./map-cells";
import { BY_NAME, type Group, groupingLabels, groupsBy, placesIn, toSheets, UNGROUPED } from "./map-groups";
import { moveInMap } from "./map-keys";
import { percent, shareUsed } from "./storage-use";
import { useByRuns } from "./use-by-runs";
import { type Colouring, COLOURINGS, type SetView } from "./use-fleet-view";
import type { Picker } from "./use-selection";

type Props = {
  rows: FleetRow[];
  marks: Marks;
  picker: Picker;
  group: string | null;
  colour: Colouring;
  onChoose: SetView;
};

/** A large fleet gets small cells and more of the page's width, so that 704 rabbits fit on one screen. */
export const isDense = (rows: FleetRow[]) => rows.length > 160;

const dataOf = ({ target }: SyntheticEvent) => (target instanceof Element && target.closest("button")?.dataset) || {};

function Readout({ row, byUse }: { row: FleetRow | undefined; byUse: boolean }) {
  const share = row && byUse ? shareUsed(row) : null;
  return (
    <p className="flex h-8 items-center gap-2 overflow-hidden border-t px-3 whitespace-nowrap">
      {row ? (
        <>
          <Hostlist link of={[row.name]} /> <StateBadges states={row.states} />
          {share !== null && <span>{percent(share)} used</span>}
          <span className="truncate text-muted">{whyOf(row).text}</span>
        </>
      ) : (
        <span className="truncate text-muted">Click to select, double-click to open.</span>
      )}
      {byUse && <UseLegend />}
    </p>
  );
}

export const FleetMap = memo(function FleetMap({ rows, marks, picker, group, colour, onChoose }: Props) {
  const router = useRouter();
  const [pointedAt, setPointedAt] = useState<string>();
  // The table comes after the map in the page, and must not wait for thousands of buttons.
  const Sheet = useDeferredValue(true, false) ? MapSheet : SheetOutline;
  const places = useByRuns(rows, placesIn);
  const { keys, usual } = useMemo(() => groupingLabels(places.flat()), [places]);
  const key = group ?? usual;
  const sheets = useMemo(() => toSheets(groupsBy(key, places.flat())), [key, places]);

  function select(event: MouseEvent) {
    const { rabbit, group: label } = dataOf(event);
    const { selected } = marks;
    const groups = sheets.flat();
    const namesIn = (some: Group[]) => some.flatMap(({ members }) => members.flatMap((at) => rows[at]?.name ?? []));
    if (rabbit) return picker.pick(rabbit, !selected.has(rabbit), event.shiftKey ? namesIn(groups) : null);
    const names = namesIn(groups.filter((candidate) => candidate.label === label));
    if (label) picker.set(names, !names.every((name) => selected.has(name)));
  }
  function open(event: MouseEvent) {
    const { rabbit } = dataOf(event);
    if (rabbit) router.push(`/rabbits/${rabbit}`);
  }
  const point = (event: SyntheticEvent) => setPointedAt(dataOf(event).rabbit ?? pointedAt);

  const choosers = (
    <div className="flex min-w-0 flex-wrap gap-x-3 gap-y-1 whitespace-nowrap text-muted *:flex *:min-w-0 *:items-center *:gap-2">
      <label>
        Colour by
        <select
          className="field"
          value={colour}
          onChange={({ target }) => void onChoose({ colour: COLOURINGS[target.selectedIndex] })}
        >
          {COLOURINGS.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      </label>
      {keys.length > 0 && (
        <label>
          Group by
          <select
            className="field max-w-56"
            value={key}
            onChange={({ target }) => void onChoose({ group: target.value })}
          >
            {[...new Set([UNGROUPED, BY_NAME, ...keys, key])].map((choice) => (
              <option key={choice} value={choice}>
                {choice === UNGROUPED ? "nothing" : choice === BY_NAME ? "name" : choice}
              </option>
            ))}
          </select>
        </label>
      )}
    </div>
  );
  return (
    <Panel title="Map" aside={choosers}>
      <div className="panel">
        <div
          role="toolbar"
          aria-label="Map of the fleet. Arrow keys move, Space selects."
          tabIndex={0}
          onClick={select}
          onDoubleClick={open}
          onKeyDown={moveInMap}
          onMouseOver={point}
          onFocus={point}
          className={clsx(
            "max-h-[32rem] overflow-y-auto p-3 select-none",
            isDense(rows)
              ? "*:gap-x-2.5 *:gap-y-0.5 [--cell:12px] [--gap:1px]"
              : "*:gap-x-5 *:gap-y-2 [--cell:22px] [--gap:3px]",
          )}
        >
          {sheets.map((groups, at) => (
            <Sheet key={at} groups={groups} rows={rows} marks={marks} />
          ))}
        </div>
        <Readout byUse={colour === "use"} row={pointedAt ? rows.find(({ name }) => name === pointedAt) : undefined} />
      </div>
    </Panel>
  );
});
