import { use, useEffect } from "react";
import { Button } from "@/components/ui/controls/button";
import { DialogBody, DialogFooter } from "@/components/ui/controls/dialog";
import { Notice } from "@/components/ui/notice";
import { Viewer } from "@/components/shell/viewer";
import { dropDraft, keepDraft } from "./kept-draft";
import type { ActionToOpen } from "./open-action";

/** The action dialog's screen once the sign-in has ended. `draft` is null if the request has been confirmed already. */
export function SignedOut({ draft }: { draft: ActionToOpen | null }) {
  const viewer = use(Viewer);
  useEffect(() => {
    if (draft) keepDraft(viewer, draft);
    return dropDraft;
  }, [draft, viewer]);
  return (
    <>
      <DialogBody>
        <Notice tone="warn" role="alert">
          <b>Your sign-in has ended.</b>{" "}
          {draft
            ? `When you have signed in again, this opens with a new preview${draft.reason ? ` and your reason, "${draft.reason}"` : ""}.`
            : "The operation carries on. Sign in again to follow it under Operations."}
        </Notice>
      </DialogBody>
      <DialogFooter>
        <Button look="primary" onClick={() => location.reload()}>
          Sign in again
        </Button>
      </DialogFooter>
    </>
  );
}
