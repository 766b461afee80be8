// Why a rabbit is out of service, in one line.
import { present } from "@/lib/common/collections";
import type { State } from "@/lib/model/rabbits/states";
import type { Row } from "@/lib/model/rabbits/views";
import { isSameAct, leadingCause } from "./leading-cause";
import type { Credit } from "./outage";
import { reasonsIn } from "./reasons";

/** `state`, `who` and `since` all come from one cause, so that they agree. `why` also mentions the other causes. */
export type OutageLine = {
  state: State;
  why: string | null;
  /** Who took it out, or at least with which tool. Null for a fault. */
  who: Credit | null;
  since: string | null;
};

const LONGEST_QUOTE = 90;

/** Shortens a cause or a reason, which can have 500 characters, to fit in a line. The rabbit's page shows all of it. */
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

export function outageLineOf({ states, notes: allCauses, drained, problems }: Row): OutageLine {
  const causes = allCauses.filter(({ kind }) => kind !== "Cordoned");
  const lead = leadingCause(causes);
  const isHeld = lead?.kind === "Drained" || lead?.kind === "Disabled";
  if (!lead || !isHeld) {
    const why = states[0] === "unhealthy" ? (problems.find(({ urgent }) => urgent)?.text ?? null) : null;
    return { state: states[0], why, who: null, since: states[0] === "offline" ? (lead?.since ?? null) : null };
  }
  // Show a drain state only if the drain is part of the leading cause's request. Never show "finishing": rabbits with
  // and without running jobs share one line, and the table of rabbits shows which have them.
  const leadDrains = causes.some((cause) => cause.kind === "Drained" && isSameAct(lead, cause));
  const state = (leadDrains && states.find((one) => DRAIN_STATES.includes(one))) || "disabled";
  const faults = present(states.map((one) => FAULT_WORDS[one]));
  // Say so if it has a fault. A rabbit that stayed out for one when the rest were restored must not look forgotten.
  const isFaulty = faults.length === 0 && problems.some(({ harm }) => harm !== null);
  const also = present([drained && !leadDrains && "drained", ...faults, isFaulty && "faulty"]);
  const reasons = reasonsIn(causes).map(brief).join("; ") || "No reason given";
  const why = also.length > 0 ? `${reasons} (also ${also.join(", ")})` : reasons;
  return { state, why, who: { by: lead.by, via: lead.via }, since: lead.since };
}
