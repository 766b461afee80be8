import { type ReactNode, useId, useState } from "react";
import { Area, AreaChart, CartesianGrid, ReferenceArea, Tooltip, XAxis, YAxis } from "recharts";
import { Time } from "@/components/ui/text/time";
import { amountTicks, timeTicks } from "./ticks";

type Stretch = { since: string; until: string };
type Layer<Bucket> = { name: string; fill: string; stroke?: string; amountOf: (bucket: Bucket) => number };

type Props<Bucket> = {
  title: string;
  period: Stretch;
  /** The intervals that each have one amount for each layer, oldest first. Time that none covers is left empty. */
  buckets: Bucket[];
  /** From the bottom up. */
  layers: Layer<Bucket>[];
  /** Stretches of which nothing is known. They are hatched. */
  blanks: Stretch[];
  /** Draws each bucket as a separate bar. Otherwise adjacent buckets join into one shape. */
  asBars?: boolean;
  detailsOf: (bucket: Bucket) => ReactNode;
};

const TICKS = { fill: "var(--color-muted)", fontSize: 12 };
const PIXELS_A_TICK = 64;

/**
 * The points of the area chart. Each bucket is a flat top from its start to its end, so that a bucket which the period
 * cuts short is drawn narrower. A point that is not `isDrawn` breaks the shape. `margin` is the share of a bucket's
 * width that is left empty on each side.
 */
function cornersOf<Bucket extends Stretch>(buckets: Bucket[], margin: number) {
  return buckets.flatMap((bucket, at) => {
    const [since, until] = [Date.parse(bucket.since), Date.parse(bucket.until)];
    const inset = margin * (until - since);
    const isJoined = margin === 0 && buckets[at + 1]?.since === bucket.until;
    const top = [since + inset, until - inset - 1].map((time) => ({ time, bucket, isDrawn: true }));
    return isJoined ? top : [...top, { time: until - inset, bucket, isDrawn: false }];
  });
}

/** A stacked chart of amounts over time. `detailsOf` gives a bucket's tooltip. */
export function TimeChart<Bucket extends Stretch>({
  title,
  period,
  buckets,
  layers,
  blanks,
  asBars,
  detailsOf,
}: Props<Bucket>) {
  const hatch = useId();
  const [width, setWidth] = useState(500);
  const [since, until] = [Date.parse(period.since), Date.parse(period.until)];
  const ticks = timeTicks(since, until, width / PIXELS_A_TICK);
  const totals = buckets.map((bucket) => layers.reduce((sum, { amountOf }) => sum + amountOf(bucket), 0));
  const amounts = amountTicks(Math.max(0, ...totals));
  const corners = cornersOf(buckets, asBars ? 0.1 : 0);
  const hasRoomForLabel = (blank: Stretch) =>
    (Date.parse(blank.until) - Date.parse(blank.since)) / (until - since) > PIXELS_A_TICK / width;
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
            label={hasRoomForLabel(blank) && { ...TICKS, value: "Unknown" }}
          />
        ))}
        {layers.map(({ name, fill, stroke = "none", amountOf }) => (
          <Area
            key={name}
            stackId="all"
            dataKey={({ bucket, isDrawn }: (typeof corners)[number]) => (isDrawn ? amountOf(bucket) : null)}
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
            const bucket = corners.find(({ time }) => time === label)?.bucket;
            return (
              bucket && (
                <div className="panel grid gap-0.5 px-3 py-2 shadow-lg">
                  <b>
                    <Time at={bucket.since} /> to <Time at={bucket.until} />
                  </b>
                  {detailsOf(bucket)}
                </div>
              )
            );
          }}
        />
      </AreaChart>
    </div>
  );
}
