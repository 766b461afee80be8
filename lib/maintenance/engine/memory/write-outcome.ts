// Whether a write was applied, when its reply has been lost and the object has changed since.
import { isWarren } from "@/lib/model/outages/reason-annotations";
import type { Writer } from "@/lib/model/objects/objects";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { type Author, type Change, isMade, targetOf } from "@/lib/maintenance/actions/changes";

export type WriteOutcome = "applied" | "not-applied" | "unknown";

/** These leave Warren's stamp, which names the operation. */
const SIGNED = ["disable", "keep-disabled", "note-drain"];

/** Null where the change removes its field, which then has no writer. */
function writerOf(change: Change, { storage, node }: RabbitWith<never>): Writer | null {
  if (change.kind === "enable") return storage.stateWriter;
  if (targetOf(change) !== "nodes" || change.kind === "uncordon") return null;
  return (change.kind === "cordon" ? node?.cordonWriter : node?.taintsWriter) ?? null;
}

/**
 * A conditional write can only be the very next version, so that one settles it. In a later one, someone else may have
 * made the same change, or undone ours.
 */
export function outcomeShownBy(
  rabbit: RabbitWith<"pods">,
  change: Change,
  author: Author,
  version: "the next version" | "a later version",
): WriteOutcome {
  const next = version === "the next version";
  // A Node that has been deleted has no taints either.
  const isGone = targetOf(change) === "nodes" && !rabbit.node;
  if (isGone || !isMade(change, rabbit, author)) return next ? "not-applied" : "unknown";
  const writer = writerOf(change, rabbit);
  if (SIGNED.includes(change.kind) || (next && (!writer || isWarren(writer)))) return "applied";
  // An enable that only clears a reason leaves the state with its old writer.
  if (change.kind === "enable" && !isWarren(writer)) return "unknown";
  return next ? "not-applied" : isWarren(writer) ? "applied" : "unknown";
}
