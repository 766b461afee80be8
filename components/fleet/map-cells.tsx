import { CircleAlert } from "lucide-react";
import { memo } from "react";
import type { FleetRow } from "@/lib/live/messages";
import { STATE_LABELS } from "@/lib/rabbits/states";
import { STATE_LOOKS } from "../rabbit/state-badges";
import { TONES } from "../ui/tones";
import type { Matcher } from "./filtering";
import type { Group } from "./map-groups";

const Cell = memo(function Cell({ row, dim, selected }: { row: FleetRow; dim: boolean; selected: boolean }) {
  const { tone, Icon } = STATE_LOOKS[row.states[0]];
  const fine = row.states[0] === "ready";
  const flagged = row.attention.length > 0;
  return (
    <button
      type="button"
      tabIndex={-1}
      data-rabbit={row.name}
      data-fine={fine || undefined}
      data-dim={dim || undefined}
      aria-pressed={selected}
      aria-label={`${row.name}: ${row.states.map((state) => STATE_LABELS[state]).join(", ")}${flagged ? ", needs attention" : ""}`}
      className={`cell ${TONES[tone]}`}
    >
      {fine ? flagged && <CircleAlert aria-hidden strokeWidth={2.5} /> : <Icon aria-hidden strokeWidth={2.5} />}
    </button>
  );
});

/** A rabbit that neither matches the filter nor is selected is dimmed. */
export type Marks = { matches: Matcher; selected: ReadonlySet<string> };
type Fleet = { rows: FleetRow[]; marks: Marks };

function looksTheSame({ members }: Group, before: Fleet, after: Fleet): boolean {
  const [was, is] = [before.marks, after.marks];
  const markedAlike = (row: FleetRow | undefined) =>
    !row || (was.matches(row) === is.matches(row) && was.selected.has(row.name) === is.selected.has(row.name));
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
              return <Cell key={row.name} row={row} dim={!selected && !marks.matches(row)} selected={selected} />;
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
