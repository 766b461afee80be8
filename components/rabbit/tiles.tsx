import clsx from "clsx";
import type { CSSProperties, ReactNode } from "react";

/** A tile is styled as a cell of the fleet's map. These are the values of `data-look` in app/map.css. */
const LOOKS = { well: undefined, warn: "open", bad: "out", unknown: "unknown", empty: "empty" };
export type TileLook = keyof typeof LOOKS;

/** `label` is the full description, for the tooltip and for screen readers. */
type Props = { name: string; words?: string; look: TileLook; label: string };

export const Tile = ({ name, words, look, label }: Props) => (
  <li
    title={label}
    aria-label={label}
    data-look={LOOKS[look]}
    style={{ "--tone": "var(--color-bad)" } as CSSProperties}
    className="cell min-h-12 flex-col flex-nowrap gap-y-1 px-0.5 text-xs"
  >
    <b className={clsx("whole", look === "empty" ? "font-normal" : "font-semibold")}>{name}</b>{" "}
    {words && <span className="whitespace-nowrap">{words}</span>}
  </li>
);

/** All in one row where there is room, else in two, and on a phone in `onPhone` columns. */
export function Tiles({ count, onPhone, children }: { count: number; onPhone: number; children: ReactNode }) {
  const columns = { "--wide": count, "--medium": Math.ceil(count / 2), "--phone": onPhone };
  return (
    <ul
      style={columns as CSSProperties}
      className="grid grid-cols-[repeat(var(--n),minmax(0,1fr))] gap-1 [--n:var(--phone)] sm:[--n:var(--medium)] lg:[--n:var(--wide)]"
    >
      {children}
    </ul>
  );
}
