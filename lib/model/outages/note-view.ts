import type { Credit } from "./outage";

/** One way in which a rabbit is out. `by` and `via` are of whoever began it, and never of the reason's author. */
export type NoteView = Credit & {
  kind: "Drained" | "Disabled" | "Cordoned" | "Offline";
  since: string | null;
  reason: string | null;
  /** Whoever gave the reason, where that was someone else or a later act. */
  reworded?: Credit;
  /** The reasons that it had before, oldest first, each with its author. */
  earlier?: (Credit & { reason: string })[];
  /** With no reason of its own: the one on the Storage, which may be from an earlier outage. */
  olderReason?: string;
};
