import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { plural } from "@/lib/common/words";
import { type ListedDrive, needsSomeone } from "@/lib/model/hardware/drive-list";
import { isWorking } from "@/lib/model/hardware/drives";
import type { Picker } from "@/components/fleet/use-selection";
import { usePushed } from "@/components/live/hooks";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Failure } from "@/components/ui/notice";
import { DriveStatus, LastNote, Unknown, Wear } from "./drive-cells";
import { type DriveView, isDefaultView, pathOf, queryOf } from "./drive-view";
import { useRangePick } from "./use-range-pick";

export const ROW_HEIGHT = 36;

const CELLS = "*:px-1.5 *:first:pl-3 *:last:pr-4 md:*:px-2 md:*:first:pl-4";

type Props = {
  reply: ReplyOf<"drives">;
  view: DriveView;
  /** The first and the last row to draw, as indexes into the whole list. `reply` holds only a part of that list. */
  first: number;
  last: number;
  /** The rabbits of all matching drives. */
  rabbits: string[];
  selected: ReadonlySet<string>;
  picker: Picker;
};

function ProblemOf({ drive }: { drive: ListedDrive }) {
  const code = isWorking(drive) ? "worn-drive" : "failed-drive";
  const row = usePushed("rows").find(({ name }) => name === drive.rabbit);
  const problem = row?.problems.find((one) => one.code === code);
  return problem && <LastNote problem={problem} />;
}

function Cells({ drive, wornAt }: { drive: ListedDrive; wornAt: number }) {
  const { rabbit, slot, serial, model, firmware, wear } = drive;
  return (
    <>
      <td className="max-md:leading-4">
        <Hostlist link of={rabbit} />
        <div className="text-xs text-muted md:hidden">{serial}</div>
      </td>
      <td className="leading-4">{slot}</td>
      <td className="max-md:leading-4">
        <div className="flex">
          <DriveStatus drive={drive} />
        </div>
        <div className="text-xs text-muted md:hidden">{firmware}</div>
      </td>
      <td>
        <Wear wear={wear} wornAt={wornAt} />
      </td>
      <td className="max-md:hidden">{serial ?? <Unknown />}</td>
      <td className="max-md:hidden">{firmware ?? <Unknown />}</td>
      <td className="whitespace-nowrap text-muted max-2xl:hidden">{model ?? <Unknown />}</td>
      <td className="max-w-0 max-lg:hidden">{needsSomeone(drive, wornAt) && <ProblemOf drive={drive} />}</td>
    </>
  );
}

const ORDERS = {
  rabbit: { label: "Rabbit", direction: "ascending", Arrow: ArrowUp },
  wear: { label: "Wear", direction: "descending", Arrow: ArrowDown },
} as const;

/**
 * A column heading that sorts the table. In the default view it does not, since that always has the worst drives first.
 */
function Sortable({ view, by, className }: { view: DriveView; by: keyof typeof ORDERS; className: string }) {
  const { label, direction, Arrow } = ORDERS[by];
  if (isDefaultView(view)) return <th className={className}>{label}</th>;
  const isSorted = (view.sort || "rabbit") === by;
  return (
    <th className={className} aria-sort={isSorted ? direction : undefined}>
      <Link
        href={pathOf({ ...view, sort: by })}
        scroll={false}
        className={clsx("inline-flex h-6 items-center gap-0.5 hover:text-ink", isSorted && "text-ink")}
      >
        {label} {isSorted && <Arrow aria-hidden className="size-3.5" />}
      </Link>
    </th>
  );
}

export function DriveTable({ reply, view, first, last, rabbits, selected, picker }: Props) {
  const { drives, offset, total, fleet } = reply;
  const { pick, error } = useRangePick(queryOf(view), drives, picker);
  return (
    <div className="overflow-clip rounded-b-lg border-t" style={{ paddingBottom: (total - 1 - last) * ROW_HEIGHT }}>
      {error && (
        <div className="fixed inset-x-4 top-14 z-20 mx-auto max-w-xl rounded-md bg-panel shadow-xl">
          <Failure error={{ message: `The range was not selected. ${error.message}` }} />
        </div>
      )}
      <table aria-rowcount={total + 1} className="w-full text-left [overflow-anchor:none]">
        <thead className="top-12 z-10 bg-panel text-xs text-muted md:sticky">
          <tr aria-rowindex={1} className={clsx("h-8 *:font-medium", CELLS)}>
            <td className="w-8 md:w-10">
              <input
                type="checkbox"
                aria-label={`Select all ${plural(rabbits.length, "rabbit")} shown`}
                className="block"
                checked={rabbits.every((name) => selected.has(name))}
                onChange={({ target }) => picker.set(rabbits, target.checked)}
              />
            </td>
            <Sortable view={view} by="rabbit" className="md:w-28" />
            <th className="md:w-22">Slot</th>
            <th className="md:w-32">Status</th>
            <Sortable view={view} by="wear" className="md:w-36" />
            <th className="w-36 max-md:hidden">Serial number</th>
            <th className="w-28 max-md:hidden">Firmware</th>
            <th className="w-40 max-2xl:hidden">Model</th>
            <th className="max-lg:hidden">
              <span className={clsx(!drives.some((drive) => needsSomeone(drive, fleet.wornAt)) && "sr-only")}>
                Last note
              </span>
            </th>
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
                className={clsx("border-t hover:bg-well has-checked:bg-accent/8", CELLS)}
              >
                {drive ? (
                  <>
                    <td>
                      <input
                        type="checkbox"
                        aria-label={`Select ${drive.rabbit}`}
                        className="block"
                        checked={selected.has(drive.rabbit)}
                        onChange={({ target, nativeEvent }) =>
                          pick(drive, target.checked, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
                        }
                      />
                    </td>
                    <Cells drive={drive} wornAt={fleet.wornAt} />
                  </>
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
