import { useRouter } from "next/navigation";
import { memo, type MouseEvent, type SyntheticEvent, useDeferredValue, useState } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { StateBadges } from "@/components/rabbit/state-badges";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Panel, PanelBody } from "@/components/ui/panel";
import { type Choice, MapSheet, SheetOutline } from "./map-cells";
import { BY_NAME, UNGROUPED } from "./map-groups";
import { moveInMap } from "./map-keys";
import type { MapLine } from "./map-layout";
import { MapLegend } from "./map-legend";
import { percent, shareUsed } from "@/components/fleet/storage-use";
import type { SetView } from "@/components/fleet/use-fleet-view";
import { styleOf, useMapLayout } from "./use-map-layout";
import type { Picker } from "@/components/fleet/use-selection";
import { Versions } from "@/components/fleet/versions";

type Props = { rows: FleetRow[]; choice: Choice; picker: Picker; group: string | null; onChoose: SetView };

/** The data attributes of the button that an event came from: `rabbit` for a cell, `group` for a line's caption. */
const dataOf = ({ target }: SyntheticEvent) => (target instanceof Element && target.closest("button")?.dataset) || {};

function groupingText(key: string): string {
  if (key === UNGROUPED) return "no groups";
  return key === BY_NAME ? "by name" : `by ${key}`;
}

/**
 * Describes the cell that is pointed at or focused, which may be too small to show its name. Its link is the way to the
 * rabbit's page from a keyboard or a phone, where there is no double-click.
 */
function Readout({ row }: { row: FleetRow }) {
  const share = shareUsed(row);
  return (
    <span className="flex flex-wrap gap-x-2">
      <Hostlist link of={row.name} /> <StateBadges states={row.states.slice(0, 1)} />
      {share !== null && <span className="max-sm:hidden">{percent(share)} used</span>}
    </span>
  );
}

export const FleetMap = memo(function FleetMap({ rows, choice, picker, group, onChoose }: Props) {
  const router = useRouter();
  const [pointedAt, setPointedAt] = useState<string>();
  const { keys, key, layout } = useMapLayout(rows, group);
  // The first render draws only outlines, and the cells follow in a deferred render, so that the table below the map
  // does not wait for thousands of buttons. A map of one column is small enough to draw at once.
  const isPastFirstRender = useDeferredValue(true, false);
  const Sheet = isPastFirstRender || layout.columns === 1 ? MapSheet : SheetOutline;

  function select(event: MouseEvent) {
    const { rabbit, group: label } = dataOf(event);
    const { selected } = choice;
    const lines = layout.sheets.flat();
    const namesIn = (some: MapLine[]) => some.flatMap(({ members }) => members.flatMap((at) => rows[at]?.name ?? []));
    if (rabbit) return picker.pick(rabbit, !selected.has(rabbit), event.shiftKey ? namesIn(lines) : null);
    const names = namesIn(lines.filter((line) => line.group === label));
    if (label) picker.set(names, !names.every((name) => selected.has(name)));
  }
  function open(event: MouseEvent) {
    const { rabbit } = dataOf(event);
    if (rabbit) router.push(`/rabbits/${rabbit}`);
  }
  const point = (event: SyntheticEvent) => setPointedAt(dataOf(event).rabbit ?? pointedAt);
  const pointedRow = pointedAt && rows.find(({ name }) => name === pointedAt);

  const chooser = keys.length > 0 && (
    <select
      aria-label="Group by"
      className="field-sizing-content max-w-40 cursor-pointer bg-panel py-1 text-muted"
      value={key}
      onChange={({ target }) => void onChoose({ group: target.value })}
    >
      {[...new Set([UNGROUPED, BY_NAME, ...keys, key])].map((one) => (
        <option key={one} value={one}>
          {groupingText(one)}
        </option>
      ))}
    </select>
  );
  return (
    <Panel
      title="Map"
      subtitle={
        pointedRow ? (
          <Readout row={pointedRow} />
        ) : (
          <span className="text-xs max-sm:hidden">Click to select, double-click to open</span>
        )
      }
      aside={chooser}
      className="flex grow flex-col"
    >
      <div
        role="toolbar"
        aria-label="Map of the fleet. Arrow keys move, Space selects."
        tabIndex={0}
        onClick={select}
        onDoubleClick={open}
        onKeyDown={moveInMap}
        onMouseOver={point}
        onFocus={point}
        style={styleOf(layout)}
        className="grow px-4 pt-0.5 pb-3 -outline-offset-2 select-none sm:*:only:h-full sm:*:only:max-h-(--most) sm:max-h-[36rem] sm:overflow-y-auto"
      >
        {layout.sheets.map((lines, at) => (
          <Sheet key={at} lines={lines} rows={rows} layout={layout} choice={choice} />
        ))}
      </div>
      <PanelBody className="flex flex-wrap items-center justify-between gap-x-3 gap-y-1">
        <MapLegend />
        <Versions />
      </PanelBody>
    </Panel>
  );
});
