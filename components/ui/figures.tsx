import clsx from "clsx";
import type { ReactNode } from "react";
import { Link } from "./controls/link";
import { type Tone, TONES } from "./tones";

/** A row of large figures. On a phone they stand two to a row. */
export const Figures = ({ children }: { children: ReactNode }) => (
  <dl className="grid grid-cols-2 gap-px overflow-hidden rounded-lg border bg-line *:odd:last:max-md:col-span-2 md:auto-cols-fr md:grid-flow-col md:grid-cols-none">
    {children}
  </dl>
);

type Props = {
  label: string;
  /** Null is unknown, which must never look like zero. */
  value: ReactNode;
  /** Beside the figure, such as "of 72". */
  unit?: ReactNode;
  /** Small text below the figure. */
  caption?: ReactNode;
  tone?: Tone;
  /** Leads to exactly what the figure counts. */
  href?: string;
};

export function Figure({ label, value, unit, caption, tone, href }: Props) {
  const text = typeof value === "number" ? value.toLocaleString("en-US") : (value ?? "Unknown");
  const look = clsx("text-figure font-bold tracking-tight", value === null ? TONES.muted : tone && TONES[tone]);
  return (
    <div className="min-w-0 bg-panel px-4 py-3">
      <dt className="text-xs text-muted">{label}</dt>
      <dd className="flex flex-wrap items-baseline gap-x-2">
        {href && value !== null ? (
          <Link href={href} className={clsx(look, "hover:underline")}>
            {text}
          </Link>
        ) : (
          <span className={look}>{text}</span>
        )}{" "}
        {unit && <span className="text-muted sm:text-base">{unit}</span>}
      </dd>
      {caption && <dd className="text-xs text-muted">{caption}</dd>}
    </div>
  );
}
