import { useEffect, useRef, useState } from "react";

/** How far down the page the element with `ref` begins. It is measured again whenever the page changes its size. */
export function usePageOffset() {
  const ref = useRef<HTMLDivElement>(null);
  const [offset, setOffset] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(() => setOffset((ref.current?.getBoundingClientRect().top ?? 0) + scrollY));
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  return [ref, offset] as const;
}
