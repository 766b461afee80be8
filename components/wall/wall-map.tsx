import clsx from "clsx";
import { useMemo } from "react";
import type { FleetRow } from "@/lib/live/messages";
import { type Choice, MapSheet } from "../fleet/map-cells";
import { columnsFor } from "../fleet/map-layout";
import { MapLegend } from "../fleet/map-legend";
import { styleOf, useMapLayout } from "../fleet/use-map-layout";

const NO_CHOICE: Choice = { matches: () => true, selected: new Set() };

/** All of any fleet on one sheet, whose lines share the height that there is. */
export function WallMap({ rows, group }: { rows: FleetRow[]; group: string | null }) {
  const { layout: paged } = useMapLayout(rows, group);
  const layout = useMemo(
    () => ({ ...paged, columns: columnsFor(paged.lineCount), sheets: [paged.sheets.flat()] }),
    [paged],
  );
  return (
    <section aria-label="Map" className="panel flex min-h-0 flex-col gap-2 p-3">
      <div
        style={styleOf(layout)}
        className={clsx(
          "min-h-0 grow *:h-full *:[--least:0] *:max-h-[calc(var(--rows)*5rem)]",
          layout.columns > 2 && "[--text-xs:0.55rem] *:[--gap:0.08rem]",
        )}
      >
        <MapSheet lines={layout.sheets[0] ?? []} rows={rows} layout={layout} choice={NO_CHOICE} />
      </div>
      <MapLegend marks={["known"]} />
    </section>
  );
}
