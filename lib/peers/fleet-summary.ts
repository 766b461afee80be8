// A fleet in a few lines, for other clusters' pages and for `warren status`.
import { plural } from "@/lib/common/words";
import type { Problem } from "@/lib/model/problems/problem";

type Words = { urgent: boolean; problem: string; remedy: string };
/** `rabbits` is a hostlist. */
export type RabbitLine = Words & { rabbits: string };
/** It reads "`subject` `problem`", followed by how long it has lasted if `since` is set. `path` is the subject's page. */
export type Trouble = Words & { subject: string; path: string; since: string | null };

export function healthSentence(inService: number, total: number, computesAffected: number): string {
  const affected = computesAffected > 0 ? `, ${plural(computesAffected, "compute")} affected` : "";
  return `${inService.toLocaleString("en-US")} of ${plural(total, "rabbit")} in service${affected}`;
}

export const troublesIn = (lines: Problem[]): Trouble[] =>
  lines.flatMap(({ subject, path, urgent, text, began, remedy, ack }) =>
    subject && !ack ? { subject, path, urgent, problem: text.slice(subject.length + 1), since: began, remedy } : [],
  );

export function summarize(rows: { inService: boolean; computesAffected: number }[], lines: Problem[]) {
  const inService = rows.filter((row) => row.inService).length;
  const computesAffected = rows.reduce((sum, row) => sum + row.computesAffected, 0);
  return {
    total: rows.length,
    inService,
    computesAffected,
    health: healthSentence(inService, rows.length, computesAffected),
    problems: lines.flatMap(({ rabbit, urgent, text, remedy, ack }): RabbitLine[] =>
      rabbit && !ack ? [{ rabbits: rabbit, urgent, problem: text, remedy }] : [],
    ),
    troubles: troublesIn(lines),
  };
}
