// A fleet in a few lines, for other clusters' pages and for `warren status`.
import type * as z from "zod";
import { plural } from "@/lib/common/words";
import { type Problem, unknownAmong } from "@/lib/model/problems/problem";
import type { headlineSchema } from "./summary-schemas";

/** The fields of a problem that one Warren sends to another. */
export type Headline = z.infer<typeof headlineSchema>;

export function healthSentence(inService: number, total: number, computesAffected: number): string {
  const affected = computesAffected > 0 ? `, ${plural(computesAffected, "compute")} affected` : "";
  return `${inService.toLocaleString("en-US")} of ${plural(total, "rabbit")} in service${affected}`;
}

export function summarize(rows: { inService: boolean; computesAffected: number }[], lines: Problem[]) {
  const inService = rows.filter((row) => row.inService).length;
  const computesAffected = rows.reduce((sum, row) => sum + row.computesAffected, 0);
  return {
    total: rows.length,
    inService,
    computesAffected,
    health: healthSentence(inService, rows.length, computesAffected),
    lines: unknownAmong(lines),
  };
}
