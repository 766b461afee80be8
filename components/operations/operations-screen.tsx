"use client";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { OperationView } from "@/lib/maintenance/operations/views";
import { Button } from "@/components/ui/controls/button";
import { useMinute, useZone } from "@/components/ui/text/clock";
import { Heading } from "@/components/ui/heading";
import { Link } from "@/components/ui/controls/link";
import { Failure } from "@/components/ui/notice";
import { Empty, Panel } from "@/components/ui/panel";
import { Lane } from "./timeline/lane";
import { OperationCard } from "./operation-card";
import { RulesNotice } from "./rules-notice";
import { SafeToPowerOff } from "./safe-to-power-off";
import { needsSomeone } from "./progress";
import { type Lane as LaneTimes, laneOf, timesIn } from "./timeline/time-axis";
import { scaleOf } from "./timeline/time-track";
import { useOperations } from "./use-operations";

const List = ({ title, shown }: { title: string; shown: OperationView[] }) =>
  shown.length > 0 && (
    <Panel title={title}>
      <div className="panel divide-y">
        {shown.map((operation) => (
          <OperationCard key={operation.id} operation={operation} />
        ))}
      </div>
    </Panel>
  );

/** Soonest first, on one axis of time. */
function ComingUp({ lanes, now }: { lanes: LaneTimes[]; now: number }) {
  const zone = useZone();
  if (lanes.length === 0) return null;
  const scale = scaleOf(now, timesIn(lanes));
  const startOf = ({ open }: LaneTimes) => open[0]?.from ?? now;
  return (
    <Panel title="Coming up" aside={<span className="text-muted">Times are in {zone}</span>}>
      <div className="panel divide-y">
        {lanes
          .toSorted((a, b) => startOf(a) - startOf(b))
          .map((lane) => (
            <OperationCard key={lane.operation.id} operation={lane.operation}>
              <Lane lane={lane} scale={scale} now={now} />
            </OperationCard>
          ))}
      </div>
    </Panel>
  );
}

/** Each operation is listed once: as running, as still to come, or as ended. */
export function OperationsScreen() {
  const { data: all, error, hasNextPage, isFetchingNextPage, fetchNextPage } = useOperations();
  const now = useMinute();
  const unfinished = all?.filter(isUnfinished) ?? [];
  // "Coming up" has the operations that need nobody, have not begun, and cannot begin until later.
  const lanes = unfinished
    .filter((operation) => !needsSomeone(operation) && operation.rabbits.every(({ startedAt }) => !startedAt))
    .flatMap((operation) => laneOf(operation, now) ?? [])
    .filter(({ open: [next] }) => next && next.from > now);
  const running = unfinished
    .filter((operation) => !lanes.some((lane) => lane.operation === operation))
    .sort((a, b) => Number(needsSomeone(b)) - Number(needsSomeone(a)));
  return (
    <>
      <Heading title="Operations" />
      <RulesNotice />
      <Failure error={error} />
      <SafeToPowerOff />
      {!all && !error && <Empty>Loading…</Empty>}
      {all && unfinished.length === 0 && (
        <Empty>
          Nothing is running or planned. To start something, select rabbits on the <Link href="/">fleet page</Link>.
        </Empty>
      )}
      <List title="Running and waiting" shown={running} />
      <ComingUp lanes={lanes} now={now} />
      <List title="Recent" shown={all?.filter((operation) => !isUnfinished(operation)) ?? []} />
      {hasNextPage && (
        <Button disabled={isFetchingNextPage} onClick={() => void fetchNextPage()}>
          Show older ones
        </Button>
      )}
    </>
  );
}
