import { present, unique } from "@/lib/common/collections";
import type { Credit, NoteView } from "./outage";

/** Every reason in force, each once, and with its author where that is not who took the rabbit out. */
export function reasonsIn(notes: NoteView[]): string[] {
  const words = notes.map(({ by, reason, reworded, olderReason }) => {
    if (!reason) return olderReason && `perhaps from an earlier outage: ${olderReason}`;
    if (!reworded || (by !== null && reworded.by === by)) return reason;
    return `${reason} (given ${byWhom(reworded) ?? "later"})`;
  });
  return unique(present(words));
}

/** Where the person is not known it names the tool, and guesses no further. */
export const byWhom = ({ by, via }: Credit) => (by ? `by ${by}` : via && `via ${via}`);
