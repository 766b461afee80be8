import type { TimelineState } from "@/lib/record/history/timeline";

const tone = (name: string, share = 100) => `color-mix(in oklab, var(--color-${name}) ${share}%, var(--color-panel))`;

/** The colours of the history's charts. They are the map's colours, in different shades where two causes share one. */
export const COLOURS: Record<TimelineState | "problem", string> = {
  drained: tone("drain"),
  disabled: tone("held"),
  flux: tone("held", 50),
  offline: tone("bad"),
  missing: tone("bad", 48),
  "no-node": tone("bad", 35),
  fenced: tone("bad", 62),
  unhealthy: tone("warn", 80),
  "not-ready": tone("muted"),
  "in-service": tone("good", 28),
  problem: "color-mix(in oklab, #f0b654 70%, var(--color-panel))",
  // Hatched, so that it reads as a blank and never as an amount.
  unknown: "repeating-linear-gradient(135deg, var(--color-edge) 0 1px, transparent 1px 5px)",
  absent: "var(--color-panel)",
};
