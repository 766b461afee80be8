import clsx from "clsx";
import { CircleCheck, Info, OctagonX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Prose } from "./text/prose";
import { TONES } from "./tones";

const ICONS = { good: CircleCheck, held: Info, warn: TriangleAlert, bad: OctagonX };

type Props = { tone: keyof typeof ICONS; role?: "alert"; children: ReactNode };

export function Notice({ tone, role, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div
      role={role}
      className={clsx("flex gap-2 rounded-md border border-current/30 bg-current/6 px-3 py-2", TONES[tone])}
    >
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-0 grow text-ink">{children}</div>
    </div>
  );
}

export const Failure = ({ error }: { error: { message: string } | null | undefined }) =>
  error && (
    <Notice tone="bad" role="alert">
      <Prose text={error.message} />
    </Notice>
  );
