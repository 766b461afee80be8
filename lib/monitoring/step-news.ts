import { describeStep } from "@/lib/operations/step-words";
import type { NewsSource } from "./news-item";

export const stepNews: NewsSource = ({ operations }, tell) => {
  operations.on("step", (step, before) => {
    if (!before || before.state === step.state || (step.state !== "failed" && step.state !== "needs-answer")) return;
    const { action, actor } = step.operation.request;
    const outcome = step.state === "failed" ? "failed" : "needs an answer";
    tell({ rabbit: step.rabbit, text: `The ${action} by ${actor} ${outcome}. ${describeStep(step)}` });
  });
};
