import type { CSSProperties, ReactNode } from "react";
import { type Mark, MARKS } from "../problems/marks";

const Key = ({ words, children }: { words: string; children: ReactNode }) => (
  <span className="flex items-center gap-1.5 whitespace-nowrap *:h-4 *:w-6">
    {children}
    {words}
  </span>
);

/** The marks on a rabbit that is in service. The states have their counts for a legend. */
export const MapLegend = ({ marks }: { marks: Mark[] }) => (
  <div aria-hidden className="flex flex-wrap gap-x-3 gap-y-1 text-xs text-muted">
    <Key words="Used">
      <i className="cell" data-used style={{ "--used": "60%" } as CSSProperties} />
    </Key>
    <Key words="Planned">
      <i className="cell" data-planned />
    </Key>
    {marks
      .map((mark) => ({ mark, ...MARKS[mark] }))
      .map(({ mark, Icon, words }) => (
        <Key key={mark} words={words}>
          <i className="cell" data-look={mark}>
            <Icon />
          </i>
        </Key>
      ))}
  </div>
);
