import clsx from "clsx";
import { Circle, CircleCheck, CircleDot } from "lucide-react";
import type { ReplyOf } from "@/lib/api/endpoints";
import type { SwapStage } from "@/lib/model/rabbits/swap";
import { useRead, useIsLive } from "../live/hooks";
import { useOpenAction } from "../maintenance/open-action";
import { useRefusals } from "../maintenance/use-refusals";
import { OperationCard } from "../operations/operation-card";
import { ProblemControls, ReportControl } from "../problems/controls";
import { JobsHit, Notes } from "../problems/notes";
import { Unseen } from "../problems/problem-line";
import { Button } from "../ui/button";
import { Notice } from "../ui/notice";
import { Outage } from "./attribution";
import { Remedy } from "./remedy";

function Swap({ stages }: { stages: SwapStage[] }) {
  const next = stages.findIndex(({ reached }) => !reached);
  return (
    <ol aria-label="Hardware swap" className="flex flex-wrap gap-x-4 gap-y-1 border-t px-3 py-2">
      {stages.map(({ label, reached }, at) => {
        const Icon = reached ? CircleCheck : at === next ? CircleDot : Circle;
        return (
          <li
            key={label}
            aria-current={at === next ? "step" : undefined}
            className={clsx("flex items-center gap-1", reached ? "font-medium text-good" : at !== next && "text-muted")}
          >
            <Icon aria-label={reached ? "Reached" : "Not yet"} className="size-3.5" />
            {at === next ? `Next: ${label.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase())}` : label}
          </li>
        );
      })}
    </ol>
  );
}

function OwnStep({ id, name }: { id: string; name: string }) {
  const { data } = useRead("activity", "/operations/{id}", { id });
  return (
    data && (
      <div className="panel">
        <OperationCard operation={data} only={name} />
      </div>
    )
  );
}

function FinishOrUndo({ rabbit: { name, reason, disabled } }: { rabbit: ReplyOf<"rabbit"> }) {
  const openAction = useOpenAction();
  const refusalOf = useRefusals(name);
  const undo = disabled ? "undrain" : "restore";
  return (
    <div className="mt-2 flex gap-2">
      <Button
        disabled={refusalOf("drain") !== null}
        onClick={() => openAction({ action: "drain", targets: name, reason })}
      >
        Finish the drain
      </Button>
      <Button disabled={refusalOf(undo) !== null} onClick={() => openAction({ action: undo, targets: name })}>
        Undo the drain
      </Button>
    </div>
  );
}

/** The rabbit's state in words, why, and what to do next. */
export function Situation({ rabbit }: { rabbit: ReplyOf<"rabbit"> }) {
  const live = useIsLive();
  return (
    <div className="space-y-2">
      <div className="panel">
        <div className="space-y-1 px-3 py-2.5">
          <p className="text-base font-medium">
            {live ? rabbit.nextStep : "The view is stale. Do not power it off on the strength of this page."}
          </p>
          <Outage notes={rabbit.notes} />
        </div>
        {live && rabbit.swap.length > 0 && <Swap stages={rabbit.swap} />}
      </div>
      {rabbit.problems
        .filter(({ code }) => code !== "needs-answer")
        .map((problem) => {
          const { id, code, urgent, text, remedy, command, ack } = problem;
          return (
            <Notice key={id} tone={ack ? "held" : urgent ? "bad" : "warn"}>
              <div className="flex flex-wrap items-start justify-between gap-x-3 gap-y-1 has-[form]:*:basis-full">
                <div className="grow basis-80">
                  <b>{text}.</b>
                  <Unseen problem={problem} />{" "}
                  {!(live && rabbit.nextStep.includes(remedy)) && <Remedy text={remedy} command={command} />}
                  <JobsHit problem={problem} />
                  <Notes problem={problem} />
                  {code === "half-drained" && <FinishOrUndo rabbit={rabbit} />}
                </div>
                <ProblemControls problem={problem} />
              </div>
            </Notice>
          );
        })}
      {!rabbit.problems.some(({ code }) => code === "reported") && (
        <ReportControl name={rabbit.name} hasProblems={rabbit.problems.length > 0} />
      )}
      {rabbit.steps.map(({ operation }) => (
        <OwnStep key={operation} id={operation} name={rabbit.name} />
      ))}
    </div>
  );
}
