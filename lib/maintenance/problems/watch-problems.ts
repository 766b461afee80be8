// Starts the watch for problems, and tells it what only maintenance knows: the steps, the workers and the computes.
import { factsOf } from "@/lib/maintenance/engine/rabbit-facts";
import type { Services } from "@/lib/maintenance/engine/services";
import { awaitsWorkStart } from "@/lib/maintenance/operations/step-progress";
import { ProblemWatch } from "@/lib/record/problems/problem-watch";
import { computesOf, operationsToLookAt } from "./subjects";

export function watchProblems(services: Services): ProblemWatch {
  const { cache, operations, computeDrains, computeManagement, workers } = services;
  const watch = new ProblemWatch(services, {
    ofRabbit: (rabbit, isAfterGap) => factsOf(services, rabbit, isAfterGap),
    ofOperations: () => operationsToLookAt(services),
    ofComputes: () => computesOf(services),
  });
  const lookAgain = (rabbits: string[]) => {
    watch.touch(rabbits);
    watch.touchOtherSubjects();
  };
  const rabbitsWithWorker = () =>
    operations.active().flatMap((step) => (step.workStarted || awaitsWorkStart(step) ? step.rabbit : []));

  computeDrains.on("changed", (rabbit) => lookAgain([rabbit]));
  computeManagement.on("changed", () => lookAgain(cache.index.names()));
  workers.on("changed", () => lookAgain(rabbitsWithWorker()));
  operations.on("step", ({ rabbit }) => lookAgain([rabbit]));
  operations.on("operation", () => watch.touchOtherSubjects());
  return watch;
}
