import clsx from "clsx";
import { ChevronDown, ChevronUp } from "lucide-react";
import { useCallback, useEffect, useRef } from "react";
import type { FleetRow } from "@/lib/live/messages";
import { useRowWindow } from "../drives/use-row-window";
import { Empty } from "../ui/panel";
import { ROW_HEIGHT, TableRow } from "./fleet-row";
import type { Picker } from "./use-selection";

/** `descends` marks the columns whose first click puts the highest or newest first. */
const COLUMNS = [
  { key: "name", label: "Rabbit", className: "md:w-40", descends: false },
  { key: "state", label: "State", className: "w-31 md:w-56", descends: false },
  { key: "reason", label: "Reason", className: "max-md:hidden", descends: true },
  { key: "jobs", label: "Jobs", className: "w-12 text-right md:w-20", descends: true },
  { key: "use", label: "Used", className: "w-30 pl-6! max-lg:hidden", descends: true },
  { key: "taints", label: "Taints", className: "w-48 pl-6! max-xl:hidden", descends: true },
  { key: "terminating", label: "Terminating", className: "w-28 pr-4! text-right max-md:hidden", descends: true },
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
  const [ref, first, last] = useRowWindow(rows.length, ROW_HEIGHT);

  const order = useRef(rows);
  useEffect(() => void (order.current = rows), [rows]);
  const onPick = useCallback(
    (name: string, chosen: boolean, range: boolean) => picker.pick(name, chosen, range ? namesOf(order.current) : null),
    [picker],
  );

  return (
    <div ref={ref}>
      {rows.length === 0 ? (
        <Empty>No rabbit matches.</Empty>
      ) : (
        <div className="panel overflow-clip" style={{ paddingBottom: (rows.length - 1 - last) * ROW_HEIGHT }}>
          <table aria-rowcount={rows.length + 1} className="w-full table-fixed text-left [overflow-anchor:none]">
            <thead className="top-12 z-10 bg-panel text-xs text-muted md:sticky">
              <tr aria-rowindex={1} className="h-9 *:px-2">
                <td className="w-9">
                  <input
                    type="checkbox"
                    aria-label={`Select all ${rows.length} shown`}
                    className="ml-1 block"
                    checked={rows.every(({ name }) => selected.has(name))}
                    onChange={({ target }) => picker.set(namesOf(rows), target.checked)}
                  />
                </td>
                {COLUMNS.map(({ key, label, className, descends }) => {
                  const sorted = sort.replace(/^-/, "") === key;
                  const down = descends !== sort.startsWith("-");
                  const Arrow = down ? ChevronDown : ChevronUp;
                  return (
                    <th
                      key={key}
                      className={className}
                      aria-sort={sorted ? (down ? "descending" : "ascending") : undefined}
                    >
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
              {first > 0 && <tr aria-hidden style={{ height: first * ROW_HEIGHT }} />}
              {rows.slice(first, last + 1).map((row, at) => (
                <TableRow
                  key={row.name}
                  row={row}
                  index={first + at}
                  selected={selected.has(row.name)}
                  onPick={onPick}
                />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </div>
  );
}
