import clsx from "clsx";
import { ChevronDown, ChevronUp } from "lucide-react";
import { useCallback, useEffect, useRef } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { TableRow } from "./table-row";
import { useRowsInView } from "./use-rows-in-view";
import type { Picker } from "@/components/fleet/use-selection";

/** `descends` marks the columns whose first click puts the highest or newest first. */
const COLUMNS = [
  { key: "name", label: "Rabbit", className: "w-32 md:w-36", descends: false },
  { key: "state", label: "State", className: "md:w-46", descends: false },
  { key: "reason", label: "Reason", className: "max-md:hidden", descends: true },
  { key: "jobs", label: "Jobs", className: "w-15 text-right max-md:pr-4!", descends: true },
  { key: "drives", label: "Drives", className: "w-19 text-right max-lg:hidden", descends: false },
  { key: "computes", label: "Computes", className: "w-23 text-right max-lg:hidden", descends: false },
  { key: "use", label: "Used", className: "w-26 pl-5! max-xl:hidden", descends: true },
  { key: "taints", label: "Taints", className: "w-32 max-lg:hidden", descends: true },
  { key: "terminating", label: "Terminating", className: "w-27 pr-4! text-right max-md:hidden", descends: true },
];

type Props = {
  rows: FleetRow[];
  sort: string;
  onSort: (sort: string) => void;
  selected: ReadonlySet<string>;
  picker: Picker;
};

const namesOf = (rows: FleetRow[]) => rows.map(({ name }) => name);

export function FleetTable({ rows, sort, onSort, selected, picker }: Props) {
  const { ref, measure, from, to, above, below } = useRowsInView(rows);

  // In a ref, so that `onPick` keeps its identity when the rows change, and the memoized rows are not all redrawn.
  const order = useRef(rows);
  useEffect(() => void (order.current = rows), [rows]);
  const onPick = useCallback(
    (name: string, chosen: boolean, range: boolean) => picker.pick(name, chosen, range ? namesOf(order.current) : null),
    [picker],
  );

  return (
    <div ref={ref}>
      {rows.length === 0 ? (
        <p className="border-t px-4 py-2.5 text-muted">No rabbit matches.</p>
      ) : (
        <div className="overflow-clip rounded-b-lg border-t" style={{ paddingBottom: below }}>
          <table aria-rowcount={rows.length + 1} className="w-full table-fixed text-left [overflow-anchor:none]">
            <thead className="top-12 z-10 bg-panel text-xs text-muted md:sticky">
              <tr aria-rowindex={1} className="h-8 *:px-2">
                <td className="w-10 pl-4!">
                  <input
                    type="checkbox"
                    aria-label={`Select all ${rows.length} shown`}
                    className="block"
                    checked={rows.every(({ name }) => selected.has(name))}
                    onChange={({ target }) => picker.set(namesOf(rows), target.checked)}
                  />
                </td>
                {COLUMNS.map(({ key, label, className, descends }) => {
                  const sorted = sort.replace(/^-/, "") === key;
                  const down = descends !== sort.startsWith("-");
                  const direction = down ? "descending" : "ascending";
                  const Arrow = down ? ChevronDown : ChevronUp;
                  return (
                    <th key={key} className={className} aria-sort={sorted ? direction : undefined}>
                      <button
                        type="button"
                        onClick={() => onSort(sort === key ? `-${key}` : key)}
                        className={clsx("inline-flex h-6 items-center gap-0.5 font-medium", sorted && "text-ink")}
                      >
                        {label}
                        {sorted && <Arrow aria-hidden className="size-3.5" />}
                      </button>
                    </th>
                  );
                })}
              </tr>
            </thead>
            <tbody>
              {from > 0 && <tr aria-hidden style={{ height: above }} />}
              {rows.slice(from, to).map((row, at) => (
                <TableRow
                  key={row.name}
                  row={row}
                  index={from + at}
                  selected={selected.has(row.name)}
                  onPick={onPick}
                  measure={measure}
                />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </div>
  );
}
