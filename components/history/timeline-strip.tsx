import type { ReplyOf } from "@/lib/server/api/endpoints";
import { groupBy } from "@/lib/common/collections";
import { timeText } from "@/lib/common/time-text";
import { duration } from "@/lib/common/words";
import { isCauseKind } from "@/lib/model/outages/outage";
import { COLOURS } from "./colours";
import { lengthOf } from "./outage-list";
import { Swatch } from "./swatch";

type Timeline = ReplyOf<"timeline">;

/**
 * A rabbit's history as one bar. The background means in service. Problems are drawn over it, and all other states over
 * them, so a problem shows only while the rabbit was in service.
 */
export function TimelineStrip(timeline: Timeline) {
  const { spans, problems, until } = timeline;
  const notInService = spans.filter(({ state }) => state !== "in-service");
  const marks = [
    ...problems.map((problem) => ({ ...problem, state: "problem" as const, label: problem.text, reason: null })),
    ...notInService,
  ];
  const share = (length: number) => `${(100 * length) / lengthOf(timeline)}%`;
  return (
    <div
      aria-hidden
      className="relative h-3.5 overflow-hidden rounded-sm [print-color-adjust:exact]"
      style={{ background: COLOURS["in-service"] }}
    >
      {marks.map((mark, at) => (
        <div
          key={at}
          title={`${mark.label} for ${duration(lengthOf(mark))}${mark.reason ? `: ${mark.reason}` : ""}\nFrom ${timeText(Date.parse(mark.since), Date.parse(until))}`}
          className="absolute inset-y-0"
          style={{
            right: share(Date.parse(until) - Date.parse(mark.until)),
            width: share(lengthOf(mark)),
            // Keeps a very short outage visible, unless there are so many that this would fill the bar.
            minWidth: isCauseKind(mark.state) && notInService.length < 100 ? 3 : undefined,
            background: `${COLOURS[mark.state]}${mark.state === "unknown" ? ", var(--color-panel)" : ""}`,
            zIndex: Number(isCauseKind(mark.state)),
          }}
        />
      ))}
    </div>
  );
}

export const TimelineLegend = ({ spans, problems }: Timeline) => (
  <p className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
    {[...groupBy(spans, ({ state }) => state)].map(([state, same]) => (
      <Swatch key={state} state={state}>
        {same[0]?.label} {duration(same.reduce((sum, span) => sum + lengthOf(span), 0))}
      </Swatch>
    ))}
    {problems.length > 0 && <Swatch state="problem">In service with a problem</Swatch>}
  </p>
);
