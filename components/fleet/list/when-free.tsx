import { useState } from "react";
import { useRead } from "@/components/live/hooks";
import { Button } from "@/components/ui/controls/button";
import { Dialog, DialogBody } from "@/components/ui/controls/dialog";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Labelled } from "@/components/ui/controls/labelled";
import { toUtc } from "@/components/ui/text/local-time";
import { Failure } from "@/components/ui/notice";
import { useZone } from "@/components/ui/text/clock";
import { Prose } from "@/components/ui/text/prose";

function Times({ hostlist }: { hostlist: string }) {
  const [due, setDue] = useState("");
  const { data, error } = useRead("jobs", "/free", { rabbit: hostlist, dueBy: toUtc(due) || undefined });
  return (
    <DialogBody>
      <div className="max-w-xs">
        <Labelled label={`Due time, in your time zone (${useZone()})`}>
          <input
            className="field w-full"
            type="datetime-local"
            max="9999-12-31T23:59"
            value={due}
            onChange={({ target }) => setDue(target.value)}
          />
        </Labelled>
      </div>
      <Failure error={error} />
      <div aria-live="polite" className="space-y-2">
        {data && !error && (
          <>
            <p>
              <Prose text={data.freeNote} />
            </p>
            <p className={data.startNote ? undefined : "text-muted"}>
              <Prose text={data.startNote ?? "Give a due time to see the latest start."} />
            </p>
          </>
        )}
      </div>
    </DialogBody>
  );
}

/**
 * Shows when the rabbits' jobs will have ended. It only reads, so someone with no right to make changes can use it to
 * plan.
 */
export function WhenFree({ hostlist }: { hostlist: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button look="quiet" onClick={() => setOpen(true)}>
        When free?
      </Button>
      {isOpen && (
        <Dialog
          title="When these rabbits are free"
          subtitle={<Hostlist of={hostlist} />}
          onClose={() => setOpen(false)}
        >
          <Times hostlist={hostlist} />
        </Dialog>
      )}
    </>
  );
}
