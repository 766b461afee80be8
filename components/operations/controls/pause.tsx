import { useMutation } from "@tanstack/react-query";
import { pauseOperation, resumeOperation } from "@/app/actions";
import { sleep, systemClock } from "@/lib/common/clock";
import type { OperationView } from "@/lib/maintenance/operations/views";
import { replyOf } from "@/components/live/api";
import { Button } from "@/components/ui/controls/button";
import { Failure, Notice } from "@/components/ui/notice";
import { Person } from "@/components/ui/text/person";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";

export function PausedNotice({ paused: { by, since, why } }: { paused: NonNullable<OperationView["paused"]> }) {
  return (
    <Notice tone={by ? "warn" : "bad"}>
      <b>
        {by ? <Person name={by} /> : "Warren"} paused this <Time at={since} as="ago" />.
      </b>{" "}
      {why && <Prose text={why} />} No new rabbit starts until someone resumes it. Those that have begun carry on.
    </Notice>
  );
}

export function PauseButton({ operation: { id, paused }, disabled }: { operation: OperationView; disabled: boolean }) {
  const change = useMutation({
    // The sleep keeps the button disabled for a second. Pause turns into Resume, so a double click would undo itself.
    mutationFn: () =>
      Promise.all([replyOf((paused ? resumeOperation : pauseOperation)({ id })), sleep(systemClock, 1000)]),
  });
  return (
    <>
      <Button disabled={disabled || change.isPending} onClick={() => change.mutate()}>
        {paused ? "Resume" : "Pause"}
      </Button>
      <div className="order-last w-full empty:hidden">
        <Failure error={change.error} />
      </div>
    </>
  );
}
