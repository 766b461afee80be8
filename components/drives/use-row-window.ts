import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, useState } from "react";

/** Which rows of a long table are on or near the screen. `ref` goes on what holds the table. */
export function useRowWindow(count: number, rowHeight: number) {
  const ref = useRef<HTMLDivElement>(null);
  const [scrollMargin, setScrollMargin] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(() =>
      setScrollMargin((ref.current?.getBoundingClientRect().top ?? 0) + scrollY),
    );
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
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
