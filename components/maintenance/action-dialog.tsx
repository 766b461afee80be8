import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { confirmPlan } from "@/app/actions";
import { DESCRIPTORS } from "@/lib/maintenance/actions";
import type { Confirmation } from "@/lib/engine/confirm";
import type { Ask } from "@/lib/engine/planner";
import { isSignedOut, Refused, replyOf } from "../live/api";
import { usePushed } from "../live/hooks";
import { Dialog, DialogBody } from "../ui/dialog";
import { Failure } from "../ui/notice";
import type { Opening } from "./open-action";
import { ConfirmForm } from "./confirm-form";
import { Progress } from "./progress";
import { SignedOut } from "./signed-out";
import { usePlan } from "./use-plan";

type Props = { opening: Opening; onClose: (news?: string) => void };

export function ActionDialog({ opening: { reason: firstReason, ...firstAsk }, onClose }: Props) {
  const { cluster } = usePushed("overview");
  const [ask, setAsk] = useState<Ask>(firstAsk);
  const [reason, setReason] = useState(firstReason ?? "");
  const { plan, error: planError, refetch, replace, choice } = usePlan(ask);
  const confirm = useMutation({
    mutationFn: (confirmation: Confirmation) =>
      replyOf(confirmPlan({ ...confirmation, acceptChangedSteps: true, waitForStatus: true })),
    onError(error) {
      if (!(error instanceof Refused)) return;
      if (error.failure.plan) replace(error.failure.plan);
      if (error.failure.error.code === "plan-expired") void refetch();
    },
  });

  function change(changes: Partial<Ask>) {
    confirm.reset();
    setAsk({ ...ask, ...changes });
  }

  const signedOut = usePushed("signedOut") || isSignedOut(confirm.error) || isSignedOut(planError);
  const count = plan?.rabbits.length;
  const what = ask.targets.length > 60 && count ? `${count} rabbits` : ask.targets.slice(0, 60);
  return (
    <Dialog
      title={`${DESCRIPTORS[ask.action].label} ${what}`}
      subtitle={
        <>
          on <b className="text-ink">{cluster}</b>
        </>
      }
      onClose={() => onClose()}
    >
      {signedOut ? (
        <SignedOut draft={confirm.data ? null : { ...ask, reason }} />
      ) : confirm.data ? (
        <Progress id={confirm.data.id} onClose={onClose} />
      ) : plan ? (
        // A new plan starts a new form: what was typed and ticked was about the old one.
        <ConfirmForm
          key={plan.id}
          plan={plan}
          choice={choice}
          reason={reason}
          onReason={setReason}
          onChange={change}
          onConfirm={confirm.mutate}
          onCancel={() => onClose()}
          sending={confirm.isPending}
          error={confirm.error}
        />
      ) : (
        <DialogBody>
          {planError ? <Failure error={planError} /> : <p className="text-muted">Working out what this would do…</p>}
        </DialogBody>
      )}
    </Dialog>
  );
}
