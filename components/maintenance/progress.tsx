import { useEffect } from "react";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { useRead } from "@/components/live/hooks";
import { OperationSteps } from "@/components/operations/operation-steps";
import { operationPath, titleOf } from "@/components/operations/operation-words";
import { Button } from "@/components/ui/controls/button";
import { DialogBody, DialogFooter } from "@/components/ui/controls/dialog";
import { Link } from "@/components/ui/controls/link";
import { Failure } from "@/components/ui/notice";

/** The action dialog's last screen, which follows the confirmed operation. */
export function Progress({ id, onClose }: { id: string; onClose: (news?: string) => void }) {
  const { data: operation, error } = useRead("activity", "/operations/{id}", { id });
  const [only, another] = operation?.rabbits ?? [];
  // Once an operation on one rabbit is done and has no message, the dialog closes by itself and saves the user a click.
  const isOneWithNoMessage = only && !only.message && !another;
  const news = operation?.state === "done" && isOneWithNoMessage && `${titleOf(operation)}: done.`;
  useEffect(() => {
    if (news) onClose(news);
  }, [news, onClose]);
  return (
    <>
      <DialogBody>
        <Failure error={error} />
        <div aria-live="polite">
          {operation ? <OperationSteps operation={operation} /> : <p className="text-muted">Started…</p>}
        </div>
      </DialogBody>
      <DialogFooter>
        {operation && isUnfinished(operation) && (
          <span className="mr-auto text-muted">
            It carries on if you close this.{" "}
            <Link href={operationPath(id)} onClick={() => onClose()}>
              Follow it on its own page.
            </Link>
          </span>
        )}
        <Button onClick={() => onClose()}>Close</Button>
      </DialogFooter>
    </>
  );
}
