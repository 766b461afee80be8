import { Fragment, type ReactNode } from "react";
import type { Entry } from "@/lib/record/audit/entry";
import type { Snapshot } from "@/lib/model/outages/sighting";
import { present } from "@/lib/common/collections";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { operationPath } from "@/components/operations/operation-words";
import { Link } from "@/components/ui/controls/link";
import { Person } from "@/components/ui/text/person";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";

const wordsFor = ({ state, disableReason, drainReason, taints, cordoned }: Snapshot) =>
  present([
    state,
    disableReason && `disable reason "${tidyText(disableReason)}"`,
    drainReason && `drain reason "${tidyText(drainReason)}"`,
    cordoned !== undefined && (cordoned ? "cordoned" : "not cordoned"),
    taints?.length === 0 && "no taints",
  ]).join(", ");

const State = ({ of }: { of: Snapshot }) => (
  <>
    <span className="mr-3">{wordsFor(of)}</span>
    {of.taints?.map((taint) => (
      <Fragment key={taint}>
        {" "}
        <code className="whole mr-2 text-xs">{taint}</code>
      </Fragment>
    ))}
  </>
);

/**
 * What an audit entry's row expands to. `result` is the entry's message, or null if the row shows all of it already.
 */
export function EntryDetails({ entry, result }: { entry: Entry; result: string | null }) {
  const { time, happenedAt, before, after, changes = [], accepted = [], foundLaterSince, reasonAdded } = entry;
  const lines = (texts: string[]) =>
    texts.length > 0 &&
    texts.map((text, at) => (
      <div key={at}>
        <Prose text={text} />
      </div>
    ));
  const facts: Record<string, ReactNode> = {
    Result: result && <Prose text={result} />,
    Happened: foundLaterSince && (
      <>
        {happenedAt ? "At " : "After "}
        <Time at={happenedAt ?? foundLaterSince} />, while Warren was not watching
      </>
    ),
    [entry.changes ? "Asked" : "Recorded"]: <Time at={time} />,
    Before: before && <State of={before} />,
    After: after && <State of={after} />,
    Writes: lines(changes.map((made) => `${made.time} ${made.change}`)),
    Accepted: lines(accepted.map(({ message }) => message)),
    Reason: reasonAdded && (
      <>
        In a request of its own,{" "}
        {reasonAdded.actor ? (
          <>
            by <Person name={reasonAdded.actor} />
          </>
        ) : (
          `via ${reasonAdded.manager}`
        )}
      </>
    ),
    Kubernetes: lines(entry.evidence ?? []),
    "Field manager": entry.manager,
    "OS account": entry.account,
    Operation: entry.operation && <Link href={operationPath(entry.operation)}>Its page</Link>,
  };
  return (
    <dl className="col-span-full grid gap-x-4 gap-y-1 bg-well py-2 pr-4 pl-10 contain-inline-size sm:grid-cols-[8rem_minmax(0,1fr)]">
      {Object.entries(facts).map(
        ([label, value]) =>
          value && (
            <Fragment key={label}>
              <dt className="text-muted">{label}</dt>
              <dd className="min-w-0">{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
