import clsx from "clsx";
import { useMemo } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { type Choice, MapSheet } from "@/components/fleet/map/map-cells";
import { columnsFor, inChunks, type MapLayout } from "@/components/fleet/map/map-layout";
import { MapLegend } from "@/components/fleet/map/map-legend";
import { styleOf, useMapLayout } from "@/components/fleet/map/use-map-layout";

const NO_CHOICE: Choice = { matches: () => true, selected: new Set() };

/** A fleet of up to this many would be one or two thin lines, so it gets large cells instead, with no captions. */
const MOST_IN_LARGE_CELLS = 16;
const LARGE_ACROSS = 4;

/** The wall cannot scroll, so the whole fleet goes on one sheet, whose lines share the available height. */
function forWall(paged: MapLayout, isSmall: boolean): MapLayout {
  const lines = paged.sheets.flat();
  if (!isSmall) return { ...paged, columns: columnsFor(lines.length), sheets: [lines] };
  const members = lines.flatMap((line) => line.members);
  const large = inChunks(members, LARGE_ACROSS).map((some) => ({ group: "", caption: "", members: some }));
  return { ...paged, columns: 1, across: LARGE_ACROSS, captionLength: 0, sheets: [large] };
}

export function WallMap({ rows, group }: { rows: FleetRow[]; group: string | null }) {
  const { layout: paged } = useMapLayout(rows, group);
  const isSmall = rows.length <= MOST_IN_LARGE_CELLS;
  const layout = useMemo(() => forWall(paged, isSmall), [paged, isSmall]);
  const scale = isSmall ? "[--text-xs:1.5rem]" : layout.columns > 2 && "[--text-xs:0.55rem] *:[--gap:0.08rem]";
  return (
    <section aria-label="Map" className="panel flex min-h-0 flex-col gap-2 p-3">
      <div
        style={styleOf(layout)}
        className={clsx("min-h-0 grow *:h-full *:max-h-[calc(var(--rows)*10rem)] *:[--least:0]", scale)}
      >
        <MapSheet lines={layout.sheets[0] ?? []} rows={rows} layout={layout} choice={NO_CHOICE} />
      </div>
      <MapLegend />
    </section>
  );
}
