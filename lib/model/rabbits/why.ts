import { present, unique } from "@/lib/common/collections";
import { reasonsIn } from "@/lib/model/outages/reasons";
import type { Row } from "./views";

/** A rabbit's one line: people's reasons and the fault that they may not mention, or else its first problem. */
export function whyOf({ notes, problems }: Pick<Row, "notes" | "problems">) {
  const reasons = reasonsIn(notes);
  if (reasons.length === 0) return { text: problems[0]?.text, hasReason: false };
  const fault = problems.find(({ harm }) => harm !== null)?.text;
  return { text: unique(present([...reasons, fault])).join("; "), hasReason: true };
}
