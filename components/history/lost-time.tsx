import { duration } from "@/lib/common/words";
import { hours, rabbitHours, unknownShare, wholePercent } from "@/lib/record/history/figures";
import type { Report } from "@/lib/record/history/whole-report";
import { CAUSE_KINDS } from "@/lib/model/outages/outage";
import { Empty, Panel, PanelBody } from "@/components/ui/panel";
import { COLOURS } from "./colours";
import { Swatch } from "./swatch";
import { TimeChart } from "./time-chart";

type Bucket = Report["series"][number];

const BUCKET_NAMES: Record<number, string> = { 60: "minute", 3600: "hour", 86_400: "day", 604_800: "week" };

const detailsOf = ({ causes, seconds }: Bucket) => (
  <>
    {causes.map((one) => (
      <Swatch key={one.cause} state={one.cause}>
        {one.label}: {rabbitHours(one.seconds)}
      </Swatch>
    ))}
    {seconds.out === 0 && seconds.inService > 0 && "No rabbit was seen to be out."}
    {seconds.unknown > 0 && <Swatch state="unknown">Unknown: {wholePercent(unknownShare(seconds))} of the time</Swatch>}
  </>
);

export function LostTime({ report }: { report: Report }) {
  const { series, causes, gaps, stepSeconds } = report;
  if (causes.length === 0) {
    return (
      <Panel title="Time lost">
        <Empty>No rabbit was seen to be out.</Empty>
      </Panel>
    );
  }
  const layers = CAUSE_KINDS.filter((kind) => causes.some(({ cause }) => cause === kind)).map((kind) => ({
    name: kind,
    fill: COLOURS[kind],
    amountOf: (bucket: Bucket) => (bucket.causes.find(({ cause }) => cause === kind)?.seconds ?? 0) / 3600,
  }));
  return (
    <Panel title="Time lost" subtitle={`rabbit-hours per ${BUCKET_NAMES[stepSeconds] ?? duration(stepSeconds * 1000)}`}>
      <PanelBody>
        <TimeChart
          asBars
          title="Rabbit-hours lost over time, by cause"
          period={report}
          buckets={series}
          layers={layers}
          blanks={gaps}
          detailsOf={detailsOf}
        />
        <ul aria-label="Rabbit-hours lost by cause" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
          {causes.map(({ cause, label, seconds }) => (
            <li key={cause}>
              <Swatch state={cause}>
                {label} <b className="font-medium text-ink">{hours(seconds)}</b>
              </Swatch>
            </li>
          ))}
        </ul>
      </PanelBody>
    </Panel>
  );
}
