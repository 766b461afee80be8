import clsx from "clsx";
import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { Button } from "./button";

/** `subtitle` goes beside the title, and `aside` at the right. */
type Props = { title: ReactNode; subtitle?: ReactNode; aside?: ReactNode; onClose: () => void; children: ReactNode };

/**
 * A modal dialog that is open for as long as it is mounted. The browser traps the focus and handles Escape. The focus
 * starts on the first textarea or element with `data-first`, and returns afterwards to the element that had it.
 */
export function Dialog({ title, subtitle, aside, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("textarea, [data-first]")?.focus();
    return () => (opener instanceof HTMLElement ? opener.focus() : undefined);
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={onClose}
      className="mx-auto mt-[4dvh] max-h-[92dvh] w-4xl max-w-[calc(100vw-1rem)] flex-col rounded-xl border bg-panel text-ink shadow-2xl backdrop:bg-[#000]/55 open:flex"
    >
      <div className="flex items-start gap-2 pt-4 pr-2 pl-4">
        <div className="flex min-w-0 grow flex-wrap items-baseline gap-x-3">
          <h2 id={id} className="min-w-0 text-xl font-bold tracking-tight">
            {title}
          </h2>
          {subtitle && <p className="min-w-0 text-muted">{subtitle}</p>}
          {aside && <div className="flex flex-wrap gap-x-4 sm:ml-auto">{aside}</div>}
        </div>
        <Button look="quiet" aria-label="Dismiss" onClick={onClose}>
          <X aria-hidden />
        </Button>
      </div>
      {children}
    </dialog>
  );
}

export const DialogBody = ({ children }: { children: ReactNode }) => (
  // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a long preview must scroll by keyboard
  <div tabIndex={0} className="min-h-0 space-y-3 overflow-y-auto p-4 -outline-offset-2">
    {children}
  </div>
);

/** `joined` leaves out the line above it, for a footer that follows a form's fields. */
export const DialogFooter = ({ joined, children }: { joined?: boolean; children: ReactNode }) => (
  <div className={clsx("flex flex-wrap items-center justify-end gap-2 px-4 py-3", !joined && "border-t")}>
    {children}
  </div>
);
