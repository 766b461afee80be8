import type { CSSProperties, ReactNode } from "react";
import { MARKS } from "@/components/problems/marks";

const Key = ({ words, children }: { words: string; children: ReactNode }) => (
  <span className="flex items-center gap-1.5 whitespace-nowrap *:h-4 *:w-6">
    {children}
    {words}
  </span>
);

/**
 * Explains only the marks that appear nowhere but on the map. The counts by state above the map serve as the legend for
 * states, and the list beside it explains the problems that are not acknowledged.
 */
export const MapLegend = () => (
  <div aria-hidden className="flex flex-wrap gap-x-3 gap-y-1 text-xs text-muted">
    <Key words="Used">
      <i className="cell" data-used style={{ "--used": "60%" } as CSSProperties} />
    </Key>
    <Key words="Planned">
      <i className="cell" data-planned />
    </Key>
    <Key words={MARKS.known.words}>
      <i className="cell" data-look="known">
        <MARKS.known.Icon />
      </i>
    </Key>
  </div>
);
