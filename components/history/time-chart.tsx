import { type ReactNode, useId, useState } from "react";
import { Area, AreaChart, CartesianGrid, ReferenceArea, Tooltip, XAxis, YAxis } from "recharts";
import { Time } from "@/components/ui/text/time";
import { amountTicks, timeTicks } from "./ticks";

type Stretch = { since: string; until: string };
type Layer<Step> = { name: string; fill: string; stroke?: string; amountOf: (step: Step) => number };

type Props<Step> = {
  title: string;
  period: Stretch;
  /** Oldest first. Nothing is drawn where there is none. */
  steps: Step[];
  /** From the bottom up. */
  layers: Layer<Step>[];
  /** Nothing is known of these. */
  blanks: Stretch[];
  /** Steps stand apart as bars, and otherwise join into one shape. */
  asBars?: boolean;
  detailsOf: (step: Step) => ReactNode;
};

const TICKS = { fill: "var(--color-muted)", fontSize: 12 };
const PIXELS_A_TICK = 64;

/** A step is a flat top from its start to its end, so that one that the period cuts short is as narrow as it should be. */
function cornersOf<Step extends Stretch>(steps: Step[], margin: number) {
  return steps.flatMap((step, at) => {
    const [since, until] = [Date.parse(step.since), Date.parse(step.until)];
    const inset = margin * (until - since);
    const isJoined = margin === 0 && steps[at + 1]?.since === step.until;
    const top = [since + inset, until - inset - 1].map((time) => ({ time, step, isDrawn: true }));
    return isJoined ? top : [...top, { time: until - inset, step, isDrawn: false }];
  });
}

export function TimeChart<Step extends Stretch>({
  title,
  period,
  steps,
  layers,
  blanks,
  asBars,
  detailsOf,
}: Props<Step>) {
  const hatch = useId();
  const [width, setWidth] = useState(500);
  const [since, until] = [Date.parse(period.since), Date.parse(period.until)];
  const ticks = timeTicks(since, until, width / PIXELS_A_TICK);
  const totals = steps.map((step) => layers.reduce((sum, { amountOf }) => sum + amountOf(step), 0));
  const amounts = amountTicks(Math.max(0, ...totals));
  const corners = cornersOf(steps, asBars ? 0.1 : 0);
  return (
    <div ref={(box) => (box?.clientWidth ? setWidth(box.clientWidth) : undefined)}>
      <AreaChart
        responsive
        data={corners}
        title={title}
        margin={{ top: 8, right: 20 }}
        className="h-44 w-full print:[&_svg]:h-auto print:[&_svg]:max-w-full"
      >
        <defs>
          <pattern id={hatch} width={6} height={6} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
            <line y2={6} stroke="var(--color-edge)" />
          </pattern>
        </defs>
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          type="number"
          dataKey="time"
          domain={[since, until]}
          ticks={ticks.map(({ at }) => at)}
          tickFormatter={(time: number) => ticks.find(({ at }) => at === time)?.label ?? ""}
          interval={0}
          tick={TICKS}
          stroke="var(--color-edge)"
        />
        <YAxis
          width={44}
          domain={[0, amounts.at(-1) ?? 1]}
          ticks={amounts}
          tickFormatter={(amount: number) => amount.toLocaleString("en-US", { maximumSignificantDigits: 6 })}
          interval={0}
          tick={TICKS}
          axisLine={false}
          tickLine={false}
        />
        {blanks.map((blank) => (
          <ReferenceArea
            key={blank.since}
            x1={Date.parse(blank.since)}
            x2={Date.parse(blank.until)}
            fill={`url(#${hatch})`}
            fillOpacity={0.7}
            label={
              (Date.parse(blank.until) - Date.parse(blank.since)) / (until - since) > PIXELS_A_TICK / width && {
                ...TICKS,
                value: "Unknown",
              }
            }
          />
        ))}
        {layers.map(({ name, fill, stroke = "none", amountOf }) => (
          <Area
            key={name}
            stackId="all"
            dataKey={({ step, isDrawn }: (typeof corners)[number]) => (isDrawn ? amountOf(step) : null)}
            fill={fill}
            fillOpacity={1}
            stroke={stroke}
            activeDot={false}
            isAnimationActive={false}
          />
        ))}
        <Tooltip
          cursor={{ stroke: "var(--color-edge)" }}
          isAnimationActive={false}
          filterNull={false}
          content={({ label }) => {
            const step = corners.find(({ time }) => time === label)?.step;
            return (
              step && (
                <div className="panel grid gap-0.5 px-3 py-2 shadow-lg">
                  <b>
                    <Time at={step.since} /> to <Time at={step.until} />
                  </b>
                  {detailsOf(step)}
                </div>
              )
            );
          }}
        />
      </AreaChart>
    </div>
  );
}
