// The map's sheets, their lines, and a cell for each rabbit. Each level is memoized, so a change redraws only its
// cells.
import { type CSSProperties, memo } from "react";
import { present } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/server/live/messages";
import { STATE_LABELS } from "@/lib/model/rabbits/states";
import { gravestMark, MARKS } from "@/components/problems/marks";
import { STATE_LOOKS } from "@/components/rabbit/state-badges";
import type { Matcher } from "@/components/fleet/search/filtering";
import type { MapLayout, MapLine } from "./map-layout";
import { percent, shareUsed } from "@/components/fleet/storage-use";

/**
 * By the length of the longest name: classes with which a cell shows its name only if it is wide enough for all of it.
 * They are written out because Tailwind generates only the classes that it finds whole in the source.
 */
const ROOM_FOR_NAME: [longest: number, className: string][] = [
  [3, "@container cell @min-[3.2ch]:after:content-[attr(data-name)]"],
  [4, "@container cell @min-[4.2ch]:after:content-[attr(data-name)]"],
  [7, "@container cell @min-[7.2ch]:after:content-[attr(data-name)]"],
  [12, "@container cell @min-[12.2ch]:after:content-[attr(data-name)]"],
];

function nameClassOf({ columns, nameLength }: MapLayout): string | undefined {
  return columns > 2 ? undefined : ROOM_FOR_NAME.find(([longest]) => nameLength <= longest)?.[1];
}

type CellProps = { row: FleetRow; layout: MapLayout; dim: boolean; selected: boolean };

const Cell = memo(function Cell({ row, layout, dim, selected }: CellProps) {
  const { name, states, inService, step, problems } = row;
  const StateIcon = STATE_LOOKS[states[0]].Icon;
  // A rabbit that is offline with no problem was powered off on purpose. It takes the colour of its next state, such as
  // drained, and not the red of offline.
  const isOffOnPurpose = states[0] === "offline" && problems.length === 0;
  const { tone } = STATE_LOOKS[(isOffOnPurpose && states[1]) || states[0]];
  const mark = gravestMark(problems);
  const iconUnlessReady = states[0] !== "ready" && StateIcon;
  const Icon = inService && mark ? MARKS[mark].Icon : iconUnlessReady;
  const used = inService ? shareUsed(row) : null;
  const isPlanned = inService && step !== null;
  const facts = present([
    ...states.map((state) => STATE_LABELS[state]),
    mark && MARKS[mark].words.toLowerCase(),
    isPlanned && "work planned",
    Boolean(used) && `${percent(used ?? 0)} used`,
  ]);
  const nameClass = nameClassOf(layout);
  const toneStyle = inService ? undefined : { "--tone": `var(--color-${tone})` };
  const style = used ? { "--used": percent(used) } : toneStyle;
  return (
    <button
      type="button"
      tabIndex={-1}
      data-rabbit={name}
      data-look={inService ? (mark ?? undefined) : "out"}
      data-used={used ? "" : undefined}
      data-planned={isPlanned || undefined}
      data-dim={dim || undefined}
      aria-pressed={selected}
      aria-label={`${name}: ${facts.join(", ")}`}
      data-name={nameClass && name.slice(layout.prefix.length)}
      className={nameClass ?? "cell"}
      style={style as CSSProperties | undefined}
    >
      {Icon && <Icon aria-hidden strokeWidth={2.5} />}
    </button>
  );
});

/** The user's filter and selection. A rabbit that neither matches the filter nor is selected is dimmed. */
export type Choice = { matches: Matcher; selected: ReadonlySet<string> };
type Fleet = { rows: FleetRow[]; layout: MapLayout; choice: Choice };

/** Whether every cell of a line has the same row as before, and is dimmed and selected as before. */
function looksTheSame({ members }: MapLine, before: Fleet, after: Fleet): boolean {
  const [was, is] = [before.choice, after.choice];
  const isChosenAlike = (row: FleetRow | undefined) =>
    !row || (was.matches(row) === is.matches(row) && was.selected.has(row.name) === is.selected.has(row.name));
  return members.every((at) => before.rows[at] === after.rows[at] && (was === is || isChosenAlike(after.rows[at])));
}

const Line = memo(
  function Line({ line: { group, caption, members }, rows, layout, choice }: Fleet & { line: MapLine }) {
    return (
      <div className="map-line">
        {caption ? (
          <button type="button" tabIndex={-1} data-group={group} title={group} aria-label={`Select all of ${group}`}>
            {caption}
          </button>
        ) : (
          <span />
        )}
        {members
          .flatMap((at) => rows[at] ?? [])
          .map((row) => {
            const selected = choice.selected.has(row.name);
            const dim = !selected && !choice.matches(row);
            return <Cell key={row.name} row={row} layout={layout} dim={dim} selected={selected} />;
          })}
      </div>
    );
  },
  (before, after) => before.line === after.line && looksTheSame(after.line, before, after),
);

type SheetProps = Fleet & { lines: MapLine[] };

export const MapSheet = memo(
  function MapSheet({ lines, ...fleet }: SheetProps) {
    return (
      <div className="map-sheet">
        {lines.map((line, at) => (
          <Line key={at} line={line} {...fleet} />
        ))}
      </div>
    );
  },
  (before, after) => before.lines === after.lines && after.lines.every((line) => looksTheSame(line, before, after)),
);

/**
 * A sheet's placeholder. It has exactly the sheet's size, so that nothing moves under the pointer when the cells
 * appear.
 */
export const SheetOutline = ({ lines }: SheetProps) => (
  <div className="map-sheet">
    {lines.map(({ caption }, at) => (
      <div key={at} className="map-line">
        <span>{caption}</span>
        <i />
      </div>
    ))}
  </div>
);
