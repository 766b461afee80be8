import { CircleAlert, OctagonAlert } from "lucide-react";
import type { ReactNode } from "react";

export function AttentionLine({ urgent, children }: { urgent: boolean; children: ReactNode }) {
  return (
    <li className="flex gap-2 px-3 py-1.5">
      {urgent ? (
        <OctagonAlert aria-label="Urgent" className="mt-0.5 size-4 shrink-0 text-bad" />
      ) : (
        <CircleAlert aria-hidden className="mt-0.5 size-4 shrink-0 text-warn" />
      )}
      <p className="min-w-0 wrap-anywhere">{children}</p>
    </li>
  );
}
