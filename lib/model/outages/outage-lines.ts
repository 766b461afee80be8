// The rabbits that are out of service, with those that are out for the same thing on one line.
import { groupBy, present, unique } from "@/lib/common/collections";
import type { State } from "@/lib/model/rabbits/states";
import type { Row } from "@/lib/model/rabbits/views";
import { isSameAct, leadingNote } from "./leading-note";
import { byWhom, reasonsIn } from "./reasons";

/** Its states, its person and its time are those of one cause. `why` tells of any other. */
export type OutageLine = {
  names: string[];
  states: State[];
  why: string | null;
  /** Who took them out, as "by alice" or, where only the tool is known, "via kubectl-patch". Empty for a fault. */
  who: string[];
  since: string | null;
};

const DRAIN_STATES: State[] = ["half-drained", "draining", "drained"];
const FAULT_WORDS: Partial<Record<State, string>> = {
  missing: "without its Storage",
  offline: "offline",
  "no-node": "without its Node",
  fenced: "fenced",
};

function lineOf({ name, states, notes, drained, problems }: Row) {
  const causes = notes.filter(({ kind }) => kind !== "Cordoned");
  const lead = leadingNote(causes);
  const isHeld = lead?.kind === "Drained" || lead?.kind === "Disabled";
  if (!lead || !isHeld) {
    const why = states[0] === "unhealthy" ? (problems.find(({ urgent }) => urgent)?.text ?? null) : null;
    return { name, state: states[0], why, who: null, since: states[0] === "offline" ? (lead?.since ?? null) : null };
  }
  // The drain counts if it is the lead's own act. Whether jobs still run differs within a line, and the table tells it.
  const drains = causes.some((note) => note.kind === "Drained" && isSameAct(lead, note));
  const state = (drains && states.find((one) => DRAIN_STATES.includes(one))) || "disabled";
  const faults = present(states.map((one) => FAULT_WORDS[one]));
  // One that a power-up has left out must not look forgotten.
  const isFaulty = faults.length === 0 && problems.some(({ harm }) => harm !== null);
  const also = present([drained && !drains && "drained", ...faults, isFaulty && "faulty"]);
  const why =
    (reasonsIn(causes).join("; ") || "no reason given") + (also.length > 0 ? ` (also ${also.join(", ")})` : "");
  return { name, state, why, who: byWhom(lead), since: lead.since, hasReason: lead.reason !== null };
}

/** The line with the most rabbits comes first. */
export function outageLines(rows: Row[]): OutageLine[] {
  const out = rows.filter(({ inService }) => !inService).map(lineOf);
  return [...groupBy(out, ({ state, why, who, hasReason }) => [hasReason || state, why, who].join("\n")).values()]
    .sort((a, b) => b.length - a.length)
    .map((same) => ({
      names: same.map(({ name }) => name),
      states: unique(same.map(({ state }) => state)),
      why: same[0]?.why ?? null,
      who: present([same[0]?.who]),
      since: present(same.map(({ since }) => since)).sort((a, b) => Date.parse(a) - Date.parse(b))[0] ?? null,
    }));
}
