import { type CSSProperties, useMemo } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { groupingLabels, groupsBy, placesIn } from "./map-groups";
import { layOut, type MapLayout } from "./map-layout";
import { useByRuns } from "@/components/fleet/use-by-runs";

/** The layout stays the same object until a rabbit comes, goes or changes its labels. `keys` are those to group by. */
export function useMapLayout(rows: FleetRow[], group: string | null) {
  const runs = useByRuns(rows, placesIn);
  return useMemo(() => {
    const places = runs.flat();
    const { keys, usual } = groupingLabels(places);
    const key = group ?? usual;
    return { keys, key, layout: layOut(groupsBy(key, places), places) };
  }, [runs, group]);
}

/** A caption of more would leave the cells no room. */
const LONGEST_CAPTION = 14;

/** In rem: the height within which a sheet stays if it can, and what it may grow to beside a long list. */
const [USUAL_HEIGHT, MOST_HEIGHT] = [26, 31];

/** The variables that the map's style sheet goes by. */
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
