"use client";
import type { ReactNode } from "react";
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { isUnfinished } from "@/lib/actions/progress";
import type { OperationView } from "@/lib/operations/views";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { useIsLive, usePushed } from "../live/hooks";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy-button";
import { Link } from "../ui/link";
import { Failure, Notice } from "../ui/notice";
import { Heading } from "../ui/heading";
import { Hostlist } from "../ui/hostlist";
import { Empty, Panel } from "../ui/panel";
import { OperationCard } from "./operation-card";
import { RulesNotice } from "./rules-notice";
import { Timeline } from "./timeline";
import { useOperations } from "./use-operations";

function SafeToPowerOff() {
  const safe = usePushed("rows").filter(({ powerOff }) => powerOff !== null);
  const live = useIsLive();
  return (
    <Panel title="Safe to power off">
      {!live && <Empty>Unknown while the view is stale.</Empty>}
      {live && safe.length === 0 && <Empty>No rabbit is ready for a power-off.</Empty>}
      {[...groupBy(live ? safe : [], ({ powerOff }) => powerOff)].map(([verdict, rows]) => {
        const names = rows.map(({ name }) => name);
        return (
          <Notice key={verdict} tone={verdict?.includes(",") ? "warn" : "good"}>
            <div className="flex flex-wrap items-start justify-between gap-x-2">
              <p>
                <Hostlist link of={names} /> {verdict}.
              </p>
              <div className="-my-1.5">
                <CopyButton label="Copy hostlist" text={() => compressHostlist(names)} />
              </div>
            </div>
          </Notice>
        );
      })}
    </Panel>
  );
}

type ListProps = {
  title: string;
  none: string;
  shown: OperationView[] | undefined;
  aside?: ReactNode;
};

function List({ title, none, shown, aside }: ListProps) {
  return (
    <Panel title={title} aside={aside}>
      {shown?.length ? (
        <div className="panel divide-y">
          {shown.map((operation) => (
            <OperationCard key={operation.id} operation={operation} />
          ))}
        </div>
      ) : (
        <Empty>{shown ? none : "Loading…"}</Empty>
      )}
    </Panel>
  );
}

/** What a person must deal with comes first. */
const needsSomeone = ({ rabbits, paused, due }: OperationView) =>
  paused?.by === null ||
  Boolean(due?.late.length) ||
  rabbits.some(({ state, waitingOn }) => state === "needs-answer" || waitingOn === "approval");

export function OperationsScreen() {
  const { data: all, error, hasNextPage, isFetchingNextPage, fetchNextPage } = useOperations();
  const unfinished = all?.filter(isUnfinished).sort((a, b) => Number(needsSomeone(b)) - Number(needsSomeone(a)));
  const steps = unfinished?.flatMap(({ rabbits }) => rabbits.filter(isUnfinished)).length;
  return (
    <>
      <Heading title="Operations">
        They go on when you leave, and after a restart. To start one, select rabbits on the{" "}
        <Link href="/">fleet page</Link>.
      </Heading>
      <RulesNotice />
      <Failure error={error} />
      <Timeline operations={unfinished ?? []} />
      <SafeToPowerOff />
      <List
        title="Running and waiting"
        aside={Boolean(steps) && <span className="text-muted">{plural(steps ?? 0, "unfinished step")}</span>}
        none="Nothing is running or waiting."
        shown={unfinished}
      />
      <List
        title="Recent"
        none="No operation has ended yet."
        shown={all?.filter((operation) => !isUnfinished(operation))}
      />
      {hasNextPage && (
        <Button disabled={isFetchingNextPage} onClick={() => void fetchNextPage()}>
          Show older ones
        </Button>
      )}
    </>
  );
}
