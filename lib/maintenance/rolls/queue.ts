// Chooses which of a roll's queued rabbits go next. Only the chosen steps are given a task, so the engine cannot take
// out more rabbits than were chosen.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import { remainingStages } from "@/lib/maintenance/actions/actions";
import { isUnfinished, type Waiting } from "@/lib/maintenance/actions/progress";
import { wayOut } from "@/lib/maintenance/actions/descriptors/roll";
import { listed } from "@/lib/common/words";
import type { WaitingList } from "@/lib/maintenance/engine/admission/waiting-list";
import { questionsBefore } from "@/lib/maintenance/engine/decide";
import { gateOfOperation } from "@/lib/maintenance/engine/admission/gates";
import { asRollsClaim, obstacleToRolling } from "@/lib/maintenance/engine/admission/roll-order";
import type { Situations } from "@/lib/maintenance/engine/situations";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { hasFirmware } from "@/lib/model/hardware/drives";
import type { DrainPolicy, Rabbit } from "@/lib/model/rabbits/rabbit";
import { hasOpenWork, type Operation, type Step } from "@/lib/maintenance/operations/operation";
import { awaitedWave, hasPlace, placesIn, rabbitsHoldingUp } from "@/lib/maintenance/operations/places";
import { mayHaveBegun } from "@/lib/maintenance/operations/step-progress";
import { type AtOnce, atOnceWait } from "@/lib/maintenance/scheduling/schedule";
import { hardwareOf } from "./health";
import { type Changes, taskFor } from "./transitions";

export type QueueNeeds = {
  cache: ClusterCache;
  operations: OperationStore;
  situations: Situations;
  waitingList: WaitingList;
  clock: Clock;
  settings: DrainPolicy;
};

/** What the queued rabbits wait for, or null if it is only their turn. */
function awaitedBy(operation: Operation, steps: Step[]): string | null {
  const abandoned = steps.filter((step) => hasOpenWork(step) && !isUnfinished(step)).map(({ rabbit }) => rabbit);
  if (abandoned.length > 0) return `word that the work on ${listed(abandoned)} is done`;
  const leftOut = rabbitsHoldingUp(steps);
  if (leftOut.length > 0) return `${listed(leftOut)} to be put back, which went out for this roll`;
  return awaitedWave(operation, steps);
}

function atOnceOf(operation: Operation, steps: Step[], aboutToFail: string[]): AtOnce {
  const {
    failures = 0,
    request: { stopAfter = 1 },
  } = operation;
  const taken = steps.filter(hasPlace).length;
  // A rabbit with the wrong firmware gets some seconds for NNF to report otherwise before it fails. If that failure
  // would stop the roll, no more rabbits go out meanwhile: quick work could get through many in that time.
  if (aboutToFail.length > 0 && aboutToFail.length + failures >= stopAfter) {
    return { most: 0, taken, awaits: `the firmware check of ${listed(aboutToFail)}` };
  }
  return { most: placesIn(operation, steps), taken, awaits: awaitedBy(operation, steps) };
}

const standingBy = (waiting: Waiting): Changes => ({ task: null, state: "waiting", waiting });

/**
 * What to store for a step that cannot be chosen, or undefined if it can be. `asked` is the step with the task that it
 * would get.
 */
function reasonToPassOver(needs: QueueNeeds, step: Step, asked: Step, rabbit: Rabbit): Changes | undefined {
  const { operations, situations } = needs;
  const obstacle = obstacleToRolling(operations, rabbit, step.id);
  if (obstacle) return standingBy(obstacle.waiting);
  const { expectFirmware } = step.operation.request;
  if (expectFirmware && hasFirmware(rabbit, expectFirmware)) {
    return { state: "done", message: `Its drives have firmware ${expectFirmware} already.` };
  }
  // Most of a roll's steps are queued for days, so a person is asked only about a rabbit that has been chosen. A step
  // that has such a question open is passed over until that is answered, or no longer applies.
  if (step.state !== "needs-answer") return undefined;
  const { accepted, shown } = step;
  const situation = {
    ...situations.ofStep(asked, rabbit),
    accepted,
    shown,
    others: situations.findingsBeside(asked),
  };
  const questions = questionsBefore(remainingStages(situation), situation);
  return questions.length > 0 ? { task: null, questions } : undefined;
}

/**
 * What to store for each queued step: a task if it is chosen, and otherwise what it waits for. `aboutToFail` are the
 * roll's rabbits that have come up with the wrong firmware.
 */
export function chooseAmongQueued(needs: QueueNeeds, steps: [Step, ...Step[]], aboutToFail: string[]) {
  const { cache, waitingList, settings, clock } = needs;
  const [{ operation, arrival }] = steps;
  const queued = steps.filter((step) => isUnfinished(step) && !mayHaveBegun(step) && !step.task?.result);
  const gate = gateOfOperation(operation, clock.now());
  if (gate) return new Map(queued.map((step) => [step, standingBy(gate)]));

  const changes = new Map<Step, Changes>();
  const candidates = queued.flatMap((step) => {
    const rabbit = cache.rabbit(step.rabbit);
    if (!rabbit) return [];
    const asking = step.task && step.state !== "needs-answer" ? {} : taskFor(step, wayOut(settings));
    const passedOver = reasonToPassOver(needs, step, { ...step, ...asking }, rabbit);
    if (passedOver) {
      changes.set(step, passedOver);
      return [];
    }
    return { step, rabbit, asking, claim: asRollsClaim(waitingList.claimFor({ ...step, ...asking }, rabbit), rabbit) };
  });
  if (candidates.length === 0) return changes;

  const atOnce = atOnceOf(operation, steps, aboutToFail);
  const ids = new Set(queued.map(({ id }) => id));
  const claims = [
    ...waitingList.claims().filter(({ step }) => !ids.has(step)),
    ...candidates.map(({ claim }) => claim),
  ];
  const waits = waitingList.schedule(() => cache.rabbits(), claims, new Map([[arrival, atOnce]]));
  const mustWait = (step: Step) => Number(waits.get(step.id)?.on === "slot");
  // Rabbits that the site's limits let go come first. If that leaves places under `atOnce`, rabbits that must wait for
  // a slot are chosen too. That puts them in line for one, so that later requests do not overtake the roll.
  candidates.sort((a, b) => mustWait(a.step) - mustWait(b.step) || Number(b.claim.idle) - Number(a.claim.idle));
  for (const [at, { step, rabbit, asking }] of candidates.entries()) {
    const isChosen = at < atOnce.most - atOnce.taken;
    const roll = { phase: "queued", before: hardwareOf(rabbit) } as const;
    changes.set(step, isChosen ? { ...asking, roll } : standingBy(waits.get(step.id) ?? atOnceWait(atOnce)));
  }
  return changes;
}
