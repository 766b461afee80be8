import { type CSSProperties, useMemo } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { groupingLabels, groupsBy, placesIn } from "./map-groups";
import { layOut, type MapLayout } from "./map-layout";
import { useByRuns } from "@/components/fleet/use-by-runs";

/**
 * The layout keeps its identity until a rabbit comes, goes or changes its labels. `keys` are the label keys that the
 * user can group by, and `key` is the one in use.
 */
export function useMapLayout(rows: FleetRow[], group: string | null) {
  const runs = useByRuns(rows, placesIn);
  return useMemo(() => {
    const places = runs.flat();
    const { keys, usual } = groupingLabels(places);
    const key = group ?? usual;
    return { keys, key, layout: layOut(groupsBy(key, places), places) };
  }, [runs, group]);
}

/** In characters. A longer caption is truncated, or it would leave the cells no room. */
const LONGEST_CAPTION = 14;

/** In rem: the height that a sheet keeps to if it can. */
const USUAL_HEIGHT = 26;
/** In rem: the height to which a sheet may stretch when the list beside it is long. */
const MOST_HEIGHT = 31;

/** The CSS variables that size the map. Most are read by app/map.css. */
export function styleOf({ sheets, across, columns, captionLength }: MapLayout): CSSProperties {
  const rows = Math.ceil((sheets[0]?.length ?? 1) / columns);
  const gap = rows > 12 ? 0.125 : 0.25;
  const lineHeight = (sheetHeight: number, most: number) =>
    `clamp(0.875rem, ${sheetHeight / rows - gap}rem, ${most}rem)`;
  return {
    "--across": across,
    "--columns": columns,
    "--columns-on-phone": Math.ceil(columns / 2),
    "--label": captionLength > 0 ? `${Math.min(LONGEST_CAPTION, captionLength) + 0.5}ch` : "0px",
    "--gap": `${gap}rem`,
    "--least": lineHeight(USUAL_HEIGHT, rows > 3 ? 2 : 3),
    "--rows": rows,
    "--most": `calc(${rows} * (${lineHeight(MOST_HEIGHT, 3.25)} + ${gap}rem))`,
  } as CSSProperties;
}
