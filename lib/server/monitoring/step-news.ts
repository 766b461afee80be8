import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { groupBy } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { describeStep } from "@/lib/maintenance/operations/step-words";
import { requestName } from "@/lib/model/actions/names";
import type { NewsSource } from "./news-item";

/**
 * Posts failed steps, and a roll's start and end. A step's question, failed work and a roll that has stopped are not
 * posted here, since they are posted as problems.
 */
export const stepNews: NewsSource = ({ operations }, tell) => {
  operations.on("step", (step, before) => {
    if (!before) return;
    const { id, request, reason } = step.operation;
    const named = `The ${requestName(request)}`;
    if (step.state === "failed" && before.state !== "failed" && step.roll?.phase !== "failed")
      tell({ rabbit: step.rabbit, text: `${named} failed. ${describeStep(step)}` });
    const begins = step.begunAt && !before.begunAt;
    const ends = isUnfinished(before) && !isUnfinished(step);
    if (!step.roll || !(begins || ends)) return;

    const steps = operations.stepsOf(id);
    const path = `/operations/${id}`;
    const begun = steps.filter(({ begunAt }) => begunAt);
    if (begins && begun.length === 1)
      tell({ path, text: `${named} ("${reason}") has started on ${plural(steps.length, "rabbit")}.` });
    if (ends && begun.length > 0 && !steps.some(isUnfinished)) {
      const counts = [...groupBy(steps, ({ state }) => state)].map(([state, same]) => `${same.length} ${state}`);
      tell({ path, text: `${named} ("${reason}") has ended: ${listed(counts)}.` });
    }
  });
};
