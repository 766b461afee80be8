import clsx from "clsx";
import { memo } from "react";
import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import { unique } from "@/lib/common/collections";
import { bytes } from "@/lib/common/words";
import type { FleetRow } from "@/lib/server/live/messages";
import { DRIVE_FLOOR, EXPECTED_DRIVES } from "@/lib/model/hardware/drives";
import { taintText } from "@/lib/model/pods/taints";
import { whyOf } from "@/lib/model/rabbits/why";
import { gravestMark, MARKS } from "@/components/problems/marks";
import { WhoAndWhen } from "@/components/rabbit/attribution";
import { StateBadges } from "@/components/rabbit/state-badges";
import { Link } from "@/components/ui/controls/link";
import { Meter } from "@/components/ui/meter";
import { Person } from "@/components/ui/text/person";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";
import { TONES } from "@/components/ui/tones";
import { notableTaints } from "@/components/fleet/search/filtering";
import { percent, shareUsed } from "@/components/fleet/storage-use";

const Unknown = () => (
  <span title="Unknown" className="text-muted">
    <span aria-hidden>?</span>
    <span className="sr-only">unknown</span>
  </span>
);

/** Zero is drawn as an empty cell, so that the other counts stand out. */
function Count({ of, href }: { of: number | null; href: string }) {
  return of === null ? <Unknown /> : of > 0 && <Link href={href}>{of}</Link>;
}

/** How many drives or links are ready. `least` is the fewest with which the rabbit still works. */
function Ready({ count, all, least }: { count: number | null; all: number; least: number }) {
  if (count === null) return <Unknown />;
  if (count >= all) return <span className="text-muted">{count}</span>;
  return (
    <span className={clsx("font-medium whitespace-nowrap", count < least ? "text-bad" : "text-warn")}>
      {count} of {all}
    </span>
  );
}

function Used({ row }: { row: FleetRow }) {
  const share = shareUsed(row);
  if (!share) return share === null && <Unknown />;
  return (
    <div className="flex items-center gap-2" title={`${bytes(row.allocated ?? 0)} of ${bytes(row.capacity ?? 0)}`}>
      <Meter share={share} className="w-8" />
      {percent(share)}
    </div>
  );
}

/**
 * Kubernetes' and NNF's own keys are shown without their prefix. Other keys are whole, and may wrap after a slash or a
 * dot.
 */
function Taints({ row }: { row: FleetRow }) {
  if (!row.nodeKnown) return <Unknown />;
  const keys = unique(
    notableTaints(row).map(({ key }) => key.replace(/^(node\.kubernetes\.io\/|cray\.nnf\.node\.)/, "")),
  );
  return keys.map((key) => (
    <div key={key} title={row.taints.map(taintText).join("\n")}>
      {key.split(/(?<=[./])/).map((piece, at) => (
        <span key={at} className="whole">
          {piece}
        </span>
      ))}
    </div>
  ));
}

/**
 * The rabbit's unfinished step, or else that it is safe to power off. A step that is only planned matters less than
 * being safe to power off, and gives way to that.
 */
function Outlook({ row: { step, powerOff } }: { row: FleetRow }) {
  if (!step || (step.planned && powerOff)) return powerOff && <span className="text-good">{powerOff}</span>;
  const { action, actor, state, message, planned, expectedAt } = step;
  return (
    <span className={state === "needs-answer" ? "text-warn" : "text-held"}>
      {DESCRIPTORS[action].label} {planned && "planned "}by <Person name={actor} />
      {planned && expectedAt ? (
        <>
          {" "}
          for <Time at={expectedAt} />
        </>
      ) : (
        <Prose text={`: ${message ?? "running"}`} />
      )}
    </span>
  );
}

function Reason({ row }: { row: FleetRow }) {
  const { text } = whyOf(row);
  return (
    <div className="flex flex-wrap gap-x-2">
      {text && (
        <span className="min-w-0">
          <Prose text={text} />
        </span>
      )}{" "}
      <WhoAndWhen causes={row.notes} /> <Outlook row={row} />
    </div>
  );
}

type Props = {
  row: FleetRow;
  index: number;
  selected: boolean;
  onPick: (name: string, chosen: boolean, range: boolean) => void;
  /** A row is as high as its text needs, which the table has to know. */
  measure: (row: Element | null) => void;
};

export const TableRow = memo(function TableRow({ row, index, selected, onPick, measure }: Props) {
  const { name, problems } = row;
  const mark = gravestMark(problems);
  const look = mark && MARKS[mark];
  return (
    <tr
      ref={measure}
      data-index={index}
      aria-rowindex={index + 2}
      className="border-t align-top *:px-2 *:py-2 hover:bg-well has-checked:bg-held-tint"
    >
      <td className="pl-4!">
        <input
          type="checkbox"
          aria-label={`Select ${name}`}
          className="mt-0.5 block"
          checked={selected}
          onChange={({ target, nativeEvent }) =>
            onPick(name, target.checked, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
          }
        />
      </td>
      <td>
        <div className="flex items-center gap-1.5">
          <Link href={`/rabbits/${name}`} className="link min-w-0">
            {name}
          </Link>
          {look && <look.Icon aria-label={look.words} className={clsx("size-3.5 shrink-0", TONES[look.tone])} />}
        </div>
      </td>
      <td>
        <div className="flex flex-wrap gap-x-2.5 *:shrink *:whitespace-normal">
          <StateBadges states={row.states} status={row.status} />
        </div>
        {/* On a phone it runs under the name and the count of jobs too. */}
        <div className="-mr-14 -ml-32 text-xs text-muted md:hidden">
          <Prose text={whyOf(row).text ?? ""} />
        </div>
      </td>
      <td className="max-md:hidden">
        <Reason row={row} />
      </td>
      <td className="text-right max-md:pr-4!">
        <Count of={row.jobCount} href={`/rabbits/${name}#jobs`} />
      </td>
      <td className="text-right max-lg:hidden">
        <Ready count={row.readyDrives} all={EXPECTED_DRIVES} least={DRIVE_FLOOR} />
      </td>
      <td className="text-right max-lg:hidden">
        <Ready count={row.readyLinks} all={row.computeCount} least={1} />
      </td>
      <td className="pl-5! max-xl:hidden">
        <Used row={row} />
      </td>
      <td className="max-lg:hidden">
        <Taints row={row} />
      </td>
      <td className="pr-4! text-right max-md:hidden">
        <Count of={row.terminatingCount} href={`/rabbits/${name}#pods`} />
      </td>
    </tr>
  );
});
