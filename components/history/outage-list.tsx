import type { ReplyOf } from "@/lib/server/api/endpoints";
import { duration } from "@/lib/common/words";
import { CAUSE_LABELS } from "@/lib/model/outages/outage";
import { byWhom } from "@/lib/model/outages/reasons";
import { useRead } from "@/components/live/hooks";
import { Failure } from "@/components/ui/notice";
import { Empty } from "@/components/ui/panel";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";

type Timeline = ReplyOf<"timeline">;
type Cause = Timeline["outages"][number]["causes"][number];

export const lengthOf = ({ since, until }: { since: string; until: string }) => Date.parse(until) - Date.parse(since);

/** Who began a cause, and its reasons, each with its author where that is someone else. */
function Why({ cause }: { cause: Cause | undefined }) {
  if (!cause) return null;
  const who = cause.kind === "flux" ? null : byWhom(cause);
  const reasons = cause.reasons.map((reason) =>
    byWhom(reason) && byWhom(reason) !== byWhom(cause) ? `${reason.text} (given ${byWhom(reason)})` : reason.text,
  );
  const whoText = who ? `, ${who}` : "";
  const reasonsText = reasons.length > 0 ? `: ${reasons.join("; ")}` : "";
  return <Prose text={whoText + reasonsText} />;
}

export function OutageList({ outages, until }: Timeline) {
  return (
    <ul aria-label="Latest outages">
      {outages.toReversed().map((outage) => (
        <li key={outage.since} className="gap-x-4 border-t px-4 py-2 sm:flex">
          <span className="block min-w-34 shrink-0 text-muted">
            <Time at={outage.since} />
          </span>{" "}
          <div className="min-w-0">
            {outage.labels.join(", then ")} for {duration(lengthOf(outage))}
            {outage.causes.length === 1 && <Why cause={outage.causes[0]} />}
            {outage.until === until && <span className="text-muted"> (still out)</span>}
            {outage.causes.length > 1 &&
              outage.causes.map((cause, at) => (
                <div key={at} className="text-xs">
                  <span className="mr-2 text-muted">
                    <Time at={cause.since} />
                  </span>{" "}
                  {CAUSE_LABELS[cause.kind]}
                  <Why cause={cause} />
                </div>
              ))}
          </div>
        </li>
      ))}
    </ul>
  );
}

/** The outages behind a count in the report: those of one rabbit in the report's period. */
export function CountedOutages(fields: Record<"rabbit" | "since" | "until", string>) {
  const { data, error } = useRead("activity", "/timeline", fields);
  if (error) return <Failure error={error} />;
  return data ? <OutageList {...data} /> : <Empty>Loading…</Empty>;
}
