import { Fragment, type ReactNode } from "react";
import type { Entry, Snapshot } from "@/lib/audit/entry";
import { present } from "@/lib/common/collections";
import { tidyText } from "@/lib/model/outages/notes-text";
import { Hostlist } from "../ui/hostlist";
import { Time } from "../ui/time";

const describe = ({ state, disableReason, drainReason, taints, cordoned }: Snapshot) =>
  present([
    state,
    disableReason && `disable reason "${tidyText(disableReason)}"`,
    drainReason && `drain reason "${tidyText(drainReason)}"`,
    cordoned !== undefined && (cordoned ? "cordoned" : "not cordoned"),
    taints && `taints: ${taints.join(", ") || "none"}`,
  ]).join("; ");

export function EntryDetails({ entry }: { entry: Entry }) {
  const { before, after, changes = [], accepted = [], foundLaterSince, reasonAdded } = entry;
  const facts: Record<string, ReactNode> = {
    Rabbit: entry.rabbit && <Hostlist link of={[entry.rabbit]} />,
    Before: before && describe(before),
    After: after && describe(after),
    Writes:
      changes.length > 0 &&
      changes.map(({ time, change }, at) => (
        <div key={at}>
          <Time at={time} /> {change}
        </div>
      )),
    Accepted: accepted.length > 0 && accepted.map(({ message }, at) => <div key={at}>{message}</div>),
    Happened: foundLaterSince && (
      <>
        {entry.happenedAt ? "At " : "After "}
        <Time at={entry.happenedAt ?? foundLaterSince} />, while Warren was not watching
      </>
    ),
    Reason:
      reasonAdded &&
      `In a request of its own, ${reasonAdded.actor ? `by ${reasonAdded.actor}` : `via ${reasonAdded.manager}`}`,
    Kubernetes: entry.evidence?.map((line, at) => <div key={at}>{line}</div>),
    "Field manager": entry.manager,
    "OS account": entry.account,
    Operation: entry.operation,
  };
  return (
    <dl className="grid gap-x-4 gap-y-1 border-t bg-well px-3 py-2 sm:grid-cols-[8rem_minmax(0,1fr)] lg:pl-10">
      {Object.entries(facts).map(
        ([label, value]) =>
          value && (
            <Fragment key={label}>
              <dt className="text-muted">{label}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
