// What people and scripts say of a roll's work: that they are there to do it, that it starts, and how it ended.
import type { Caller } from "@/lib/access/caller";
import { READ_ONLY } from "@/lib/access/permissions";
import { isUnfinished } from "@/lib/actions/progress";
import { isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import type { Services } from "@/lib/engine/services";
import { refuseIfWithdrawn } from "@/lib/engine/withdrawal";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/notes-text";
import { isNodeDown } from "@/lib/model/pods/pods";
import { hasOpenWork, type Step } from "@/lib/operations/operation";
import { phaseOf } from "@/lib/operations/step-progress";
import { requireSteps } from "@/lib/operations/views";
import { actOn, authorize, chosenSteps, entryFor, neededFor } from "@/lib/requests/chosen-steps";
import type { Desk } from "@/lib/requests/desk";
import { noteFailedWork } from "./failed-work";
import type { Rolls } from "./rolls";
import { endWork } from "./transitions";

export type Report = { targets: string; outcome: "started" | "done" | "failed"; message?: string; again?: boolean };

const LONGEST_MESSAGE = 2000;

function refuseIfAny(steps: Step[], code: string, sentence: (names: string) => string): void {
  if (steps.length > 0) throw new Refusal(409, code, sentence(compressHostlist(steps.map(({ rabbit }) => rabbit))));
}

/** A script says that it starts, so that no other script, nor itself after a crash, does the same work again. */
function noteStart(services: Services, caller: Caller, steps: Step[], { again }: Report): void {
  const { operations, database, record, cache, memories, clock } = services;
  const isOffered = ({ waiting, rabbit: name }: Step) => {
    const rabbit = cache.live ? cache.rabbit(name) : null;
    return waiting?.on === "work" && rabbit && (memories.of(name).confirmedSafe || isNodeDown(rabbit));
  };
  refuseIfAny(
    steps.filter((step) => !isOffered(step)),
    "not-at-work",
    (names) => `Warren cannot say at the moment that ${names} is safe to power off.`,
  );
  refuseIfAny(
    steps.filter(({ workStarted }) => workStarted && !again),
    "already-started",
    (names) => `The work on ${names} has been started before.`,
  );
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
  const { operations, database, record } = services;
  const { outcome } = report;
  if (report.again && outcome !== "started")
    throw new Refusal(400, "bad-request", "again is only for the outcome started.");
  if (report.message && outcome === "started")
    throw new Refusal(400, "bad-request", "message is only for the end of the work.");
  const chosen = () => chosenSteps(services, id, report.targets);
  if (chosen().length === 0) throw new Refusal(400, "bad-hostlist", "Name at least one rabbit.");
  await authorize(
    desk,
    caller,
    neededFor(services, chosen()),
    chosen().map((step) => actOn("work", step)),
  );
  // Work may power a rabbit off with no write of Warren's. Its result is taken whoever is gone.
  if (outcome === "started") await refuseIfWithdrawn(services, requireSteps(operations, id)[0].operation);
  const steps = chosen().filter((step) => step.report !== outcome);
  // A script runs on although its rabbit has been put back, and its failure is then all the more urgent.
  const isLateResult = (step: Step) => step.report === "lost" && outcome !== "started";
  refuseIfAny(
    steps.filter((step) => phaseOf(step) !== "at-work" && !hasOpenWork(step) && !isLateResult(step)),
    "not-at-work",
    (names) => `The operation is not waiting for work on ${names}. Nothing was changed.`,
  );
  if (outcome === "started") return noteStart(services, caller, steps, report);

  const said = tidyText(report.message?.toWellFormed() ?? "", LONGEST_MESSAGE);
  const message = `${outcome === "done" ? "The work is done" : "The work failed"}${said ? `: ${said.replace(/\.$/, "")}` : ""}.`;
  database.transaction(() => {
    for (const step of steps) {
      record.add({ ...entryFor(caller, actOn("work", step)), outcome, message });
      if (isUnfinished(step) && step.roll?.phase === "at-work")
        endWork(services, step, step.roll, outcome === "failed" ? message : null);
      else {
        operations.setReport(step, outcome);
        // The roll was cancelled first, which undoes nothing that the work has done to the rabbit.
        if (outcome === "failed") noteFailedWork(services, step, message);
      }
    }
  });
}

/** From a client's first call on, the roll takes a rabbit out only while one keeps calling. */
export async function attend(
  { services, rolls }: Desk & { rolls: Rolls },
  caller: Caller,
  id: string,
  present: boolean,
): Promise<void> {
  const { operations, permissions, settings } = services;
  const [first] = requireSteps(operations, id);
  if (first.operation.request.action !== "roll")
    throw new Refusal(400, "bad-request", "Only a roll has work for a client.");
  if (settings.readOnly) throw new Refusal(403, "read-only", READ_ONLY);
  const lack = await permissions.recent(caller).lacks(neededFor(services, [first]));
  if (lack) throw new Refusal(403, "forbidden", lack);
  const steps = requireSteps(operations, id);
  if (steps.some(isUnfinished)) rolls.noteClient(steps[0].operation, present);
}
