// A fleet in a few lines, for other clusters' pages and for `warren status`.
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";

type Finding = { urgent: boolean; problem: string; remedy: string };

/** The part of a row that a summary reads. */
export type SummarizedRow = {
  name: string;
  states: string[];
  computesAffected: number;
  attention: Finding[];
  step: { state: string; action: string; actor: string } | null;
};

export type Problem = Finding & { /** A hostlist. */ rabbits: string };

export function healthSentence(inService: number, total: number, computesAffected: number): string {
  const affected = computesAffected > 0 ? `, ${plural(computesAffected, "compute")} affected` : "";
  return `${inService.toLocaleString("en-US")} of ${plural(total, "rabbit")} in service${affected}`;
}

export function findingsOf({ attention, step }: SummarizedRow): Finding[] {
  if (step?.state !== "needs-answer") return attention;
  const problem = `The ${step.action} by ${step.actor} needs an answer`;
  return [{ urgent: true, problem, remedy: "Answer or cancel it under Operations." }, ...attention];
}

/** Equal problems make one line, and the urgent ones come first. */
function problemsIn(rows: SummarizedRow[]): Problem[] {
  const all = rows.flatMap((row) => findingsOf(row).map((finding) => ({ name: row.name, ...finding })));
  return [...groupBy(all, ({ problem, remedy }) => problem + remedy).values()]
    .flatMap((same) => {
      const rabbits = compressHostlist(same.map(({ name }) => name));
      return same.slice(0, 1).map(({ urgent, problem, remedy }) => ({ rabbits, urgent, problem, remedy }));
    })
    .sort((a, b) => Number(b.urgent) - Number(a.urgent));
}

export function summarize(rows: SummarizedRow[]) {
  const inService = rows.filter(({ states }) => states.includes("ready")).length;
  const computesAffected = rows.reduce((sum, row) => sum + row.computesAffected, 0);
  return {
    total: rows.length,
    inService,
    computesAffected,
    health: healthSentence(inService, rows.length, computesAffected),
    problems: problemsIn(rows),
  };
}
