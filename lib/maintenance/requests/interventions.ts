// What people can do about the steps under way: cancel and answer.
import type { Clock } from "@/lib/common/clock";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { unique } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import { questionsOf } from "@/lib/maintenance/operations/views";
import { requestName } from "@/lib/model/actions/names";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";
import type { Authorizer } from "./authorizer";
import { actOn, chosenSteps, entryFor } from "./chosen-steps";

export type InterventionNeeds = {
  database: Database;
  record: AuditRecord;
  operations: OperationStore;
  authorizer: Authorizer;
  clock: Clock;
};

export type StepAnswer = { acknowledge: string[]; targets?: string; questions: string[] };

/**
 * Anyone may cancel their own request, even with the cluster out of reach. Cancelling someone else's needs the rights
 * to carry it out.
 */
export async function cancel(needs: InterventionNeeds, caller: Caller, id: string, targets?: string): Promise<void> {
  const { operations, database, record, authorizer } = needs;
  const steps = chosenSteps(operations, id, targets).filter(isUnfinished);
  const others = steps.filter(({ operation }) => operation.caller?.name !== caller.name);
  await authorizer.authorize(
    caller,
    authorizer.neededFor(others),
    steps.map((step) => actOn("cancel", step)),
  );
  database.transaction(() => {
    for (const step of steps.flatMap((chosen) => operations.current(chosen.id) ?? []).filter(isUnfinished)) {
      operations.update(step.id, { state: "cancelled", message: `${caller.name} cancelled it.` });
      const message = `Cancelled the ${requestName(step.operation.request)}.`;
      record.add({ ...entryFor(caller, actOn("cancel", step)), outcome: "done", message });
    }
  });
}

/**
 * Refuses an answer unless it names every question that is open now, so that nobody accepts what they have not seen.
 */
function refuseIfChanged(steps: Step[], { questions: shown }: StepAnswer): void {
  const seen = new Set(shown);
  const changed = steps.flatMap(questionsOf).filter(({ id }) => !seen.has(id));
  if (changed.length === 0) return;
  const now = unique(changed.map(({ message }) => message))
    .slice(0, 3)
    .join(" ");
  throw new Refusal(
    409,
    "question-changed",
    `The question has changed since it was shown, so nothing was accepted. ${now}`,
  );
}

export async function answer(needs: InterventionNeeds, caller: Caller, id: string, given: StepAnswer): Promise<void> {
  const { operations, database, record, authorizer } = needs;
  const steps = chosenSteps(operations, id, given.targets).filter(({ state }) => state === "needs-answer");
  if (steps.length === 0) throw new Refusal(409, "no-question", "Nothing there needs an answer.");
  if (steps.some(({ operation }) => operation.approval && operation.request.actor === caller.name)) {
    throw new Refusal(
      403,
      "own-request",
      "A second person approved this as it was, so one must also accept what is new.",
    );
  }
  refuseIfChanged(steps, given);
  const codes = unique(steps.flatMap(({ questions }) => questions.map(({ code }) => code)));
  const open = codes.filter((code) => !given.acknowledge.includes(code));
  if (open.length > 0) throw new Refusal(400, "acknowledgement-required", `Acknowledge ${listed(open, 10)}.`);

  await authorizer.authorize(
    caller,
    authorizer.neededFor(steps),
    steps.map((step) => actOn("answer", step)),
  );
  database.transaction(() => {
    // Accept the questions as they were before the await above, since those are what the person saw. If a step has a
    // new one by now, it asks again.
    for (const step of steps) {
      const current = operations.current(step.id);
      if (current?.state !== "needs-answer") continue;
      operations.update(step.id, { state: "running", accepted: [...current.accepted, ...step.questions] });
      const accepted = step.questions.map(({ code, message }) => ({ code, message }));
      record.add({ ...entryFor(caller, actOn("answer", step)), outcome: "done", accepted });
    }
  });
}
