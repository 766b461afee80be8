// The rabbits that are out of service, with those that are out for the same thing on one line.
import { groupBy, present, unique } from "@/lib/common/collections";
import type { State } from "@/lib/model/rabbits/states";
import type { Row } from "@/lib/model/rabbits/views";
import { byWhom, reasonsIn } from "./reasons";

export type OutageLine = {
  names: string[];
  states: State[];
  why: string | null;
  /** Everyone who took one of them out, as "by alice" or, where only the tool is known, "via kubectl-patch". */
  who: string[];
  since: string | null;
};

/** Whether jobs still run differs within a line, and the table tells it. */
const stateOf = ({ states: [state] }: Row) => (state === "finishing" ? "disabled" : state);
const causesOf = ({ notes }: Row) => notes.filter(({ kind }) => kind !== "Cordoned");

function whyOut(row: Row): string | null {
  const reasons = reasonsIn(causesOf(row)).join("; ");
  if (reasons || row.disabled || row.drained) return reasons || "no reason given";
  return stateOf(row) === "unhealthy" ? (row.problems.find(({ urgent }) => urgent)?.text ?? null) : null;
}

/** The line with the most rabbits comes first. */
export function outageLines(rows: Row[]): OutageLine[] {
  const out = rows.filter(({ inService }) => !inService);
  return [...groupBy(out, (row) => `${row.reason ? "" : stateOf(row)} ${whyOut(row)}`).values()]
    .sort((a, b) => b.length - a.length)
    .map((same) => {
      const causes = same.flatMap(causesOf);
      return {
        names: same.map(({ name }) => name),
        states: unique(same.map(stateOf)),
        why: same[0] ? whyOut(same[0]) : null,
        who: unique(present(causes.map(byWhom))),
        since: present(causes.map(({ since }) => since)).sort()[0] ?? null,
      };
    });
}
