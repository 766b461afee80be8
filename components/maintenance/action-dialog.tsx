import { isRoll } from "@/lib/model/actions/traits";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { confirmPlan } from "@/app/actions";
import { plural } from "@/lib/common/words";
import type { Confirmation } from "@/lib/maintenance/requests/confirm";
import type { Ask } from "@/lib/maintenance/planning/ask";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { verbOf } from "@/lib/model/actions/names";
import { isSignedOut, Refused, replyOf } from "@/components/live/api";
import { usePushed } from "@/components/live/hooks";
import { Dialog, DialogBody } from "@/components/ui/controls/dialog";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Failure } from "@/components/ui/notice";
import type { ActionToOpen } from "./open-action";
import { ConfirmForm } from "./confirm-form";
import { OtherWays } from "./other-ways";
import { Progress } from "./progress";
import { SignedOut } from "./signed-out";
import { ROLL_DEFAULTS } from "./terms";
import { TermsForm } from "./terms-form";
import { hasTerms } from "./terms-line";
import { usePlan } from "./use-plan";

const LONGEST_IN_TITLE = 32;

type Props = { opening: ActionToOpen; onClose: (news?: string) => void };

/**
 * The dialog for any action. It goes from the form for the request's terms (when it runs, and a roll's settings), if
 * that is needed, to the preview with its confirmation, and then to the operation's progress.
 */
export function ActionDialog({ opening: { reason: firstReason, ...firstAsk }, onClose }: Props) {
  const { cluster } = usePushed("overview");
  const [ask, setAsk] = useState<Ask>(firstAsk);
  const [reason, setReason] = useState(firstReason ?? "");
  const [settingTerms, setSettingTerms] = useState(isRoll(ask.action) && !hasTerms(ask));
  const { plan, error: planError, refetch, replace, choice } = usePlan(ask, !settingTerms);
  const confirm = useMutation({
    mutationFn: (confirmation: Confirmation) => replyOf(confirmPlan({ ...confirmation, acceptChangedSteps: true })),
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
  // A preview can be refused because of its terms, such as a due time that has passed, so the error shows on their
  // form.
  const isOnTerms = settingTerms || (planError && hasTerms(ask));
  const isPreviewing = plan && !signedOut && !confirm.data && !isOnTerms;

  function currentScreen() {
    if (signedOut) return <SignedOut draft={confirm.data ? null : { ...ask, reason }} />;
    if (confirm.data) return <Progress id={confirm.data.id} onClose={onClose} />;
    if (isOnTerms) {
      return (
        <TermsForm
          ask={isRoll(ask.action) && !hasTerms(ask) ? { ...ask, ...ROLL_DEFAULTS } : ask}
          error={planError}
          onCancel={() => onClose()}
          onBack={plan ? () => setSettingTerms(false) : undefined}
          onPreview={(terms) => {
            change(terms);
            setSettingTerms(false);
            if (planError) void refetch();
          }}
        />
      );
    }
    if (plan) {
      // The key resets the form for a new plan, since the typed confirmation and the accepted warnings were for the old
      // one.
      return (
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
      );
    }
    return (
      <DialogBody>
        {planError ? <Failure error={planError} /> : <p className="text-muted">Working out what this would do…</p>}
      </DialogBody>
    );
  }

  const what =
    ask.targets.length > LONGEST_IN_TITLE ? (
      plural(expandHostlist(ask.targets).length, "rabbit")
    ) : (
      <Hostlist of={ask.targets} />
    );
  return (
    <Dialog
      title={
        <>
          {verbOf(ask.action)} {what}
        </>
      }
      subtitle={`on ${cluster}`}
      aside={
        isPreviewing && (
          <OtherWays plan={plan} targets={ask.targets} onChange={change} onSetTerms={() => setSettingTerms(true)} />
        )
      }
      onClose={() => onClose()}
    >
      {currentScreen()}
    </Dialog>
  );
}
