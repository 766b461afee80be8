import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ReplyOf } from "@/lib/api/endpoints";
import { duration } from "@/lib/common/words";
import { CAUSE_LABELS, isCauseKind } from "@/lib/model/outages/outage";
import { byWhom } from "@/lib/model/outages/reasons";
import { read } from "../live/api";
import { Failure } from "../ui/notice";
import { Empty } from "../ui/panel";
import { Time } from "../ui/time";
import { COLOURS } from "./colours";
import { Swatch } from "./swatch";

type Span = ReplyOf<"timeline">["spans"][number];
type Cause = ReplyOf<"timeline">["outages"][number]["causes"][number];

const PERIODS = { "24 hours": 1, "7 days": 7, "30 days": 30, year: 365 };
const MOST_LISTED = 5;

const lengthOf = ({ since, until }: Pick<Span, "since" | "until">) => Date.parse(until) - Date.parse(since);
const describe = (span: Span) =>
  `${span.label} for ${duration(lengthOf(span))}${span.reason ? `: ${span.reason}` : ""}`;

/** Who began a cause, and its reasons, each with its author where that is someone else. */
function Why({ cause }: { cause: Cause | undefined }) {
  if (!cause) return null;
  const who = cause.kind === "flux" ? null : byWhom(cause);
  const reasons = cause.reasons.map((reason) =>
    byWhom(reason) && byWhom(reason) !== byWhom(cause) ? `${reason.text} (given ${byWhom(reason)})` : reason.text,
  );
  return `${who ? `, ${who}` : ""}${reasons.length > 0 ? `: ${reasons.join("; ")}` : ""}`;
}

function Spans({ since, until, spans, outages }: ReplyOf<"timeline">) {
  const out = spans.filter(({ state }) => isCauseKind(state));
  const totals = new Map<Span["state"], { label: string; length: number }>();
  for (const span of spans)
    totals.set(span.state, { label: span.label, length: lengthOf(span) + (totals.get(span.state)?.length ?? 0) });
  return (
    <>
      <div aria-hidden className="flex h-6 overflow-hidden rounded-sm [print-color-adjust:exact]">
        {spans.map((span) => (
          <div
            key={span.since}
            title={`${describe(span)}\nFrom ${new Date(span.since).toLocaleString("sv-SE")}`}
            // However short an outage was, it stays in sight.
            className={isCauseKind(span.state) && out.length < 100 ? "min-w-0.5" : undefined}
            style={{ flex: `${lengthOf(span)} 0 0`, background: COLOURS[span.state] }}
          />
        ))}
      </div>
      <p className="flex justify-between text-xs text-muted">
        <Time at={since} /> <Time at={until} />
      </p>
      <p className="flex flex-wrap gap-x-4 gap-y-1">
        {[...totals].map(([state, { label, length }]) => (
          <Swatch key={state} state={state}>
            {label} {duration(length)}
          </Swatch>
        ))}
      </p>
      {out.length > 0 && (
        <ul aria-label="Latest outages" className="space-y-0.5 border-t pt-2">
          {outages
            .slice(-MOST_LISTED)
            .reverse()
            .map((span) => (
              <li key={span.since}>
                <span className="mr-2 text-muted">
                  <Time at={span.since} />
                </span>{" "}
                {span.labels.join(", then ")} for {duration(lengthOf(span))}
                {span.causes.length === 1 && <Why cause={span.causes[0]} />}
                {span.until === until && <span className="text-muted"> (still out)</span>}
                {span.causes.length > 1 &&
                  span.causes.map((cause, at) => (
                    <span key={at} className="block pl-4 text-xs">
                      <span className="mr-2 text-muted">
                        <Time at={cause.since} />
                      </span>{" "}
                      {CAUSE_LABELS[cause.kind]}
                      <Why cause={cause} />
                    </span>
                  ))}
              </li>
            ))}
        </ul>
      )}
    </>
  );
}

export function Timeline({ name }: { name: string }) {
  const [days, setDays] = useState(30);
  const since = () => new Date(Date.now() - days * 86_400_000).toISOString();
  const { data, error } = useQuery({
    // Under the rabbit's own key, so that it is read again when the rabbit changes.
    queryKey: ["fetched", "rabbit", name, "timeline", days],
    queryFn: () => read("/timeline", { rabbit: name, since: since() }),
  });
  return (
    <div className="panel space-y-2 px-3 py-2.5">
      <select
        aria-label="Period"
        className="field"
        value={days}
        onChange={({ target }) => setDays(Number(target.value))}
      >
        {Object.entries(PERIODS).map(([label, value]) => (
          <option key={label} value={value}>
            The last {label}
          </option>
        ))}
      </select>
      <Failure error={error} />
      {data ? <Spans {...data} /> : !error && <Empty>Loading…</Empty>}
    </div>
  );
}
