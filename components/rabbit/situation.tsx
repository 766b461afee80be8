import clsx from "clsx";
import { Circle, CircleCheck, CircleDot } from "lucide-react";
import { canAct } from "@/lib/maintenance/actions/offers";
import type { Action } from "@/lib/model/actions/names";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import type { Problem } from "@/lib/model/problems/problem";
import type { SwapStage } from "@/lib/model/rabbits/swap";
import { useIsLive, usePushed, useRead } from "@/components/live/hooks";

import { useOpenAction } from "@/components/maintenance/open-action";
import { useRefusals } from "@/components/maintenance/use-refusals";
import { OperationCard } from "@/components/operations/operation-card";
import { ProblemCards } from "@/components/problems/problem-card";
import { Button } from "@/components/ui/controls/button";
import { Outage } from "./attribution";

/** How far a hardware swap has got, as a checklist. */
function Swap({ stages }: { stages: SwapStage[] }) {
  const next = stages.findIndex(({ reached }) => !reached);
  return (
    <ol aria-label="Hardware swap" className="flex flex-wrap gap-x-4 gap-y-1 border-t px-4 py-2">
      {stages.map(({ label, reached }, at) => {
        const iconIfAhead = at === next ? CircleDot : Circle;
        const Icon = reached ? CircleCheck : iconIfAhead;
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

/** The buttons that a problem's remedy speaks of. */
function RemedyButtons({ rabbit, problem: { code } }: { rabbit: ReplyOf<"rabbit">; problem: Problem }) {
  const { name, reason, disabled } = rabbit;
  const openAction = useOpenAction();
  const refusalOf = useRefusals(name);
  const { policy } = usePushed("overview");
  const button = (label: string, action: Action, why?: string | null) =>
    canAct(action, rabbit, policy) && (
      <Button disabled={refusalOf(action) !== null} onClick={() => openAction({ action, targets: name, reason: why })}>
        {label}
      </Button>
    );
  if (code === "lingering-pods") return button("Clear the pods", "clear-pods");
  if (code === "failed-drive" || code === "worn-drive")
    return !rabbit.drained && button("Drain to replace it", "drain");
  return (
    code === "half-drained" && (
      <>
        {button("Finish the drain", "drain", reason)}
        {button("Undo the drain", disabled ? "undrain" : "restore")}
      </>
    )
  );
}

/**
 * Why the rabbit is out and what to do next, its open problems, and its unfinished steps. A healthy rabbit has none of
 * these.
 */
export function Situation({ rabbit }: { rabbit: ReplyOf<"rabbit"> }) {
  const live = useIsLive();
  const { name, inService, notes: allCauses, nextStep, swap, problems, steps } = rabbit;
  // The top panel leaves out what a problem's card below it says already: its remedy, or that the rabbit is offline.
  const isAdviceOnCard = live && problems.some(({ remedy }) => nextStep.endsWith(remedy));
  const hasAdvice = !inService && !isAdviceOnCard;
  const hasOfflineCard = problems.some(({ code }) => code === "offline");
  const causes = allCauses.filter(({ kind }) => kind !== "Offline" || !hasOfflineCard);
  return (
    <>
      {(hasAdvice || causes.length > 0) && (
        <div className="panel">
          <div className="space-y-1 px-4 py-3">
            {hasAdvice && (
              <p className="text-base font-medium">
                {live ? nextStep : "The view is stale. Do not power it off on the strength of this page."}
              </p>
            )}
            <Outage causes={causes} />
          </div>
          {live && swap.length > 0 && <Swap stages={swap} />}
        </div>
      )}
      <ProblemCards
        of={name}
        problems={problems.filter(({ code }) => code !== "needs-answer")}

        actionsFor={(problem) => <RemedyButtons rabbit={rabbit} problem={problem} />}
      />
      {steps.map(({ operation }) => (
        <OwnStep key={operation} id={operation} name={name} />
      ))}
    </>
  );
}
