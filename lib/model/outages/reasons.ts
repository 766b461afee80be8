import { present, unique } from "@/lib/common/collections";
import type { NoteView } from "./outage";

/** Every reason in force, each once, and with its author where that is not who took the rabbit out. */
export function reasonsIn(notes: NoteView[]): string[] {
  const words = notes.map(({ by, reason, reworded, olderReason }) => {
    if (!reason) return olderReason && `perhaps from an earlier outage: ${olderReason}`;
    if (!reworded || (by !== null && reworded.by === by)) return reason;
    return `${reason} (given ${reworded.by ? `by ${reworded.by}` : reworded.via ? `via ${reworded.via}` : "later"})`;
  });
  return unique(present(words));
}
