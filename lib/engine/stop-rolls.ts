import { isoTime } from "@/lib/common/clock";
import { plural } from "@/lib/common/words";
import { isUnfinished } from "@/lib/maintenance/progress";
import type { Step } from "@/lib/operations/operation";
import type { Services } from "./services";

const hasFailed = ({ state, roll }: Step) => state === "failed" || roll?.failure !== undefined;

/** The pause is stored together with the failure, so that no other rabbit can start in between, even across a crash. */
export function pauseRollsThatFail({ operations, record, clock }: Services): void {
  operations.on("changing", (step, before) => {
    const { id, request, paused, failures = 0 } = step.operation;
    if (request.action !== "roll" || !hasFailed(step) || hasFailed(before)) return;
    const goesOn = operations.stepsOf(id).some((other) => other.id !== step.id && isUnfinished(other));
    if (paused || !goesOn || failures + 1 < (request.stopAfter ?? 1))
      return operations.amend(id, { failures: failures + 1 });

    const why = `It stopped after ${plural(failures + 1, "failure")}, at ${step.rabbit}: ${step.roll?.failure ?? step.message}`;
    operations.amend(id, { failures: failures + 1, paused: { by: null, since: isoTime(clock.now()), why } });
    const message = `The roll by ${request.actor} is paused. ${why} Resume it to go on with the others.`;
    record.add({ source: "warren", action: "pause", rabbit: step.rabbit, outcome: "done", operation: id, message });
  });
}
