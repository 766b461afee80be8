import { useEffect, useRef } from "react";
import { SearchBox } from "@/components/ui/controls/search-box";
import type { SetView } from "@/components/fleet/use-fleet-view";

export function FleetSearch({ query, onFilter }: { query: string | null; onFilter: SetView }) {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function jumpToSearch(event: KeyboardEvent) {
      const isTyping = event.target instanceof Element && event.target.closest("input:not([type=checkbox]), dialog");
      if (event.key !== "/" || isTyping) return;
      event.preventDefault();
      box.current?.focus();
    }
    addEventListener("keydown", jumpToSearch);
    return () => removeEventListener("keydown", jumpToSearch);
  }, []);
  return (
    <SearchBox
      ref={box}
      aria-label="Search"
      aria-keyshortcuts="/"
      placeholder="Rabbit, compute, job, user or reason"
      className="w-full shrink-0 sm:w-72"
      value={query}
      onChange={(q, options) => onFilter({ q, anyText: null }, options)}
    />
  );
}
