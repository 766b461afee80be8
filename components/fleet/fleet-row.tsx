import { CircleAlert } from "lucide-react";
import { memo } from "react";
import { groupBy } from "@/lib/common/collections";
import { bytes } from "@/lib/common/words";
import type { FleetRow } from "@/lib/live/messages";
import { DESCRIPTORS } from "@/lib/actions/actions";
import { unknownAmong } from "@/lib/model/problems/problem";
import { whyOf } from "@/lib/model/rabbits/why";
import { taintText } from "@/lib/model/pods/taints";
import { WhoAndWhen } from "../rabbit/attribution";
import { StateBadges } from "../rabbit/state-badges";
import { Link } from "../ui/link";
import { Meter } from "../ui/meter";
import { Time } from "../ui/time";
import { notableTaints } from "./filtering";
import { percent, shareUsed } from "./storage-use";

export const ROW_HEIGHT = 44;

const Unknown = () => <span className="text-muted italic">unknown</span>;

function Count({ of, href }: { of: number | null; href: string }) {
  if (!of) return of === null ? <Unknown /> : <span className="text-muted">0</span>;
  return (
    <Link href={href} className="link">
      {of}
    </Link>
  );
}

function Used({ row }: { row: FleetRow }) {
  const share = shareUsed(row);
  if (share === null) return <Unknown />;
  return (
    <div className="flex items-center gap-2" title={`${bytes(row.allocated ?? 0)} of ${bytes(row.capacity ?? 0)}`}>
      <Meter share={share} className="w-10" />
      <span className={share ? "" : "text-muted"}>{percent(share)}</span>
    </div>
  );
}

function Taints({ row }: { row: FleetRow }) {
  if (!row.nodeKnown) return <Unknown />;
  const byKey = [...groupBy(notableTaints(row), ({ key }) => key)];
  return (
    <div className="line-clamp-2 font-mono text-xs text-muted" title={row.taints.map(taintText).join("\n")}>
      {byKey.map(([key]) => key.replace("node.kubernetes.io/", "")).join(", ")}
    </div>
  );
}

/** What is under way says more than why it began. What is only planned says less than that it is safe to power off. */
function Outlook({ row: { step, powerOff } }: { row: FleetRow }) {
  if (!step || (step.planned && powerOff))
    return powerOff && <div className="truncate text-xs text-good">{powerOff}</div>;
  const { action, actor, state, message, planned, expectedAt } = step;
  const what = `${DESCRIPTORS[action].label} ${planned ? "planned " : ""}by ${actor}`;
  return (
    <div
      title={message ?? undefined}
      className={`truncate text-xs ${state === "needs-answer" ? "text-warn" : "text-held"}`}
    >
      {planned && expectedAt ? (
        <>
          {what} for <Time at={expectedAt} as="expected" />
        </>
      ) : (
        `${what}: ${message ?? "running"}`
      )}
    </div>
  );
}

type Props = {
  row: FleetRow;
  index: number;
  selected: boolean;
  onPick: (name: string, chosen: boolean, range: boolean) => void;
};

export const TableRow = memo(function TableRow({ row, index, selected, onPick }: Props) {
  const { name } = row;
  const attention = unknownAmong(row.problems);
  const { text: why, hasReason } = whyOf(row);
  return (
    <tr
      aria-rowindex={index + 2}
      style={{ height: ROW_HEIGHT }}
      className="border-t *:px-2 hover:bg-well has-checked:bg-accent/8"
    >
      <td>
        <input
          type="checkbox"
          aria-label={`Select ${name}`}
          className="ml-1 block"
          checked={selected}
          onChange={({ target, nativeEvent }) =>
            onPick(name, target.checked, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
          }
        />
      </td>
      <td>
        <div className="flex items-center gap-1.5">
          <Link href={`/rabbits/${name}`} className="truncate font-medium hover:underline">
            {name}
          </Link>
          {attention.length > 0 && (
            <CircleAlert className="size-3.5 shrink-0 text-warn" aria-label="Needs attention">
              <title>{attention.map(({ text }) => text).join(". ")}</title>
            </CircleAlert>
          )}
        </div>
        <div className="truncate text-xs text-muted md:hidden">{why}</div>
      </td>
      <td>
        <div className="flex max-h-10 flex-wrap gap-x-2.5 overflow-hidden max-md:text-xs max-md:*:shrink max-md:*:whitespace-normal">
          <StateBadges states={row.states} status={row.status} />
        </div>
      </td>
      <td className="max-md:hidden">
        <div title={why} className={`truncate ${hasReason ? "" : "text-muted"}`}>
          {why}
        </div>
        <div className="flex gap-2 text-xs whitespace-nowrap *:first:max-w-full *:first:shrink-0 *:first:truncate">
          {row.notes.length > 0 && <WhoAndWhen notes={row.notes} />}
          <Outlook row={row} />
        </div>
      </td>
      <td className="text-right">
        <Count of={row.jobCount} href={`/rabbits/${name}#jobs`} />
      </td>
      <td className="pl-6! max-lg:hidden">
        <Used row={row} />
      </td>
      <td className="pl-6! max-xl:hidden">
        <Taints row={row} />
      </td>
      <td className="pr-4! text-right max-md:hidden">
        <Count of={row.terminatingCount} href={`/rabbits/${name}#pods`} />
      </td>
    </tr>
  );
});
