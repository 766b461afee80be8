// What a rabbit's problems take from more than its objects: its steps, its crashes, and who took it out.
import { present } from "@/lib/common/collections";
import { nameOf } from "@/lib/model/outages/outage";
import type { Attention } from "@/lib/model/problems/attention-item";
import type { Ack } from "@/lib/model/problems/problem";
import type { Row } from "@/lib/model/rabbits/views";
import type { Step } from "@/lib/operations/operation";
import { describeStep } from "@/lib/operations/step-words";
import { type Found, foundOn } from "./found";

export const DOWNS_COUNT_FOR = 24 * 3_600_000;
const DOWNS_OF_FLAPPING = 3;

/** Faults of the rabbit itself. That someone took it out says nothing of the rest, such as a job on a drained rabbit. */
const FAULTS = new Set([
  "failed-drive",
  "failed-link",
  "fenced-compute",
  "reboot-required",
  "unhealthy",
  "nnf-not-running",
  "nnf-kept-off",
  "crash-loop",
  "flapping",
]);

const question = (step: Step): Attention => ({
  code: "needs-answer",
  urgent: true,
  problem: `The ${step.operation.request.action} by ${step.operation.request.actor} needs an answer`,
  remedy: present([describeStep(step), "Answer or cancel it under Operations."]).join(" "),
  parts: step.questions.map(({ code }) => `${step.id} ${code}`),
});

/** `downs` are the times of the last day at which it went offline with nobody having taken it out. */
export function problemsOn(row: Row, steps: Step[], downs: number[]): Found[] {
  const asking = steps.find(({ state }) => state === "needs-answer");
  const flapping = downs.length >= DOWNS_OF_FLAPPING && {
    code: "flapping",
    urgent: !row.disabled && !row.drained,
    problem: `Keeps going down: ${downs.length} times in a day`,
    remedy: "Flux gives it jobs each time it is back, so keep it disabled. Its history has the Events of each outage.",
    parts: downs.map(String),
  };
  const offlineSince = row.notes.find(({ kind }) => kind === "Offline")?.since ?? null;
  return present<Attention>([asking && question(asking), ...row.attention, flapping]).map((one) =>
    foundOn(row.name, one, one.code === "offline" ? offlineSince : null),
  );
}

/** A Storage's status and Warren's sight of a fault can trail the act by this much. */
const SAME_MOMENT = 5000;

/** A fault that was there when a person took the rabbit out is known. `raisedAt` is null if that was before Warren looked. */
export function impliedAck({ notes }: Row, code: string, raisedAt: string | null): Ack | null {
  if (!FAULTS.has(code)) return null;
  const byPerson = notes.filter(
    ({ kind, by, via, reworded }) =>
      (kind === "Disabled" || kind === "Drained") && by !== "rule" && via !== "Flux" && reworded?.via !== "Flux",
  );
  const cause = byPerson.find(
    ({ since }) => since && (!raisedAt || Date.parse(raisedAt) <= Date.parse(since) + SAME_MOMENT),
  );
  if (!cause?.since) return null;
  const note = cause.reason ?? "no reason given";
  return { by: nameOf(cause) ?? "someone", note, since: cause.since, until: null, implied: true };
}
