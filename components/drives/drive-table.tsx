import { useEffect, useRef } from "react";
import type { ReplyOf } from "@/lib/api/endpoints";
import type { ListedDrive } from "@/lib/model/hardware/drive-list";
import type { Picker } from "../fleet/use-selection";
import { Link } from "../ui/link";
import { PartStatus, Unknown, Wear } from "./drive-cells";

export const ROW_HEIGHT = 42;

type Props = {
  reply: ReplyOf<"drives">;
  /** The rows to draw, as places in the whole list. */
  first: number;
  last: number;
  /** The rabbits of all matching drives. */
  rabbits: string[];
  down: ReadonlySet<string>;
  selected: ReadonlySet<string>;
  picker: Picker;
};

type CellsProps = Pick<Props, "down" | "selected"> & {
  drive: ListedDrive;
  onPick: (chosen: boolean, isRange: boolean) => void;
};

function Cells({ drive, down, selected, onPick }: CellsProps) {
  const { rabbit, slot, status, serial, model, firmware, wear } = drive;
  return (
    <>
      <td>
        <input
          type="checkbox"
          aria-label={`Select ${rabbit}`}
          className="ml-1 block"
          checked={selected.has(rabbit)}
          onChange={({ target, nativeEvent }) =>
            onPick(target.checked, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
          }
        />
      </td>
      <td>
        <Link href={`/rabbits/${rabbit}`} className="font-medium hover:underline">
          {rabbit}
        </Link>
        <div className="truncate font-mono text-xs text-muted md:hidden">{serial}</div>
      </td>
      <td title={slot}>{slot}</td>
      <td className="font-mono text-xs max-md:hidden">{serial ?? <Unknown />}</td>
      <td className="max-lg:hidden">{model ?? <Unknown />}</td>
      <td className="font-mono text-xs max-md:hidden">{firmware ?? <Unknown />}</td>
      <td className="text-right">
        <Wear wear={wear} />
      </td>
      <td className="pl-3! md:pl-6!">
        {down.has(rabbit) ? (
          <span className="text-muted" title={`${status} when the rabbit, which is down, last reported`}>
            Was {status}
          </span>
        ) : (
          <PartStatus status={status} />
        )}
        <div className="truncate font-mono text-xs text-muted md:hidden">{firmware}</div>
      </td>
    </>
  );
}

export function DriveTable({ reply: { drives, offset, total }, first, last, ...props }: Props) {
  const { rabbits, selected, picker } = props;
  // A range goes by rows, as one rabbit's drives lie far apart in the order of wear. Only a part of them is at hand.
  const passed = useRef({ lastPick: -1, rabbitAt: new Map<number, string>() });
  useEffect(
    () => drives.forEach(({ rabbit }, at) => passed.current.rabbitAt.set(offset + at, rabbit)),
    [drives, offset],
  );
  function pick(index: number, chosen: boolean, isRange: boolean) {
    const { lastPick, rabbitAt } = passed.current;
    const from = isRange && lastPick >= 0 ? lastPick : index;
    const rows = Array.from({ length: Math.abs(index - from) + 1 }, (_, at) => Math.min(index, from) + at);
    picker.set(
      rows.flatMap((row) => rabbitAt.get(row) ?? []),
      chosen,
    );
    passed.current.lastPick = index;
  }
  return (
    <div className="panel overflow-clip" style={{ paddingBottom: (total - 1 - last) * ROW_HEIGHT }}>
      <table aria-rowcount={total + 1} className="w-full table-fixed text-left [overflow-anchor:none]">
        <thead className="top-12 z-10 bg-panel text-xs text-muted md:sticky">
          <tr aria-rowindex={1} className="h-9 *:px-1 *:font-medium md:*:px-2">
            <td className="w-8 md:w-9">
              <input
                type="checkbox"
                aria-label={`Select all ${rabbits.length} rabbits shown`}
                className="ml-1 block"
                checked={rabbits.every((name) => selected.has(name))}
                onChange={({ target }) => picker.set(rabbits, target.checked)}
              />
            </td>
            <th>Rabbit</th>
            <th className="w-9 md:w-28">Slot</th>
            <th className="max-md:hidden">Serial number</th>
            <th className="max-lg:hidden">Model</th>
            <th className="max-md:hidden">Firmware</th>
            <th className="w-12 text-right md:w-24">Wear</th>
            <th className="w-24 pl-3! md:w-36 md:pl-6!">Status</th>
          </tr>
        </thead>
        <tbody>
          {first > 0 && <tr aria-hidden style={{ height: first * ROW_HEIGHT }} />}
          {Array.from({ length: last - first + 1 }, (_, at) => first + at).map((index) => {
            const drive = drives[index - offset];
            return (
              <tr
                key={index}
                aria-rowindex={index + 2}
                style={{ height: ROW_HEIGHT }}
                className="border-t *:truncate *:px-1 hover:bg-well has-checked:bg-accent/8 md:*:px-2"
              >
                {drive ? (
                  <Cells drive={drive} {...props} onPick={(chosen, isRange) => pick(index, chosen, isRange)} />
                ) : (
                  <td colSpan={3} className="text-muted">
                    Loading…
                  </td>
                )}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
