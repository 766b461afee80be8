import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { usePageOffset } from "@/components/ui/use-page-offset";

/**
 * Returns a ref for the element that holds a long table, and the indexes of the first and last row on or near the
 * screen.
 */
export function useRowWindow(count: number, rowHeight: number) {
  const [ref, scrollMargin] = usePageOffset();
  // oxlint-disable-next-line react/incompatible-library -- nothing memoized is given the virtualizer
  const items = useWindowVirtualizer({
    count,
    estimateSize: () => rowHeight,
    overscan: 6,
    scrollMargin,
    initialRect: { width: 0, height: 400 },
  }).getVirtualItems();
  return [ref, items[0]?.index ?? 0, items.at(-1)?.index ?? -1] as const;
}
