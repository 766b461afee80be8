import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { leaveOutOfRoll } from "@/app/actions";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { OperationView } from "@/lib/maintenance/operations/views";
import { replyOf } from "@/components/live/api";
import { Button } from "@/components/ui/controls/button";
import { Checkbox } from "@/components/ui/controls/labelled";
import { Failure, Notice } from "@/components/ui/notice";
import { Hostlist } from "@/components/ui/text/hostlist";

/**
 * For a roll that cannot go on, because rabbits that were cancelled while out use up all that it may have out at once.
 */
export function HeldUp({ operation: { id, heldUpBy }, disabled }: { operation: OperationView; disabled: boolean }) {
  const [accepted, setAccepted] = useState(false);
  const leaveOut = useMutation({
    mutationFn: () => replyOf(leaveOutOfRoll({ id, targets: compressHostlist(heldUpBy) })),
  });
  const [is, it] = heldUpBy.length === 1 ? ["is", "it"] : ["are", "them"];
  return (
    <Notice tone="warn">
      <div className="space-y-2">
        <p>
          <Hostlist link of={heldUpBy} /> went out for this roll, and {is} still out. The roll goes on when someone
          restores {it}.
        </p>
        <Checkbox checked={accepted} disabled={disabled} onChange={setAccepted}>
          More may be out at once than the roll asked for.
        </Checkbox>
        <Button disabled={disabled || !accepted || leaveOut.isPending} onClick={() => leaveOut.mutate()}>
          Go on without {it}
        </Button>
        <Failure error={leaveOut.error} />
      </div>
    </Notice>
  );
}
