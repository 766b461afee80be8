"use client";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { isRoll } from "@/lib/model/actions/traits";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { useRead } from "@/components/live/hooks";
import { TermsLine } from "@/components/maintenance/terms-line";
import { useMinute } from "@/components/ui/text/clock";
import { Figure, Figures } from "@/components/ui/figures";
import { Heading } from "@/components/ui/heading";
import { Hostlist, pathOfRabbits } from "@/components/ui/text/hostlist";
import { Failure } from "@/components/ui/notice";
import { Empty, Panel, PanelBody } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";
import { Lane } from "./timeline/lane";
import { OperationSteps } from "./operation-steps";
import { titleOf } from "./operation-words";
import { Origin } from "./origin";
import { ProgressBadge } from "./progress-badge";
import { isPlanned, progressOf } from "./progress";
import { laneOf, timesIn } from "./timeline/time-axis";
import { scaleOf } from "./timeline/time-track";

const pathOf = (steps: StepView[]) =>
  steps.length > 0 ? pathOfRabbits(compressHostlist(steps.map(({ name }) => name))) : undefined;

const TimeFigure = ({ label, at, isLate }: { label: string; at: string; isLate?: boolean }) => (
  <Figure
    label={label}
    value={<Time at={at} as="from-now" />}
    caption={<Time at={at} />}
    tone={isLate ? "bad" : undefined}
  />
);

function OperationFigures({ operation }: { operation: OperationView }) {
  const { rabbits, notBefore, dueBy, due, estimatedEnd, paused } = operation;
  const done = rabbits.filter(({ state }) => state === "done");
  const failed = rabbits.filter(({ state }) => state === "failed");
  const begun = rabbits.filter((step) => isUnfinished(step) && step.phase !== "queued");
  const isOpen = isUnfinished(operation);
  const isAhead = isPlanned(operation);
  const isUnderWay = isOpen && !isAhead;
  const hasTimes = isOpen && (notBefore ?? dueBy);
  if (rabbits.length === 1 && !hasTimes) return null;
  const hasPace = isUnderWay && !paused && isRoll(operation.action);
  return (
    <Figures>
      {isAhead ? (
        <Figure label="Rabbits" value={rabbits.length} href={pathOf(rabbits)} />
      ) : (
        <Figure label="Done" value={done.length} unit={`of ${rabbits.length}`} href={pathOf(done)} />
      )}
      {isUnderWay && <Figure label="In hand" value={begun.length} href={pathOf(begun)} />}
      {failed.length > 0 && <Figure label="Failed" value={failed.length} tone="bad" href={pathOf(failed)} />}
      {isOpen && notBefore && <TimeFigure label="Start time" at={notBefore} />}
      {hasPace &&
        (estimatedEnd ? (
          <TimeFigure label="At this pace it ends" at={estimatedEnd} />
        ) : (
          <Figure label="At this pace it ends" value={null} caption="Until the first rabbit is back" />
        ))}
      {isOpen && dueBy && <TimeFigure label="Due" at={dueBy} isLate={Boolean(due?.late.length)} />}
    </Figures>
  );
}

function ComingUp({ operation }: { operation: OperationView }) {
  const now = useMinute();
  const lane = laneOf(operation, now);
  if (!lane) return null;
  const scale = scaleOf(now, timesIn([lane]));
  return (
    <Panel title="Coming up">
      <PanelBody>
        <Lane lane={lane} scale={scale} now={now} />
      </PanelBody>
    </Panel>
  );
}

export function OperationScreen({ id }: { id: string }) {
  const { data: operation, error } = useRead("activity", "/operations/{id}", { id });
  if (!operation) return error ? <Failure error={error} /> : <Empty>Loading…</Empty>;
  const { rabbits, reason } = operation;
  const head = (
    <div className="flex flex-wrap gap-x-5">
      <b className="font-semibold">
        <Hostlist link of={rabbits} />
      </b>
      <TermsLine terms={isUnfinished(operation) ? { ...operation, notBefore: null, dueBy: null } : operation} />
    </div>
  );
  return (
    <>
      <Heading title={titleOf(operation)}>
        <div className="flex flex-wrap items-center gap-x-3">
          <ProgressBadge state={progressOf(operation)} />
          <Origin operation={operation} /> {reason && <span className="min-w-0 text-ink">{reason}</span>}
        </div>
      </Heading>
      {error && <Failure error={{ message: `This may be out of date: ${error.message}` }} />}
      <OperationFigures operation={operation} />
      <div className="panel px-4 py-3">
        <OperationSteps operation={operation} head={head} hasFigures />
      </div>
      <ComingUp operation={operation} />
    </>
  );
}
