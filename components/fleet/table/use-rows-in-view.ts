import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { useCallback } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { usePageOffset } from "@/components/ui/use-page-offset";

/** In pixels: the height of a row with one line of text, which nearly all rows are. */
const USUAL_HEIGHT = 37;

/** Which rows are on or near the screen, and the room that the others take. `ref` goes on what holds the table. */
export function useRowsInView(rows: FleetRow[]) {
  const [ref, scrollMargin] = usePageOffset();
  // oxlint-disable-next-line react/incompatible-library -- memoized rows get only `measureElement`, which never changes
  const virtualizer = useWindowVirtualizer({
    count: rows.length,
    getItemKey: useCallback((at: number) => rows[at]?.name ?? at, [rows]),
    estimateSize: () => USUAL_HEIGHT,
    // Takes the height from the ResizeObserver's entry, which comes after the browser's own layout. Measuring a new row
    // at once would force an extra layout.
    measureElement: (_row, entry) => entry?.borderBoxSize[0]?.blockSize ?? USUAL_HEIGHT,
    overscan: 6,
    scrollMargin,
    initialRect: { width: 0, height: 400 },
  });
  const items = virtualizer.getVirtualItems();
  const [first, last] = [items[0], items.at(-1)];
  return {
    ref,
    measure: virtualizer.measureElement,
    from: first?.index ?? 0,
    to: (last?.index ?? -1) + 1,
    above: first ? first.start - scrollMargin : 0,
    below: last ? virtualizer.getTotalSize() - (last.end - scrollMargin) : 0,
  };
}
