// Starts the watch for problems, and tells it what only maintenance knows: the steps, the workers and the computes.
import type { FactFinder } from "@/lib/maintenance/engine/fact-finder";
import { awaitsWorkStart } from "@/lib/maintenance/operations/step-progress";
import type { ViewNeeds } from "@/lib/maintenance/operations/views";
import { ProblemWatch, type WatchNeeds } from "@/lib/record/problems/problem-watch";
import { type ComputeNeeds, computesOf, operationsToLookAt } from "./subjects";

type Needs = WatchNeeds & ViewNeeds & ComputeNeeds & { factFinder: FactFinder };

export function watchProblems(needs: Needs): ProblemWatch {
  const { cache, operations, computeDrains, computeManagement, workers, factFinder } = needs;
  const watch = new ProblemWatch(needs, {
    ofRabbit: (rabbit, isAfterGap) => factFinder.factsOf(rabbit, isAfterGap),
    ofOperations: () => operationsToLookAt(needs),
    ofComputes: () => computesOf(needs),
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
