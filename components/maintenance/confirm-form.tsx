import { type ComponentProps, type FormEvent, useEffect, useRef, useState } from "react";
import { isBlank, plural } from "@/lib/common/words";
import { DESCRIPTORS, confirms, LONGEST_REASON } from "@/lib/maintenance/actions/actions";
import { type Finding, LEFT_OUT_FOR } from "@/lib/maintenance/actions/guards/findings";
import { commandFor } from "@/lib/model/actions/names";
import { acts, type Plan } from "@/lib/maintenance/planning/plan";
import type { Confirmation } from "@/lib/maintenance/requests/confirm";
import type { Ask } from "@/lib/maintenance/planning/ask";
import { unlessBlank } from "@/components/live/api";
import { useIsLive } from "@/components/live/hooks";
import { Button } from "@/components/ui/controls/button";
import { DialogBody, DialogFooter } from "@/components/ui/controls/dialog";
import { Labelled } from "@/components/ui/controls/labelled";
import { Failure, Notice } from "@/components/ui/notice";
import { codesToAccept, Findings } from "./findings";
import { LeftOut } from "./left-out";
import { PlanOptions } from "./plan-options";
import { PlanDetails } from "./plan-details";
import { PlanSummary } from "./plan-summary";

type Props = {
  plan: Plan;
  choice: ComponentProps<typeof LeftOut>;
  reason: string;
  onReason: (reason: string) => void;
  onChange: (changes: Partial<Ask>) => void;
  onConfirm: (confirmation: Confirmation) => void;
  onCancel: () => void;
  sending: boolean;
  error: Error | null;
};

function submitWords({ action, rabbits, approval, notBefore }: Plan): string {
  const acting = rabbits.filter(acts);
  if (acting.length === 0) return "Cancel the unfinished request";
  if (approval) return "Ask for approval";
  return commandFor(action, acting) + (notBefore ? " at that time" : "");
}

/** A plan's preview, with the warnings to accept, the reason and the typed confirmation. */
export function ConfirmForm({ plan, choice, reason, onReason, onChange, onConfirm, onCancel, sending, error }: Props) {
  const { action, rabbits, confirmation } = plan;
  const [typed, setTyped] = useState("");
  const [accepted, setAccepted] = useState<string[]>([]);
  const reasonBox = useRef<HTMLInputElement>(null);
  useEffect(() => reasonBox.current?.focus({ preventScroll: true }), []);

  const failure = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (error) failure.current?.scrollIntoView({ block: "nearest" });
  }, [error]);

  // Ticking a left-out rabbit accepts the warning that was shown beside its checkbox, so that is not asked again. A
  // warning that has appeared since then must be accepted like any other.
  const isTickedIn = (name: string, { code, message }: Finding) =>
    LEFT_OUT_FOR.includes(code) &&
    choice.others.some((other) => other.name === name && other.message.includes(message));
  const steps = rabbits.map((step) => ({
    ...step,
    findings: step.findings.filter((finding) => !isTickedIn(step.name, finding)),
  }));
  const codes = codesToAccept(steps);
  const acting = rabbits.filter(acts);
  // A request that changes no rabbit is still of use if it cancels an unfinished operation.
  const possible = acting.length > 0 || codes.includes("replaces-operation");
  const live = useIsLive();
  const unaccepted = codes.filter((code) => !accepted.includes(code)).length;
  function whyNotYet(): string | null {
    if (!live) return "Actions are off while the view is stale.";
    if (unaccepted > 0) return `Accept ${plural(unaccepted, "warning")} above.`;
    if (DESCRIPTORS[action].needsReason && isBlank(reason)) return "Give a reason.";
    return confirms(typed, confirmation) ? null : "Type the confirmation.";
  }
  const lacking = whyNotYet();

  function submit(event: FormEvent) {
    event.preventDefault();
    if (possible && !lacking && !sending)
      onConfirm({
        planId: plan.id,
        reason: unlessBlank(reason),
        confirmation: unlessBlank(typed),
        acknowledge: choice.included.length > 0 ? [...accepted, ...LEFT_OUT_FOR] : accepted,
      });
  }

  return (
    // On a phone the inputs scroll with the preview. If they stayed in place, they and the keyboard would leave it no
    // room.
    <form onSubmit={submit} className="min-h-0 flex-col max-sm:overflow-y-auto sm:flex">
      <DialogBody>
        <div ref={failure} className="empty:hidden">
          <Failure error={error} />
        </div>
        {acting.length > 0 && (
          <PlanSummary
            plan={plan}
            leftOut={choice.others.filter(({ name }) => !choice.included.includes(name)).length}
            onStartAt={(notBefore) => onChange({ notBefore })}
          />
        )}
        <LeftOut {...choice} />
        <Findings steps={steps} accepted={accepted} onAccept={setAccepted} />
        {acting.length === 0 && rabbits.length > 1 && <Notice tone="held">None of these rabbits would change.</Notice>}
        <PlanDetails plan={plan}>
          <PlanOptions plan={plan} onChange={onChange} />
        </PlanDetails>
      </DialogBody>
      {possible && (
        <div className="flex flex-wrap gap-3 border-t px-4 pt-3">
          <Labelled
            label={DESCRIPTORS[action].needsReason ? "Reason" : "Reason (optional)"}
            className="grow-2 basis-56"
          >
            <input
              ref={reasonBox}
              className="field"
              maxLength={LONGEST_REASON}
              value={reason}
              onChange={({ target }) => onReason(target.value)}
            />
          </Labelled>
          {confirmation && (
            <Labelled
              label={
                <>
                  Type <code className="rounded bg-well px-1">{confirmation}</code> to confirm
                </>
              }
              className="grow basis-56"
            >
              <input
                className="field font-mono"
                autoComplete="off"
                autoCapitalize="none"
                spellCheck={false}
                value={typed}
                onChange={({ target }) => setTyped(target.value)}
              />
            </Labelled>
          )}
        </div>
      )}
      <DialogFooter joined={possible}>
        {possible && <span className="mr-auto text-muted">{lacking}</span>}
        <Button onClick={onCancel}>{acting.length > 0 ? "Cancel" : "Close"}</Button>
        {possible && (
          <Button
            type="submit"
            look={DESCRIPTORS[action].dangerous || plan.override ? "danger" : "primary"}
            disabled={Boolean(lacking) || sending}
          >
            {submitWords(plan)}
          </Button>
        )}
      </DialogFooter>
    </form>
  );
}
