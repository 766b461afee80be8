"use client";
import { groupBy } from "@/lib/common/collections";
import { isUnfinished } from "@/lib/maintenance/progress";
import type { OperationView } from "@/lib/operations/views";
import { compressHostlist } from "@/lib/rabbits/hostlist";
import { useFetched, useIsLive, usePushed } from "../live/hooks";
import { RabbitNames } from "../rabbit/rabbit-names";
import { CopyButton } from "../ui/copy-button";
import { Failure, Notice } from "../ui/notice";
import { Empty, Heading, Section } from "../ui/section";
import { OperationCard } from "./operation-card";
import { RulesNotice } from "./rules-notice";

function SafeToPowerOff() {
  const safe = usePushed("rows").filter(({ powerOff }) => powerOff !== null);
  const live = useIsLive();
  return (
    <Section title="Safe to power off">
      {!live && <Empty>Unknown while the view is stale.</Empty>}
      {live && safe.length === 0 && <Empty>No rabbit is ready for a power-off.</Empty>}
      {[...groupBy(live ? safe : [], ({ powerOff }) => powerOff)].map(([verdict, rows]) => {
        const names = rows.map(({ name }) => name);
        return (
          <Notice key={verdict} tone={verdict?.includes(",") ? "warn" : "good"}>
            <div className="flex flex-wrap items-start justify-between gap-x-2">
              <p>
                <RabbitNames names={names} /> {verdict}.
              </p>
              <div className="-my-1.5">
                <CopyButton label="Copy hostlist" text={() => compressHostlist(names)} />
              </div>
            </div>
          </Notice>
        );
      })}
    </Section>
  );
}

function List({ title, none, operations }: { title: string; none: string; operations: OperationView[] | undefined }) {
  return (
    <Section title={title}>
      {operations?.length ? (
        <div className="panel divide-y">
          {operations.map((operation) => (
            <OperationCard key={operation.id} operation={operation} />
          ))}
        </div>
      ) : (
        <Empty>{operations ? none : "Loading…"}</Empty>
      )}
    </Section>
  );
}

export function OperationsScreen() {
  const { data, error } = useFetched<"operations">("activity", "/operations");
  return (
    <>
      <Heading title="Operations">They go on when you leave, and after a restart.</Heading>
      <RulesNotice />
      <Failure error={error} />
      <SafeToPowerOff />
      <List
        title="Running and waiting"
        none="Nothing is running or waiting."
        operations={data?.operations.filter(isUnfinished)}
      />
      <List
        title="Recent"
        none="None yet."
        operations={data?.operations.filter((operation) => !isUnfinished(operation))}
      />
    </>
  );
}
