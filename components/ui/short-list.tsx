import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { Section } from "./section";

/** `lines` are list items. Only the first few show until the rest are asked for. */
export function ShortList({ title, lines, atFirst }: { title: string; lines: ReactNode[]; atFirst: number }) {
  const [all, setAll] = useState(false);
  const toggle = lines.length > atFirst && (
    <Button look="quiet" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show all ${lines.length}`}
    </Button>
  );
  return (
    <Section title={title} aside={toggle}>
      <ul className="panel divide-y">{lines.slice(0, all ? undefined : atFirst)}</ul>
    </Section>
  );
}
