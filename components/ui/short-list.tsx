import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { Section } from "./section";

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
    <Section
      title={title}
      aside={
        <div>
          {aside}
          {toggle}
        </div>
      }
    >
      <ul className="panel divide-y">{lines.slice(0, all ? undefined : atFirst)}</ul>
    </Section>
  );
}
