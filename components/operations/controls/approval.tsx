import { useMutation, useQuery } from "@tanstack/react-query";
import { use, useState } from "react";
import { approveOperation, rejectOperation } from "@/app/actions";
import { LONGEST_REASON } from "@/lib/maintenance/actions/actions";
import type { Plan, PlanStep } from "@/lib/maintenance/planning/plan";
import type { OperationView } from "@/lib/maintenance/operations/views";
import { read, replyOf } from "@/components/live/api";
import { codesToAccept, Findings } from "@/components/maintenance/findings";
import { PlanDetails } from "@/components/maintenance/plan-details";
import { PlanSummary } from "@/components/maintenance/plan-summary";
import { Viewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/controls/button";
import { Dialog, DialogBody, DialogFooter } from "@/components/ui/controls/dialog";
import { Labelled } from "@/components/ui/controls/labelled";
import { Failure, Notice } from "@/components/ui/notice";
import { Person } from "@/components/ui/text/person";
import { Time } from "@/components/ui/text/time";
import { titleOf } from "@/components/operations/operation-words";

/**
 * "forbidden" findings are about the reviewer's rights. Left in, they would read as if the request skipped that rabbit.
 */
const withoutDenials = (step: PlanStep) => ({
  ...step,
  findings: step.findings.filter(({ code }) => code !== "forbidden"),
});

type ReviewProps = { operation: OperationView; refusal: string | null; onClose: () => void };

/**
 * The dialog in which a second person approves or rejects. Anyone may open it. `refusal` is why this person may not
 * decide.
 */
function Review({ operation, refusal, onClose }: ReviewProps) {
  const { id, actor, reason: theirReason } = operation;
  // Never refetched automatically, since a preview must not change while it is read.
  const preview = useQuery({
    queryKey: ["plan", "review", id],
    queryFn: () => read("/operations/{id}/plan", { id }),
    staleTime: Infinity,
    gcTime: 0,
  });
  const plan = preview.data;
  const [accepted, setAccepted] = useState<string[]>([]);
  const [reason, setReason] = useState("");
  const approve = useMutation({
    mutationFn: (shown: Plan) => replyOf(approveOperation({ id, planId: shown.id, acknowledge: accepted })),
    onSuccess: onClose,
    onError() {
      setAccepted([]);
      void preview.refetch();
    },
  });
  const reject = useMutation({ mutationFn: () => replyOf(rejectOperation({ id, reason })), onSuccess: onClose });
  const isAccepted = (code: string) => accepted.includes(code);
  const isUnaccepted = !plan || preview.isFetching || !codesToAccept(plan.rabbits).every(isAccepted);
  const isOff = refusal !== null || approve.isPending || reject.isPending;
  return (
    <Dialog title={`Review: ${titleOf(operation)}`} subtitle="the plan as it is now" onClose={onClose}>
      <DialogBody>
        <Failure error={approve.error ?? reject.error ?? preview.error} />
        <p>
          <b>
            <Person name={actor} />
          </b>{" "}
          asks for this{theirReason ? `, because: ${theirReason}` : "."}
        </p>
        {plan ? (
          <>
            <PlanSummary plan={plan} />
            <Findings steps={plan.rabbits.map(withoutDenials)} accepted={accepted} onAccept={setAccepted} />
            <PlanDetails plan={plan} />
          </>
        ) : (
          !preview.error && <p className="text-muted">Working out what this would do…</p>
        )}
      </DialogBody>
      <div className="border-t px-4 pt-3">
        <Labelled label="Reason, if you turn it down">
          <input
            className="field"
            maxLength={LONGEST_REASON}
            value={reason}
            onChange={({ target }) => setReason(target.value)}
          />
        </Labelled>
      </div>
      <DialogFooter joined>
        <span className="mr-auto text-muted">
          {refusal ?? (plan && isUnaccepted && "To approve it, accept each warning above.")}
        </span>
        <Button disabled={!reason.trim() || isOff} onClick={() => reject.mutate()}>
          Turn it down
        </Button>
        <Button look="danger" disabled={isUnaccepted || isOff} onClick={() => plan && approve.mutate(plan)}>
          Approve
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

/** For an operation that waits for a second person. */
export function Approval({ operation, refusal }: { operation: OperationView; refusal: string | null }) {
  const [reviewing, setReviewing] = useState(false);
  const own = use(Viewer) === operation.actor;
  const { approval } = operation;
  return (
    approval && (
      <Notice tone="warn">
        <div className="flex flex-wrap items-start justify-between gap-2">
          <p className="grow basis-64">
            <b>{own ? "Someone else must approve this." : "This waits for approval."}</b> {approval.why} The request
            expires <Time at={approval.expiresAt} as="expected" />.{" "}
            <span className="text-muted">{!own && refusal}</span>
          </p>
          {!own && <Button onClick={() => setReviewing(true)}>Review…</Button>}
        </div>
        {reviewing && <Review operation={operation} refusal={refusal} onClose={() => setReviewing(false)} />}
      </Notice>
    )
  );
}
