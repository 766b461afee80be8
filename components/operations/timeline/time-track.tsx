// The parts of a chart of the time ahead. They are hidden from screen readers, since each chart has the same in words.
import clsx from "clsx";
import type { ReactNode } from "react";
import { timeTicks } from "@/components/history/ticks";
import { endAfter } from "./time-axis";

const MOST_TICKS = 6;

/** `along` gives a time's position on the axis, from 0 to 100. */
export type Scale = { ticks: { at: number; label: string }[]; along: (time: number) => number };

/** From now until a little past the last of `times`. */
export function scaleOf(now: number, times: number[]): Scale {
  const end = endAfter(times, now);
  return {
    ticks: timeTicks(now, end, MOST_TICKS),
    along: (time) => (100 * (Math.min(end, Math.max(now, time)) - now)) / (end - now),
  };
}

/** How far apart labels must stand, out of 100, on a wide axis and on a narrow one. */
const [ROOM_IF_WIDE, ROOM_IF_NARROW] = [7, 15];

/**
 * The axis's labels. `marks` are named times, such as the due time. A label that would overlap another is left out, and
 * marks win over ordinary ticks.
 */
export function Ticks({
  scale,
  marks = {},
  className,
}: {
  scale: Scale;
  marks?: Record<string, number | null>;
  className?: string;
}) {
  const wanted = [
    ...Object.entries(marks)
      .flatMap(([text, at]) => (at === null ? [] : { text, left: scale.along(at), isMark: true }))
      .toReversed(),
    { text: "Now", left: 0, isMark: false },
    ...scale.ticks.map(({ at, label }) => ({ text: label, left: scale.along(at), isMark: false })),
  ];
  function fitting(room: number) {
    const kept: typeof wanted = [];
    for (const label of wanted) {
      const needed = label.isMark ? room / 2 : room;
      const fitsBeforeEnd = label.left < 100 - room / 3;
      const isClearOfOthers = kept.every(({ left }) => Math.abs(left - label.left) >= needed);
      if (fitsBeforeEnd && isClearOfOthers) kept.push(label);
    }
    return kept;
  }
  const [wide, narrow] = [fitting(ROOM_IF_WIDE), fitting(ROOM_IF_NARROW)];
  return (
    <div aria-hidden className={clsx("@container relative h-5 text-xs", className)}>
      {wanted.map((label, at) => (
        <span
          key={at}
          className={clsx(
            "absolute whitespace-nowrap",
            !wide.includes(label) && "@3xl:hidden",
            !narrow.includes(label) && "@max-3xl:hidden",
            label.left > 0 && "-translate-x-1/2",
            label.isMark ? "font-bold" : "text-muted",
          )}
          style={{ left: `${label.left}%` }}
        >
          {label.text}
        </span>
      ))}
    </div>
  );
}

export const Track = ({ scale, className, children }: { scale: Scale; className?: string; children: ReactNode }) => (
  <div aria-hidden className={clsx("relative min-h-6 self-stretch *:absolute", className)}>
    {scale.ticks.map(({ at }) => (
      <i key={at} className="inset-y-0 border-l" style={{ left: `${scale.along(at)}%` }} />
    ))}
    {children}
  </div>
);

type BarProps = { scale: Scale; from: number; until: number; className: string };

/** `className` sets the bar's colour as a text colour. A bar that lasts until Infinity fades out. */
export const Bar = ({ scale, from, until, className }: BarProps) => (
  <i
    className={clsx(
      "top-1/2 h-3.5 min-w-1 -translate-y-1/2 rounded-sm",
      until === Infinity ? "bg-linear-to-r from-current to-transparent" : "bg-current",
      className,
    )}
    style={{ left: `${scale.along(from)}%`, width: `${scale.along(until) - scale.along(from)}%` }}
  />
);

export const Marker = ({ scale, at, className }: { scale: Scale; at: number; className?: string }) => (
  <i className={clsx("inset-y-0 -ml-px border-l-2 border-ink", className)} style={{ left: `${scale.along(at)}%` }} />
);
