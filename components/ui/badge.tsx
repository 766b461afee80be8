import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { type Tone, TONES } from "./tones";

export type BadgeStyle = { tone: Tone; Icon: LucideIcon };

/** A state by colour, shape and word together. */
export function Badge({ tone, Icon, children }: BadgeStyle & { children: ReactNode }) {
  return (
    <span className={clsx("inline-flex shrink-0 items-center gap-1 font-medium whitespace-nowrap", TONES[tone])}>
      <Icon aria-hidden className="size-3.5 shrink-0" />
      {children}
    </span>
  );
}
