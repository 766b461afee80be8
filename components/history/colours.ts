import type { TimelineState } from "@/lib/history/timeline";

const tone = (name: string, share = 100) => `color-mix(in oklab, var(--color-${name}) ${share}%, var(--color-panel))`;

/** The fleet map's tones, in shades where two causes share one. */
export const COLOURS: Record<TimelineState, string> = {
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
  unknown: tone("muted", 22),
  absent: "transparent",
};
