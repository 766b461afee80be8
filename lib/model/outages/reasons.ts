import { present, unique } from "@/lib/common/collections";
import { leadingCause } from "./leading-cause";
import type { CauseView } from "./cause-view";
import type { Credit } from "./outage";

/** Every reason in force, each once, and with its author where that is not the person who is shown beside it. */
export function reasonsIn(causes: CauseView[]): string[] {
  const lead = leadingCause(causes);
  const all = causes.map((note) => {
    const { reason, reworded, olderReason } = note.reason === lead?.reason && note.reason !== null ? lead : note;
    if (!reason) return olderReason && `perhaps from an earlier outage: ${olderReason}`;
    const isLeads = !reworded && (reason === lead?.reason || byWhom(note) === (lead && byWhom(lead)));
    const author = reworded ? (byWhom(reworded) ?? "later") : byWhom(note);
    const words = isLeads || !author ? reason : `${reason} (given ${author})`;
    // It may be months older than the outage that it stands beside.
    return note.kind === "Cordoned" && reason !== lead?.reason ? `cordoned: ${words}` : words;
  });
  return unique(present(all));
}

/** Where the person is not known it names the tool, and guesses no further. */
export const byWhom = ({ by, via }: Credit) => (by ? `by ${by}` : via && `via ${via}`);
