// Work that failed is a problem until a person closes it, or later work on the rabbit passes.
import type { Services } from "@/lib/engine/services";
import { tidyText } from "@/lib/model/outages/notes-text";
import { closedBy, raised } from "@/lib/model/problems/advance";
import { idOf } from "@/lib/model/problems/problem";
import type { Step } from "@/lib/operations/operation";

/** Call it in the transaction that stores the failure, so that no crash can come between the two. */
export function noteFailedWork({ problems, clock }: Services, { rabbit, operation }: Step, failure: string): void {
  const before = problems.get(idOf(rabbit, "work-failed"));
  const text = tidyText(failure).replace(/\.$/, "");
  problems.put(raised(before, rabbit, "work-failed", { text, parts: [operation.id], harm: "risks-jobs" }, clock.now()));
}

export function followWork(services: Services): void {
  const { operations, problems, clock } = services;
  operations.on("changing", (step, before) => {
    if (step.roll?.phase === "failed" && before.roll?.phase !== "failed")
      noteFailedWork(services, step, step.roll.failure);
    const failed = problems.get(idOf(step.rabbit, "work-failed"));
    const hasPassed = step.roll?.phase === "coming-back" && step.state === "done" && before.state !== "done";
    if (failed && hasPassed) problems.put(closedBy(failed, null, clock.now()));
  });
}
