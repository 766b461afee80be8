// Creates the watcher that runs the checks for problems. It supplies the facts that only lib/maintenance has, on steps,
// workers and computes, and has the checks run again whenever one of those changes.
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
  const checkAgain = (rabbits: string[]) => {
    watch.touch(rabbits);
    watch.touchOtherSubjects();
  };
  const rabbitsWithWorker = () =>
    operations.active().flatMap((step) => (step.workStarted || awaitsWorkStart(step) ? step.rabbit : []));

  computeDrains.on("changed", (rabbit) => checkAgain([rabbit]));
  computeManagement.on("changed", () => checkAgain(cache.index.names()));
  workers.on("changed", () => checkAgain(rabbitsWithWorker()));
  operations.on("step", ({ rabbit }) => checkAgain([rabbit]));
  operations.on("operation", () => watch.touchOtherSubjects());
  return watch;
}
