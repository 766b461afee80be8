import { CircleAlert } from "lucide-react";
import { type CSSProperties, memo } from "react";
import type { FleetRow } from "@/lib/live/messages";
import { STATE_LABELS } from "@/lib/rabbits/states";
import { STATE_LOOKS } from "../rabbit/state-badges";
import { TONES } from "../ui/tones";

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

type Props = { label: string; rows: FleetRow[]; lit: ReadonlySet<string> | null; selected: ReadonlySet<string> };

/** What stands in for a group that has not been scrolled into view yet. */
const guessedSize = ({ length }: FleetRow[]) => ({ "--cells": length }) as CSSProperties;

const looksTheSame = (before: Props, after: Props) =>
  before.rows.length === after.rows.length &&
  after.rows.every(
    (row, at) =>
      row === before.rows[at] &&
      (before.lit?.has(row.name) ?? true) === (after.lit?.has(row.name) ?? true) &&
      before.selected.has(row.name) === after.selected.has(row.name),
  );

/** `lit` holds the rabbits that pass the filter, or is null when there is no filter. */
export const MapGroup = memo(function MapGroup({ label, rows, lit, selected }: Props) {
  return (
    <div className="map-group" style={guessedSize(rows)}>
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
        {rows.map((row) => (
          <Cell
            key={row.name}
            row={row}
            dim={lit !== null && !lit.has(row.name) && !selected.has(row.name)}
            selected={selected.has(row.name)}
          />
        ))}
      </div>
    </div>
  );
}, looksTheSame);

/** Takes up exactly the room that the group will, so that nothing moves under the pointer when it is drawn. */
export function GroupOutline({ label, rows }: Pick<Props, "label" | "rows">) {
  return (
    <div className="map-group outline-of-group" style={guessedSize(rows)}>
      {label && <p>{label}</p>}
      <div>
        {rows.map(({ name }) => (
          <i key={name} />
        ))}
      </div>
    </div>
  );
}
