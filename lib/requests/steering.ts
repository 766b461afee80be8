// What people can do about a whole operation: pause and resume it, and report a roll's work.
import type { Caller } from "@/lib/access/caller";
import { isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import { isUnfinished } from "@/lib/actions/progress";
import type { Step } from "@/lib/operations/operation";
import { phaseOf } from "@/lib/operations/step-progress";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/notes-text";
import type { Desk } from "./desk";
import type { Services } from "@/lib/engine/services";
import { actOn, authorize, chosenSteps, entryFor, neededFor, neededToMake } from "./chosen-steps";

export type Report = { targets: string; outcome: "started" | "done" | "failed"; message?: string; again?: boolean };

/** Anyone may pause their own request, as they may cancel it. Resuming always takes the right to make it. */
export async function setPaused(desk: Desk, caller: Caller, id: string, wanted: "pause" | "resume"): Promise<void> {
  const { services } = desk;
  const { operations, database, record, clock } = services;
  const unfinished = () => chosenSteps(services, id).filter(isUnfinished);
  const act = { action: wanted, rabbit: "", operation: id };
  const steps = unfinished();
  const others = steps.filter(({ operation }) => operation.caller?.name !== caller.name);
  await authorize(
    desk,
    caller,
    wanted === "pause" ? neededFor(services, others) : neededToMake(services, caller, steps),
    [act],
  );

  const operation = unfinished()[0]?.operation;
  if (!operation) throw new Refusal(409, "operation-ended", "The operation has ended.");
  if (Boolean(operation.paused) === (wanted === "pause")) return;
  const paused = { by: caller.name, since: isoTime(clock.now()), why: null };
  const message = `${wanted === "pause" ? "Paused" : "Resumed"} the ${operation.request.action} by ${operation.request.actor}.`;
  database.transaction(() => {
    operations.amend(id, wanted === "pause" ? { paused } : { paused: undefined, failures: 0 });
    record.add({ ...entryFor(caller, act), outcome: "done", message });
  });
}

const namesOf = (steps: Step[]) => compressHostlist(steps.map(({ rabbit }) => rabbit));

/** A reboot may end the work just before the script that caused it reports. */
const repeats = ({ report, roll }: Step, { outcome }: Report) => (report ?? (roll?.workedAt && "done")) === outcome;

function refuseUnlessAtWork(steps: Step[], report: Report): void {
  const others = steps.filter((step) => phaseOf(step) !== "at-work" && !repeats(step, report));
  if (steps.length === 0) throw new Refusal(400, "bad-hostlist", "Name at least one rabbit.");
  if (others.length === 0) return;
  throw new Refusal(
    409,
    "not-at-work",
    `The operation is not waiting for work on ${namesOf(others)}. Nothing was changed.`,
  );
}

/** A script says that it starts, so that no other script, nor itself after a crash, does the same work again. */
function noteStart(
  { operations, database, record, clock }: Services,
  caller: Caller,
  steps: Step[],
  { again }: Report,
): void {
  const unsafe = steps.filter(({ waiting }) => waiting?.on !== "work");
  if (unsafe.length > 0)
    throw new Refusal(
      409,
      "not-at-work",
      `Warren cannot say at the moment that ${namesOf(unsafe)} is safe to power off.`,
    );
  const started = again ? [] : steps.filter(({ workStarted }) => workStarted);
  if (started.length > 0)
    throw new Refusal(409, "already-started", `The work on ${namesOf(started)} has been started before.`);
  database.transaction(() => {
    for (const step of steps) {
      record.add({ ...entryFor(caller, actOn("work", step)), outcome: "done", message: "The work has started." });
      operations.update(step.id, { workStarted: { by: caller.name, at: isoTime(clock.now()) } });
    }
  });
}

/** A script may send its report again, when it has had no reply. */
export async function reportWork(desk: Desk, caller: Caller, id: string, report: Report): Promise<void> {
  const { services } = desk;
  const { operations, database, record, clock } = services;
  const { outcome } = report;
  const chosen = () => chosenSteps(services, id, report.targets);
  await authorize(
    desk,
    caller,
    neededFor(services, chosen()),
    chosen().map((step) => actOn("work", step)),
  );
  refuseUnlessAtWork(chosen(), report);
  if (outcome === "started") return noteStart(services, caller, chosen(), report);

  const said = tidyText(report.message?.toWellFormed() ?? "");
  const message = `${outcome === "done" ? "The work is done" : "The work failed"}${said ? `: ${said.replace(/\.$/, "")}` : ""}.`;
  const progress = outcome === "done" ? { workedAt: isoTime(clock.now()) } : { failure: message };
  database.transaction(() => {
    for (const step of chosen().filter((one) => !repeats(one, report))) {
      record.add({ ...entryFor(caller, actOn("work", step)), outcome, message });
      operations.update(step.id, { state: "running", report: outcome, roll: { ...step.roll, ...progress } });
    }
  });
}
