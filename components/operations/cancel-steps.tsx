import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { cancelOperation } from "@/app/actions";
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import type { StepView } from "@/lib/operations/views";
import { compressHostlist } from "@/lib/rabbits/hostlist";
import { replyOf } from "../live/api";
import { Button } from "../ui/button";
import { Failure, Notice } from "../ui/notice";

const hostlistOf = (steps: StepView[]) => compressHostlist(steps.map(({ name }) => name));

export function CancelSteps({ id, steps, refusal }: { id: string; steps: StepView[]; refusal: string | null }) {
  const [asking, setAsking] = useState(false);
  const cancel = useMutation({ mutationFn: () => replyOf(cancelOperation({ id, targets: hostlistOf(steps) })) });
  if (!asking) {
    return (
      <>
        <Button disabled={refusal !== null} onClick={() => setAsking(true)}>
          Cancel the rest…
        </Button>{" "}
        <span className="text-muted">{refusal}</span>
      </>
    );
  }
  return (
    <Notice tone="warn">
      <div className="space-y-2">
        <p>Cancelling stops {plural(steps.length, "rabbit")} where they are, and undoes nothing.</p>
        {[...groupBy(steps, ({ changed }) => changed.join("; "))].map(([changed, same]) => (
          <p key={changed}>
            <b>{hostlistOf(same)}: </b>
            {changed ? `Already done, and stays: ${changed}. Restore undoes that.` : "Nothing has been changed."}
          </p>
        ))}
        <Failure error={cancel.error} />
        <div className="flex gap-2">
          <Button onClick={() => setAsking(false)}>Keep going</Button>
          <Button look="primary" disabled={cancel.isPending} onClick={() => cancel.mutate()}>
            Cancel it
          </Button>
        </div>
      </div>
    </Notice>
  );
}
