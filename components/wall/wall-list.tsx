// The fleet's list on the wall. Each line's height is estimated from its text, to work out how many fit on a page.
import { CircleCheck } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { present } from "@/lib/common/collections";
import { personText } from "@/lib/common/people";
import { plural } from "@/lib/common/words";
import { isPressing, type ListEntry, SECTIONS, stateToSay } from "@/lib/model/fleet/fleet-list";
import { EntryAge, EntryDetails, EntryIcon, EntryWords } from "@/components/fleet/list/entry-parts";
import { useAllClear } from "@/components/fleet/list/use-fleet-list";
import { useIsLive } from "@/components/live/hooks";
import { Badge } from "@/components/ui/badge";
import { useClock } from "@/components/ui/text/clock";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Person } from "@/components/ui/text/person";
import { pageOf } from "./paging";

const TURN_EVERY = 10_000;

// Sizes, in rem.
const TEXT_LINE_HEIGHT = 1.25;
const ROW_PADDING = 0.5;
const HEADING_HEIGHT = 1.25;
const ALL_CLEAR_HEIGHT = 4;
const MEAN_LETTER_WIDTH = 0.5;
/** What the icon, the name and the age take of a row's width. */
const WIDTH_BESIDE_TEXT = 15;

const MOST_LINES = 3;
/** A longer hostlist is replaced by a count, since nobody can click to see the rest of it. */
const LONGEST_NAME = 18;

/** The size of what `ref` goes on, in rem. */
function useSize() {
  const ref = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 40, height: 20 });
  useEffect(() => {
    const observer = new ResizeObserver(([box]) => {
      const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
      if (box) setSize({ width: box.contentRect.width / rem, height: box.contentRect.height / rem });
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}

/** Stands in for a due time when a line's length is estimated. */
const SAMPLE_DUE_TEXT = "due Wed Dec 30, 08:00";

/** How many lines of text an entry needs. Its details are shown only if the whole entry then fits on two lines. */
function fitOf(entry: ListEntry, width: number): { lines: number; hasDetails: boolean } {
  const linesOf = (parts: (string | false | null | undefined)[]) =>
    Math.ceil((present(parts).join(" · ").length * MEAN_LETTER_WIDTH) / Math.max(1, width - WIDTH_BESIDE_TEXT)) || 1;
  const fault = [stateToSay(entry), entry.text, entry.who?.by && personText(entry.who.by)];
  const whole = linesOf([...fault, ...entry.details, entry.dueBy && SAMPLE_DUE_TEXT]);
  return whole <= 2
    ? { lines: whole, hasDetails: true }
    : { lines: Math.min(MOST_LINES, linesOf(fault)), hasDetails: false };
}

function Name({ entry: { name, rabbits } }: { entry: ListEntry }) {
  if (rabbits.length === 0) return name;
  return rabbits.length > 1 && name.length > LONGEST_NAME ? plural(rabbits.length, "rabbit") : <Hostlist of={name} />;
}

const Line = ({ entry, lines, hasDetails }: { entry: ListEntry } & ReturnType<typeof fitOf>) => (
  <li
    style={{ height: `${lines * TEXT_LINE_HEIGHT + ROW_PADDING}rem` }}
    className={`col-span-full grid grid-cols-subgrid items-start px-3 py-1 text-base leading-5 shadow-[0_-1px_var(--color-line)] ${entry.urgent ? "bg-bad-tint" : ""}`}
  >
    <EntryIcon entry={entry} />
    <b className="max-w-48 truncate font-semibold">
      <Name entry={entry} />
    </b>{" "}
    <span className="flex min-w-0 gap-3">
      <span className="line-clamp-1 grow basis-0" style={{ WebkitLineClamp: lines }}>
        <EntryWords entry={entry} />
        {hasDetails && <EntryDetails entry={entry} />}
      </span>{" "}
      <span className="text-sm text-muted empty:hidden">{entry.who?.by && <Person name={entry.who.by} plain />}</span>{" "}
      <span className="text-sm text-muted">
        <EntryAge entry={entry} />
      </span>
    </span>
  </li>
);

export function WallList({ entries }: { entries: ListEntry[] }) {
  const [ref, { width, height }] = useSize();
  const turn = useClock(
    () => Math.floor(Date.now() / TURN_EVERY),
    () => 0,
  );
  const allClear = useAllClear();
  const live = useIsLive();
  const isCalm = entries[0]?.section !== "attention";
  const headings = new Set(entries.map(({ section }) => section)).size;
  const room = height - headings * HEADING_HEIGHT - (isCalm ? ALL_CLEAR_HEIGHT : 0);
  const heightOf = (entry: ListEntry) => fitOf(entry, width).lines * TEXT_LINE_HEIGHT + ROW_PADDING;
  const { shown, page, pages } = pageOf(entries, [isPressing, ({ urgent }) => urgent], { heightOf, room }, turn);
  return (
    <div ref={ref} className="panel relative min-h-0 overflow-hidden">
      {isCalm && (
        <p
          style={{ height: entries.length > 0 ? `${ALL_CLEAR_HEIGHT}rem` : "100%" }}
          className="grid place-content-center px-3 text-xl *:whitespace-normal **:[svg]:size-6"
        >
          {live ? (
            <Badge tone="good" Icon={CircleCheck}>
              {allClear}
            </Badge>
          ) : (
            "What needs attention is unknown."
          )}
        </p>
      )}
      <div className="grid grid-cols-[auto_auto_minmax(0,1fr)] gap-x-2">
        {Object.entries(SECTIONS).map(([section, title]) => {
          const here = shown.filter((entry) => entry.section === section);
          return (
            here.length > 0 && (
              <section key={section} aria-label={title} className="col-span-full grid grid-cols-subgrid">
                <h2
                  style={{ lineHeight: `${HEADING_HEIGHT}rem` }}
                  className="col-span-full bg-well px-3 text-xs font-semibold text-muted"
                >
                  {title}
                </h2>
                <ul className="col-span-full grid grid-cols-subgrid">
                  {here.map((entry, at) => (
                    <Line key={at} entry={entry} {...fitOf(entry, width)} />
                  ))}
                </ul>
              </section>
            )
          );
        })}
      </div>
      {pages > 1 && (
        <p style={{ lineHeight: `${HEADING_HEIGHT}rem` }} className="absolute top-0 right-3 text-xs text-muted">
          Page {page} of {pages}
        </p>
      )}
    </div>
  );
}
