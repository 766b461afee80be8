import { plural } from "@/lib/common/words";
import {
  hours,
  hoursUnit,
  percent,
  plannedAndFaults,
  spaceText,
  unknownShare,
  wholePercent,
} from "@/lib/record/history/figures";
import type { Report } from "@/lib/record/history/whole-report";
import { Figure, Figures } from "@/components/ui/figures";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/text/time";

const sumOf = (counts: number[]) => counts.reduce((sum, count) => sum + count, 0);

function Availability({ report: { availability, mostlyUnknown, seconds } }: { report: Report }) {
  if (availability === null) return <Figure label="In service" value={null} />;
  if (mostlyUnknown)
    return <Figure label="In service" value={null} caption={`${percent(availability)} of the time watched`} />;
  const caption = seconds.unknown > 0 && `${wholePercent(unknownShare(seconds))} of the period is unknown`;
  return <Figure label="In service" value={percent(availability)} caption={caption} />;
}

export function ReportFigures({ report }: { report: Report }) {
  const { since, historyBegins, availability, mostlyUnknown, seconds, problems, drives, space } = report;
  const faults = sumOf(problems.map(({ count }) => count));
  const open = sumOf(problems.map((fault) => fault.open));
  const failedDrives = drives.flatMap(({ failures }) => failures);
  const rabbitsWithFailedDrives = new Set(failedDrives.map(({ rabbit }) => rabbit)).size;
  // For a period that Warren did not watch at all, a count of zero would be false. Null is drawn as "Unknown".
  const ifKnown = <Value,>(value: Value) => (availability === null ? null : value);
  return (
    <>
      {(mostlyUnknown || availability === null) && (
        <Notice tone="warn">
          <b className="font-semibold">
            {availability === null
              ? "Nothing is known of this period."
              : `Warren watched only ${wholePercent(1 - unknownShare(seconds))} of this period.`}
          </b>{" "}
          {historyBegins && historyBegins > since && (
            <>
              The history begins <Time at={historyBegins} />.
            </>
          )}
        </Notice>
      )}
      <Figures>
        <Availability report={report} />
        <Figure
          label="Time lost"
          value={ifKnown(hours(seconds.out))}
          unit={ifKnown(hoursUnit(seconds.out))}
          caption={seconds.out > 0 && plannedAndFaults(seconds)}
        />
        <Figure
          label="Faults"
          value={faults || ifKnown(0)}
          caption={open > 0 && `${open.toLocaleString("en-US")} still open`}
        />
        <Figure
          label="Failed drives"
          value={sumOf(drives.map(({ count }) => count)) || ifKnown(0)}
          caption={drives.length > 0 && `on ${plural(rabbitsWithFailedDrives, "rabbit")}`}
        />
        <Figure
          label="Space used at the peak"
          value={space && wholePercent(space.peak.used / space.peak.capacity)}
          caption={space && spaceText(space.peak)}
        />
      </Figures>
    </>
  );
}
