import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { usePageOffset } from "@/components/ui/use-page-offset";

/** Which rows of a long table are on or near the screen. `ref` goes on what holds the table. */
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
