import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import { CAUSE_KINDS } from "@/lib/model/outages/outage";
import type { Report } from "@/lib/history/report";
import { hours, percent } from "@/lib/history/figures";
import { COLOURS } from "./colours";
import { Swatch } from "./swatch";

type Step = Report["series"][number];

const DAY = 86_400_000;
const DATE = { month: "short", day: "numeric" } as const;
const TIME = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const TICKS = { fill: "var(--color-muted)", fontSize: 12 };

const lengthOf = ({ since, until }: Pick<Step, "since" | "until">) => Date.parse(until) - Date.parse(since);
const unknownShare = ({ seconds: { inService, out, unknown } }: Step) => unknown / (inService + out + unknown) || 0;

function StepDetails({ step }: { step: Step | undefined }) {
  if (!step) return null;
  const range = new Intl.DateTimeFormat("en-US", { ...DATE, ...TIME });
  return (
    <div className="panel grid gap-0.5 px-3 py-2 shadow-lg">
      <b>{range.formatRange(new Date(step.since), new Date(step.until))}</b>
      {step.causes.map(({ cause, label, seconds }) => (
        <Swatch key={cause} state={cause}>
          {label}: {hours(seconds)} rabbit-hours
        </Swatch>
      ))}
      {step.seconds.out === 0 && step.seconds.inService > 0 && "No rabbit was seen to be out."}
      {step.seconds.unknown > 0 && <Swatch state="unknown">Unknown: {percent(unknownShare(step))} of the time</Swatch>}
    </div>
  );
}

/** The unknown time has a scale of its own, as a whole fleet's worth of it would dwarf every outage. */
export function ReportChart({ report }: { report: Report }) {
  const { series, causes, seconds } = report;
  const span = lengthOf(report);
  const year = span > 400 * DAY ? ({ year: "numeric" } as const) : {};
  const ticks = new Intl.DateTimeFormat(
    "en-US",
    span <= DAY * 1.1 ? TIME : { ...DATE, ...year, ...(span < 20 * DAY && TIME) },
  );
  const shown = CAUSE_KINDS.flatMap((cause) => causes.find((one) => one.cause === cause) ?? []);
  return (
    <div className="panel break-inside-avoid space-y-2 p-3">
      <BarChart
        responsive
        data={series}
        className="h-64 w-full print:h-44 print:[&_svg]:h-auto print:[&_svg]:max-w-full"
        title="Rabbit-hours lost over time, by cause"
        margin={{ top: 8 }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          dataKey="since"
          tick={TICKS}
          stroke="var(--color-edge)"
          minTickGap={32}
          tickFormatter={(time: string) => ticks.format(new Date(time))}
        />
        <YAxis width={44} tick={TICKS} axisLine={false} tickLine={false} />
        <XAxis xAxisId="unknown" dataKey="since" hide />
        <YAxis yAxisId="unknown" domain={[0, 1]} hide />
        <Bar
          xAxisId="unknown"
          yAxisId="unknown"
          dataKey={unknownShare}
          fill={COLOURS.unknown}
          isAnimationActive={false}
        />
        {shown.map(({ cause }) => (
          <Bar
            key={cause}
            stackId="out"
            dataKey={(step: Step) => (step.causes.find((one) => one.cause === cause)?.seconds ?? 0) / 3600}
            fill={COLOURS[cause]}
            isAnimationActive={false}
          />
        ))}
        <Tooltip
          cursor={{ fill: "var(--color-well)", fillOpacity: 0.6 }}
          isAnimationActive={false}
          content={({ label }) => <StepDetails step={series.find(({ since }) => since === label)} />}
        />
      </BarChart>
      <p className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
        {shown.map(({ cause, label }) => (
          <Swatch key={cause} state={cause}>
            {label}
          </Swatch>
        ))}
        {seconds.unknown > 0 && <Swatch state="unknown">Unknown, as a share of the time</Swatch>}
      </p>
    </div>
  );
}
