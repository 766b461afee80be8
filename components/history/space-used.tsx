import { spaceText, TEBIBYTE, tebibytes, wholePercent } from "@/lib/record/history/figures";
import type { Report } from "@/lib/record/history/whole-report";
import { Empty, Panel, PanelBody } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";
import { TimeChart } from "./time-chart";

/** What lies before, between and after the steps. The latest sample can be a few minutes old, which is no hole. */
function holesIn(series: { since: string; until: string }[], { since, until }: Report) {
  const holes = [...series, { since: until }].map((step, at) => ({
    since: series[at - 1]?.until ?? since,
    until: step.since,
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
    <Panel title="Space used" note={`TiB, of ${tebibytes(series.at(-1)?.capacity ?? peak.capacity)} in service`}>
      <PanelBody>
        <TimeChart
          title="Space used over time, in TiB"
          period={report}
          steps={series}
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
