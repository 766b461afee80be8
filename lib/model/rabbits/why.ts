import { present, unique } from "@/lib/common/collections";
import { reasonsIn } from "@/lib/model/outages/reasons";
import type { Row } from "./views";

/**
 * One line on what is the matter with a rabbit. If people gave reasons for taking it out, it has those, followed by its
 * first problem that harms jobs, which the reasons may not mention. Otherwise it is the text of its first problem.
 */
export function whyOf({ notes: causes, problems }: Pick<Row, "notes" | "problems">) {
  const reasons = reasonsIn(causes);
  if (reasons.length === 0) return { text: problems[0]?.text, hasReason: false };
  const fault = problems.find(({ harm }) => harm !== null)?.text;
  return { text: unique(present([...reasons, fault])).join("; "), hasReason: true };
}
