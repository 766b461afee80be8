// Works out whether a write was applied, when its reply was lost and the object has changed since.
import { isWarren } from "@/lib/model/outages/reason-annotations";
import type { Writer } from "@/lib/model/objects/objects";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { type Author, type Change, isMade, targetOf } from "@/lib/maintenance/actions/changes";

export type WriteOutcome = "applied" | "not-applied" | "unknown";

/**
 * These changes write Warren's stamp, an annotation that names the operation. Finding it proves that the write was
 * ours.
 */
const SIGNED = ["disable", "keep-disabled", "note-drain"];

/**
 * The field manager that last wrote the field which the change sets. Null where the change removes its field, or is
 * only to annotations.
 */
function writerOf(change: Change, { storage, node }: RabbitWith<never>): Writer | null {
  if (change.kind === "enable") return storage.stateWriter;
  if (targetOf(change) !== "nodes" || change.kind === "uncordon") return null;
  return (change.kind === "cordon" ? node?.cordonWriter : node?.taintsWriter) ?? null;
}

/**
 * A write with a precondition can only become the version right after the one that it names, so that version shows its
 * outcome. A later version may not: someone else may have made the same change, or undone ours.
 */
export function outcomeShownBy(
  rabbit: RabbitWith<"pods">,
  change: Change,
  author: Author,
  version: "the next version" | "a later version",
): WriteOutcome {
  const isNextVersion = version === "the next version";
  // A deleted Node has no taints either, which must not pass for a successful undrain.
  const isGone = targetOf(change) === "nodes" && !rabbit.node;
  if (isGone || !isMade(change, rabbit, author)) return isNextVersion ? "not-applied" : "unknown";
  const writer = writerOf(change, rabbit);
  if (SIGNED.includes(change.kind)) return "applied";
  if (isNextVersion && (!writer || isWarren(writer))) return "applied";
  // An enable of a Storage that is Enabled already only clears the reason, and `spec.state` keeps its old writer. So
  // another writer there does not show that the enable was not ours.
  if (change.kind === "enable" && !isWarren(writer)) return "unknown";
  // The next version has the change, but from another writer, who got in first.
  if (isNextVersion) return "not-applied";
  return isWarren(writer) ? "applied" : "unknown";
}
