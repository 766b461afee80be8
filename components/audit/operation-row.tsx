import { useInfiniteQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { useState } from "react";
import { actionText } from "@/lib/record/audit/entry";
import { OUTCOMES } from "@/lib/model/actions/outcomes";
import type { OperationLine, Tally } from "@/lib/record/audit/lines";
import { groupBy, present, unique } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { type FieldsAt, read } from "@/components/live/api";
import { operationPath } from "@/components/operations/operation-words";
import { Button } from "@/components/ui/controls/button";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Failure } from "@/components/ui/notice";
import { Person } from "@/components/ui/text/person";
import { Time } from "@/components/ui/text/time";
import { EntryRow } from "./entry-row";
import { OutcomeBadge } from "./outcome-badge";
import { IN_COLUMNS, Row } from "./row";
import { Who } from "./who";

/**
 * The decisions that people can make about an operation, by audit action. Its row shows them without being expanded.
 */
const DECISIONS: Record<string, string> = {
  approve: "approved",
  reject: "rejected",
  "override-limit": "limit overridden",
  answer: "answered",
  pause: "paused",
  resume: "resumed",
  cancel: "cancelled",
  "leave-out": "some left out",
};

const countOf = (tallies: Tally[]) => tallies.reduce((sum, { count }) => sum + count, 0);

/** `filter` is the audit page's filter, which also applies to the entries inside the operation. */
type Props = { operation: OperationLine; filter: FieldsAt<"/audit"> };

/**
 * The action whose entries are counted and listed first: the operation's own, unless the filter leaves none of those.
 */
const mainAction = ({ action, tallies }: OperationLine) =>
  (tallies.find((tally) => tally.action === action) ?? tallies[0])?.action ?? action;

function Entries({ operation, filter }: Props) {
  const [chosen, setAction] = useState<string>();
  const action = operation.tallies.find((tally) => tally.action === chosen)?.action ?? mainAction(operation);
  const fields = { ...filter, operation: operation.id, action, limit: 100 };
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ["fetched", "activity", "entries of an operation", fields],
    queryFn: ({ pageParam }) => read("/audit", { ...fields, cursor: pageParam }),
    initialPageParam: null as string | null,
    getNextPageParam: ({ next }) => next,
  });
  const byAction = [...groupBy(operation.tallies, (tally) => tally.action)];
  const wide = "col-span-full flex flex-wrap items-center gap-1.5 border-t py-2 pr-4 pl-10 contain-inline-size";
  return (
    <div className={clsx(IN_COLUMNS, "bg-page")}>
      {operation.isOperation && (
        <div className={wide}>
          {byAction.length > 1 &&
            byAction.map(([one, tallies]) => (
              <Button
                key={one}
                look="quiet"
                aria-pressed={one === action}
                className="aria-pressed:border-edge aria-pressed:bg-panel aria-pressed:text-ink max-sm:px-2"
                onClick={() => setAction(one)}
              >
                {actionText({ action: one })} {countOf(tallies).toLocaleString("en-US")}
              </Button>
            ))}
          <Link href={operationPath(operation.id)} className="link ml-auto">
            The operation
          </Link>
        </div>
      )}
      {!data && <div className={clsx(wide, "text-muted")}>{error ? <Failure error={error} /> : "Loading…"}</div>}
      <ul className={IN_COLUMNS}>
        {data?.pages.flatMap(({ entries }) =>
          entries.map((entry) => <EntryRow key={entry.id} entry={entry} ofOperation={operation} />),
        )}
      </ul>
      {hasNextPage && (
        <div className={wide}>
          <Button onClick={() => void fetchNextPage()}>Show more</Button>
        </div>
      )}
    </div>
  );
}

function Decisions({ tallies }: { tallies: Tally[] }) {
  const made = tallies.filter(({ action, outcome }) => action in DECISIONS && outcome === "done");
  return [...groupBy(made, ({ action }) => action)].map(([action, same]) => (
    <span key={action}>
      {" "}
      · {DECISIONS[action]}
      {unique(present(same.map(({ actor }) => actor))).map((actor, at) => (
        <span key={actor}>
          {at === 0 ? " by " : ", "}
          <Person name={actor} />
        </span>
      ))}
    </span>
  ));
}

/** One row of the audit page for a whole operation. It expands to the operation's entries. */
export function OperationRow({ operation, filter }: Props) {
  const { since, until, rabbits, reason, tallies, forced } = operation;
  const main = mainAction(operation);
  const outcomes = OUTCOMES.flatMap((outcome) => {
    const count = countOf(tallies.filter((tally) => tally.action === main && tally.outcome === outcome));
    return count > 0 ? { outcome, count } : [];
  });
  const isOne = outcomes.length === 1 && outcomes[0]?.count === 1;
  const length = Date.parse(until) - Date.parse(since);
  return (
    <Row
      time={<Time at={until} />}
      action={
        <>
          <span className={forced ? "text-bad" : undefined}>{actionText(operation)}</span>
          {main !== operation.action && `: ${actionText({ action: main })}`}
        </>
      }
      rabbits={rabbits && <Hostlist link of={rabbits} longest={26} />}
      outcome={outcomes.map(({ outcome, count }) => (
        <OutcomeBadge key={outcome} outcome={outcome} count={isOne ? undefined : count} />
      ))}
      who={<Who {...operation} />}
      words={
        <>
          {reason && tidyText(reason)}
          <span className="text-muted">
            {length >= 60_000 && <span className="whitespace-nowrap"> · over {duration(length)}</span>}
            <Decisions tallies={tallies} />
          </span>
        </>
      }
    >
      <Entries operation={operation} filter={filter} />
    </Row>
  );
}
