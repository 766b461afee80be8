import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useId, useState } from "react";
import { confirmPlan, previewPlan } from "@/app/actions";
import { ACTION_LABELS } from "@/lib/maintenance/actions";
import type { Confirmation } from "@/lib/operations/confirm";
import type { Ask } from "@/lib/operations/planner";
import { Refused, replyOf } from "../live/api";
import { usePushed } from "../live/hooks";
import { Dialog, DialogBody } from "../ui/dialog";
import { Failure } from "../ui/notice";
import type { Opening } from "./open-action";
import { ConfirmForm } from "./confirm-form";
import { Progress } from "./progress";

export function ActionDialog({ opening, onClose }: { opening: Opening; onClose: (news?: string) => void }) {
  const { cluster } = usePushed("overview");
  const client = useQueryClient();
  const [ask, setAsk] = useState<Ask>(opening);
  const [reason, setReason] = useState(opening.reason ?? "");
  // A preview must stand still while it is read, so nothing refetches it unasked.
  const queryKey = ["plan", useId(), ask];
  const plan = useQuery({
    queryKey,
    queryFn: () => replyOf(previewPlan(ask)),
    staleTime: Infinity,
    gcTime: 0,
    retry: false,
  });
  const confirm = useMutation({
    mutationFn: (confirmation: Confirmation) => replyOf(confirmPlan(confirmation)),
    onError(error) {
      if (!(error instanceof Refused)) return;
      if (error.failure.plan) client.setQueryData(queryKey, error.failure.plan);
      if (error.failure.error.code === "plan-expired") void plan.refetch();
    },
  });

  function change(changes: Partial<Ask>) {
    confirm.reset();
    setAsk({ ...ask, ...changes });
  }

  const count = plan.data?.rabbits.length;
  const what = ask.targets.length > 60 && count ? `${count} rabbits` : ask.targets.slice(0, 60);
  return (
    <Dialog
      title={`${ACTION_LABELS[ask.action]} ${what}`}
      subtitle={
        <>
          on <b className="text-ink">{cluster}</b>
        </>
      }
      onClose={() => onClose()}
    >
      {confirm.data ? (
        <Progress id={confirm.data.id} onClose={onClose} />
      ) : plan.data ? (
        // A new plan starts a new form: what was typed and ticked was about the old one.
        <ConfirmForm
          key={plan.data.id}
          plan={plan.data}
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
          {plan.error ? <Failure error={plan.error} /> : <p className="text-muted">Working out what this would do…</p>}
        </DialogBody>
      )}
    </Dialog>
  );
}
