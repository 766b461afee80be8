import { type ReactNode, useState } from "react";
import { Panel } from "./panel";
import { Button } from "./controls/button";

type Props = { title: string; aside?: ReactNode; lines: ReactNode[]; atFirst: number };

/** `lines` are list items. Only the first few show until the rest are asked for. */
export function ShortList({ title, aside, lines, atFirst }: Props) {
  const [all, setAll] = useState(false);
  const toggle = lines.length > atFirst && (
    <Button look="quiet" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show all ${lines.length}`}
    </Button>
  );
  return (
    <Panel
      title={title}
      aside={
        <div>
          {aside}
          {toggle}
        </div>
      }
    >
      <ul className="panel divide-y">{lines.slice(0, all ? undefined : atFirst)}</ul>
    </Panel>
  );
}
