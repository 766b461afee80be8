import { present, unique } from "@/lib/common/collections";
import { leadingCause } from "./leading-cause";
import type { CauseView } from "./cause-view";
import type { Credit } from "./outage";

/**
 * Every reason in force, each once. A reason that is not by the leading cause's person, whom views show, names its
 * author.
 */
export function reasonsIn(causes: CauseView[]): string[] {
  const lead = leadingCause(causes);
  const all = causes.map((cause) => {
    // A cause with the same reason as the leading one is worded like it, so that `unique` drops the repeat.
    const { reason, reworded, olderReason } = cause.reason === lead?.reason && cause.reason !== null ? lead : cause;
    if (!reason) return olderReason && `perhaps from an earlier outage: ${olderReason}`;
    const isByLead = !reworded && (reason === lead?.reason || byWhom(cause) === (lead && byWhom(lead)));
    const author = reworded ? (byWhom(reworded) ?? "later") : byWhom(cause);
    const words = isByLead || !author ? reason : `${reason} (given ${author})`;
    // Mark a cordon's reason as such: it may be months older than the outage that it is shown with.
    return cause.kind === "Cordoned" && reason !== lead?.reason ? `cordoned: ${words}` : words;
  });
  return unique(present(all));
}

/** "by alice", or where only the tool is known "via kubectl-patch". Null if neither is known. */
export const byWhom = ({ by, via }: Credit) => (by ? `by ${by}` : via && `via ${via}`);
