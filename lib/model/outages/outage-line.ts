// Why a rabbit is out of service, in one line.
import { present } from "@/lib/common/collections";
import type { State } from "@/lib/model/rabbits/states";
import type { Row } from "@/lib/model/rabbits/views";
import { isSameAct, leadingCause } from "./leading-cause";
import type { Credit } from "./outage";
import { reasonsIn } from "./reasons";

/** Its state, its person and its time are those of one cause. `why` tells of any other. */
export type OutageLine = {
  state: State;
  why: string | null;
  /** Who took it out, or at least with which tool. Null for a fault. */
  who: Credit | null;
  since: string | null;
};

const LONGEST_QUOTE = 90;

/** A note or a reason can run to 500 characters. The rabbit's page has all of it. */
export function brief(text: string): string {
  if (text.length <= LONGEST_QUOTE) return text;
  const end = text.lastIndexOf(" ", LONGEST_QUOTE);
  return `${text.slice(0, end > 0 ? end : LONGEST_QUOTE)}…`;
}

const DRAIN_STATES: State[] = ["half-drained", "draining", "drained"];
const FAULT_WORDS: Partial<Record<State, string>> = {
  missing: "without its Storage",
  offline: "offline",
  "no-node": "without its Node",
  fenced: "fenced",
};

export function outageLineOf({ states, notes, drained, problems }: Row): OutageLine {
  const causes = notes.filter(({ kind }) => kind !== "Cordoned");
  const lead = leadingCause(causes);
  const isHeld = lead?.kind === "Drained" || lead?.kind === "Disabled";
  if (!lead || !isHeld) {
    const why = states[0] === "unhealthy" ? (problems.find(({ urgent }) => urgent)?.text ?? null) : null;
    return { state: states[0], why, who: null, since: states[0] === "offline" ? (lead?.since ?? null) : null };
  }
  // The drain counts if it is the lead's own act. Whether jobs still run differs within a line, and the table tells it.
  const drains = causes.some((note) => note.kind === "Drained" && isSameAct(lead, note));
  const state = (drains && states.find((one) => DRAIN_STATES.includes(one))) || "disabled";
  const faults = present(states.map((one) => FAULT_WORDS[one]));
  // One that a power-up has left out must not look forgotten.
  const isFaulty = faults.length === 0 && problems.some(({ harm }) => harm !== null);
  const also = present([drained && !drains && "drained", ...faults, isFaulty && "faulty"]);
  const why =
    (reasonsIn(causes).map(brief).join("; ") || "No reason given") +
    (also.length > 0 ? ` (also ${also.join(", ")})` : "");
  return { state, why, who: { by: lead.by, via: lead.via }, since: lead.since };
}
