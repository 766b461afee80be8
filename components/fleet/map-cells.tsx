import { CircleAlert } from "lucide-react";
import { memo } from "react";
import { present } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/live/messages";
import { STATE_LABELS } from "@/lib/model/rabbits/states";
import { STATE_LOOKS } from "../rabbit/state-badges";
import { TONES } from "../ui/tones";
import { type Matcher, needsAttention } from "./filtering";
import type { Group } from "./map-groups";
import { percent, shareUsed } from "./storage-use";
import type { Colouring } from "./use-fleet-view";

/** The shades in globals.css: one for an empty rabbit, and one for each quarter. */
const SHADES = [0, 1, 2, 3, 4];
const shadeOf = (share: number | null) => (share === null ? "unknown" : Math.ceil(share * 4));

export const UseLegend = () => (
  <span aria-hidden className="ml-auto flex items-center gap-0.5 text-xs text-muted [--cell:12px]">
    <span className="mr-1">Empty</span>
    {SHADES.map((shade) => (
      <i key={shade} className="cell" data-use={shade} />
    ))}
    <span className="ml-1">Full</span>
  </span>
);

type CellProps = { row: FleetRow; dim: boolean; selected: boolean; byUse: boolean };

/** By use, a rabbit that is out of service keeps its state's shape in grey, as its space is of no use to anyone. */
const Cell = memo(function Cell({ row, dim, selected, byUse }: CellProps) {
  const { tone, Icon } = STATE_LOOKS[row.states[0]];
  const fine = row.states[0] === "ready";
  const flagged = needsAttention(row);
  const share = shareUsed(row);
  const facts = present([
    ...row.states.map((state) => STATE_LABELS[state]),
    flagged && "needs attention",
    byUse && (share === null ? "use unknown" : `${percent(share)} used`),
  ]);
  const shaded = byUse && row.inService;
  return (
    <button
      type="button"
      tabIndex={-1}
      data-rabbit={row.name}
      data-fine={(fine && !byUse) || undefined}
      data-use={shaded ? shadeOf(share) : undefined}
      data-dim={dim || undefined}
      aria-pressed={selected}
      aria-label={`${row.name}: ${facts.join(", ")}`}
      className={`cell ${TONES[byUse ? "muted" : tone]}`}
    >
      {!shaded &&
        (fine ? flagged && <CircleAlert aria-hidden strokeWidth={2.5} /> : <Icon aria-hidden strokeWidth={2.5} />)}
    </button>
  );
});

/** A rabbit that neither matches the filter nor is selected is dimmed. */
export type Marks = { matches: Matcher; selected: ReadonlySet<string>; colour: Colouring };
type Fleet = { rows: FleetRow[]; marks: Marks };

function looksTheSame({ members }: Group, before: Fleet, after: Fleet): boolean {
  const [was, is] = [before.marks, after.marks];
  const markedAlike = (row: FleetRow | undefined) =>
    !row || (was.matches(row) === is.matches(row) && was.selected.has(row.name) === is.selected.has(row.name));
  if (was.colour !== is.colour) return false;
  return members.every((at) => before.rows[at] === after.rows[at] && (was === is || markedAlike(after.rows[at])));
}

const MapGroup = memo(
  function MapGroup({ group: { label, members }, rows, marks }: Fleet & { group: Group }) {
    return (
      <div>
        {label && (
          <button
            type="button"
            tabIndex={-1}
            data-group={label}
            aria-label={`Select all of ${label}`}
            className="block max-w-40 truncate text-xs text-muted hover:text-ink"
          >
            {label}
          </button>
        )}
        <div className="flex flex-wrap gap-(--gap)">
          {members
            .flatMap((at) => rows[at] ?? [])
            .map((row) => {
              const selected = marks.selected.has(row.name);
              return (
                <Cell
                  key={row.name}
                  row={row}
                  dim={!selected && !marks.matches(row)}
                  selected={selected}
                  byUse={marks.colour === "use"}
                />
              );
            })}
        </div>
      </div>
    );
  },
  (before, after) => before.group === after.group && looksTheSame(after.group, before, after),
);

export const MapSheet = memo(
  function MapSheet({ groups, ...fleet }: Fleet & { groups: Group[] }) {
    return (
      <div className="map-sheet">
        {groups.map((group) => (
          <MapGroup key={group.label} group={group} {...fleet} />
        ))}
      </div>
    );
  },
  (before, after) =>
    before.groups === after.groups && after.groups.every((group) => looksTheSame(group, before, after)),
);

/** Takes up exactly the room that the sheet will, so that nothing moves under the pointer when it is drawn. */
export function SheetOutline({ groups }: { groups: Group[] }) {
  return (
    <div className="map-sheet">
      {groups.map(({ label, members }) => (
        <div key={label} className="outline-of-group">
          {label && <p>{label}</p>}
          <div>
            {members.map((at) => (
              <i key={at} />
            ))}
          </div>
        </div>
      ))}
    </div>
  );
}
