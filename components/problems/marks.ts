import { OctagonAlert, Pin, TriangleAlert } from "lucide-react";
import { type Problem, unknownAmong } from "@/lib/model/problems/problem";
import type { BadgeStyle } from "@/components/ui/badge";

/** How a problem looks wherever it is drawn. */
export const MARKS = {
  urgent: { tone: "bad", Icon: OctagonAlert, words: "Urgent" },
  open: { tone: "warn", Icon: TriangleAlert, words: "Needs attention" },
  known: { tone: "warn", Icon: Pin, words: "Known fault" },
} satisfies Record<string, BadgeStyle & { words: string }>;
export type Mark = keyof typeof MARKS;

export const markOf = ({ ack, urgent }: Problem): Mark => (ack ? "known" : urgent ? "urgent" : "open");

export function gravestMark(problems: Problem[]): Mark | null {
  if (problems.length === 0) return null;
  const unknown = unknownAmong(problems);
  return unknown.some(({ urgent }) => urgent) ? "urgent" : unknown.length > 0 ? "open" : "known";
}
