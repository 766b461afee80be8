import { OctagonAlert, Pin, TriangleAlert } from "lucide-react";
import { type Problem, unknownAmong } from "@/lib/model/problems/problem";
import type { BadgeStyle } from "@/components/ui/badge";

/** How a problem looks wherever it is drawn. "known" means acknowledged. */
export const MARKS = {
  urgent: { tone: "bad", Icon: OctagonAlert, words: "Urgent" },
  open: { tone: "warn", Icon: TriangleAlert, words: "Needs attention" },
  known: { tone: "warn", Icon: Pin, words: "Known fault" },
} satisfies Record<string, BadgeStyle & { words: string }>;
export type Mark = keyof typeof MARKS;

export function markOf({ ack, urgent }: Problem): Mark {
  if (ack) return "known";
  return urgent ? "urgent" : "open";
}

export function gravestMark(problems: Problem[]): Mark | null {
  if (problems.length === 0) return null;
  const unacknowledged = unknownAmong(problems);
  if (unacknowledged.length === 0) return "known";
  return unacknowledged.some(({ urgent }) => urgent) ? "urgent" : "open";
}
