import { type ReactNode, use, useCallback, useEffect, useState } from "react";
import { Viewer } from "@/components/shell/viewer";
import { Notice } from "@/components/ui/notice";
import { ActionDialog } from "./action-dialog";
import { takeDraft } from "./kept-draft";
import { OpenAction, type ActionToOpen } from "./open-action";

/**
 * Renders the action dialog above all pages, so that it stays open when the button that opened it is unmounted. It also
 * shows the brief message after an action is done, and reopens a dialog that a sign-in interrupted.
 */
export function ActionProvider({ children }: { children: ReactNode }) {
  const [open, setOpen] = useState<{ opening: ActionToOpen; key: number } | null>(null);
  const viewer = use(Viewer);
  const [done, setDone] = useState<string>();
  const openAction = useCallback((opening: ActionToOpen) => setOpen({ opening, key: Math.random() }), []);
  const close = useCallback((news?: string) => {
    setOpen(null);
    setDone(news);
  }, []);
  useEffect(() => {
    const timer = setTimeout(setDone, 6000);
    return () => clearTimeout(timer);
  }, [done]);
  useEffect(() => {
    const draft = takeDraft(viewer);
    // oxlint-disable-next-line react/set-state-in-effect -- the server, which renders first, cannot see the tab's storage
    if (draft) openAction(draft);
  }, [openAction, viewer]);

  return (
    <OpenAction value={openAction}>
      {children}
      {open && <ActionDialog key={open.key} opening={open.opening} onClose={close} />}
      <aside
        aria-label="News"
        aria-live="polite"
        className="pointer-events-none fixed right-4 bottom-20 z-30 max-w-sm rounded-md bg-panel shadow-xl"
      >
        {done && <Notice tone="good">{done}</Notice>}
      </aside>
    </OpenAction>
  );
}
