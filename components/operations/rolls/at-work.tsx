import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { Check } from "lucide-react";
import { useState } from "react";
import { reportWork } from "@/app/actions";
import { LONGEST_REASON } from "@/lib/maintenance/actions/actions";
import { MAY_BE_RUNNING, mayBeRunning } from "@/lib/maintenance/actions/silent-run";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { replyOf, unlessBlank } from "@/components/live/api";
import { useIsLive, usePushed } from "@/components/live/hooks";
import { Button } from "@/components/ui/controls/button";
import { Labelled } from "@/components/ui/controls/labelled";
import { Failure, Notice } from "@/components/ui/notice";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Person } from "@/components/ui/text/person";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";
import { RollStages } from "./roll-stages";
import { RunDetails } from "./run-details";

/**
 * Whether a step has a line in `AtWork`. It keeps the line after its work is reported, through the recovery check and
 * the way back. Otherwise the next line would move up, and a double click would report that rabbit's work as done too.
 */
export const isListedAtWork = ({ phase, state }: StepView) =>
  (phase === "at-work" || phase === "checking" || phase === "coming-back") && state !== "needs-answer";

/**
 * "Safe to power off" is taken from the rabbit's live row, never from the step, since it can stop being true during the
 * work.
 */
function WorkState({ step: { name, phase, message, workStarted } }: { step: StepView }) {
  const powerOff = usePushed("rows").find((row) => row.name === name)?.powerOff;
  if (!useIsLive()) return "The view is stale. Do not power it off on the strength of this page.";
  return (
    <>
      {powerOff && <b className="font-medium text-good">{powerOff}. </b>}
      {message && <Prose text={message} />}
      {phase === "at-work" && workStarted && !workStarted.run && (
        <span className="text-muted">
          {" "}
          <Person name={workStarted.by} /> began the work <Time at={workStarted.at} as="ago" />.
        </span>
      )}
    </>
  );
}

type Outcome = "done" | "failed";
type Props = { operation: OperationView; refusal: string | null };

function Line({ operation: { id, run }, step, refusal }: Props & { step: StepView }) {
  const { name, phase, runState } = step;
  // A worker reports the end of its own work. A person must report if there is no worker, or if it is silent or cannot
  // tell.
  const hasWorker = Boolean(run || step.workStarted?.run);
  const needsPerson = runState === "silent" || runState === "unknown" || !hasWorker;
  const [failure, setFailure] = useState("");
  const [form, setForm] = useState<Outcome | null>(null);
  const toggle = (wanted: Outcome) => setForm(form === wanted ? null : wanted);
  const mayStillRun = mayBeRunning(runState);
  const report = useMutation({
    mutationFn: (outcome: Outcome) =>
      replyOf(
        reportWork({
          id,
          targets: name,
          outcome,
          message: outcome === "failed" ? unlessBlank(failure) : undefined,
          acknowledge: mayStillRun ? [MAY_BE_RUNNING] : undefined,
        }),
      ),
  });
  const canReport = phase === "at-work" && !report.isSuccess;
  const disabled = !canReport || refusal !== null || report.isPending;
  return (
    <li aria-label={name} className="space-y-2 px-3 py-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <b className="font-semibold">
          <Hostlist link of={[name]} />
        </b>{" "}
        <RollStages phase={phase} />
        <p className="min-w-0 grow basis-56">
          <WorkState step={step} />
        </p>
        {/* After a report the buttons turn invisible but keep their room, so that the lines below do not move. */}
        <div
          hidden={!needsPerson}
          className={clsx(
            "flex gap-2 max-sm:w-full max-sm:*:min-h-11",
            phase !== "at-work" && "invisible",
            phase !== "at-work" && !report.isSuccess && "hidden",
          )}
        >
          <Button
            look={mayStillRun ? undefined : "primary"}
            className="grow"
            disabled={disabled}
            onClick={() => (mayStillRun ? toggle("done") : report.mutate("done"))}
          >
            <Check aria-hidden /> Work done{mayStillRun && "…"}
          </Button>
          <Button disabled={disabled} aria-expanded={form === "failed"} onClick={() => toggle("failed")}>
            It failed…
          </Button>
        </div>
      </div>
      <RunDetails step={step} command={run} />
      {canReport && mayStillRun && form && (
        <Notice tone="warn">
          If it is still running, {name} could be put back or powered off in the middle of it.
        </Notice>
      )}
      {canReport && mayStillRun && form === "done" && (
        <Button look="danger" disabled={disabled} onClick={() => report.mutate("done")}>
          I have seen that it has ended well
        </Button>
      )}
      {canReport && needsPerson && form === "failed" && (
        <form
          className="flex flex-wrap items-end gap-2"
          onSubmit={(event) => {
            event.preventDefault();
            report.mutate("failed");
          }}
        >
          <Labelled label="What went wrong? It stays out, with this as its reason." className="grow basis-64">
            <input
              className="field"
              required
              maxLength={LONGEST_REASON}
              value={failure}
              onChange={({ target }) => setFailure(target.value)}
            />
          </Labelled>
          <Button type="submit" look="danger" disabled={disabled}>
            Report the failure
          </Button>
        </form>
      )}
      <Failure error={report.error} />
    </li>
  );
}

/** The rabbits of a roll that are out for the work, oldest first, so that a new one joins at the end. */
export function AtWork({ steps, ...props }: Props & { steps: StepView[] }) {
  const inOrder = steps.toSorted((a, b) => (a.startedAt ?? "").localeCompare(b.startedAt ?? ""));
  return (
    <ul aria-label="At work" className="panel divide-y">
      {inOrder.map((step) => (
        <Line key={step.name} step={step} {...props} />
      ))}
    </ul>
  );
}
