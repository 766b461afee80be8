import { spaceText, TEBIBYTE, tebibytes, wholePercent } from "@/lib/record/history/figures";
import type { Report } from "@/lib/record/history/whole-report";
import { Empty, Panel, PanelBody } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";
import { TimeChart } from "./time-chart";

/**
 * The parts of the period that the series does not cover: before, between and after its buckets. A hole of a minute or
 * less is ignored, since it only means that the newest bucket's sample has yet to be taken.
 */
function holesIn(series: { since: string; until: string }[], { since, until }: Report) {
  const holes = [...series, { since: until }].map((bucket, at) => ({
    since: series[at - 1]?.until ?? since,
    until: bucket.since,
  }));
  return holes.filter((hole) => Date.parse(hole.until) - Date.parse(hole.since) > 60_000);
}

export function SpaceUsed({ report }: { report: Report }) {
  const { space } = report;
  if (!space) {
    return (
      <Panel title="Space used">
        <Empty>Unknown: Warren has no sample from this period.</Empty>
      </Panel>
    );
  }
  const { series, peak, meanUsed } = space;
  return (
    <Panel title="Space used" subtitle={`TiB, of ${tebibytes(series.at(-1)?.capacity ?? peak.capacity)} in service`}>
      <PanelBody>
        <TimeChart
          title="Space used over time, in TiB"
          period={report}
          buckets={series}
          blanks={holesIn(series, report)}
          layers={[
            {
              name: "used",
              fill: "var(--color-held-tint)",
              stroke: "var(--color-held)",
              amountOf: ({ used }) => used / TEBIBYTE,
            },
          ]}
          detailsOf={({ used, capacity }) => `Up to ${spaceText({ used, capacity })}, ${wholePercent(used / capacity)}`}
        />
        <p className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted *:*:font-medium *:*:text-ink">
          <span>
            Average <b>{tebibytes(meanUsed)} TiB</b>
          </span>
          <span>
            Peak <Time at={peak.time} />
          </span>
        </p>
      </PanelBody>
    </Panel>
  );
}
