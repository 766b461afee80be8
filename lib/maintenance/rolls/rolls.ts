// The roll controller. It stores one phase for each of a roll's rabbits, and moves it on by giving the rabbit's step
// one task after another: a drain, an undrain, a restore. The engine carries those out, so nothing here writes to a
// rabbit. phases.ts decides what follows each phase, and queue.ts which rabbits go next.
import type { Chance } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { readsOf } from "@/lib/maintenance/actions/actions";
import { isSameWait, isUnfinished, type Waiting } from "@/lib/maintenance/actions/progress";
import { retryAfterOf } from "@/lib/cluster/errors";
import { Signal } from "@/lib/common/signal";
import { WorkQueue } from "@/lib/common/work-queue";
import { waitFor } from "@/lib/maintenance/engine/decision";
import { gateOfOperation } from "@/lib/maintenance/engine/admission/gates";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import { LOOK_AGAIN_SOON } from "@/lib/maintenance/engine/next-move";
import type { RabbitReader } from "@/lib/maintenance/engine/rabbit-reader";
import type { Workers } from "@/lib/maintenance/operations/workers";
import { idOf } from "@/lib/model/problems/problem";
import { isWithheld } from "@/lib/model/rabbits/condition";
import { hasOpenWork, hasTask, type RollState, type Step } from "@/lib/maintenance/operations/operation";
import { isLeftOut, isStillOut } from "@/lib/maintenance/operations/places";
import { awaitsWorkStart } from "@/lib/maintenance/operations/step-progress";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import { RecoveryCheck } from "./recovery-check";
import { followWork } from "./failed-work";
import { type PhaseFacts, nextFor } from "./phases";
import { chooseAmongQueued, type QueueNeeds } from "./queue";
import { pauseRollsThatFail } from "./stop-at-failures";
import { endWork, taskFor } from "./transitions";

type Needs = QueueNeeds & {
  database: Database;
  record: AuditRecord;
  problems: ProblemStore;
  workers: Workers;
  computeDrains: ComputeDrainStore;
  memories: Memories;
  rabbitReader: RabbitReader;
  chance: Chance;
  log: Log;
  settings: { readOnly: boolean; comeUpWithin: number };
};

/** Changes in the cluster are gathered for this long, so that a burst of them makes one pass over each roll. */
const GATHER_FOR = 50;
/** Start times and windows go by the system clock, which can jump. So no timer is trusted for longer than this. */
const RUN_AT_LEAST_EVERY = 30_000;

export class Rolls {
  /** Notified when a rabbit becomes ready for its work. Workers' calls wait on this. */
  readonly workOffered: Signal;
  /** The operation ids of the rolls that have an active step. */
  readonly #ids = new Set<string>();
  /** Runs `#runRoll`, by operation id. */
  readonly #passes: WorkQueue;
  /** Runs `#finalCheck`, by rabbit. */
  readonly #finalChecks: WorkQueue;
  /** By step id. */
  readonly #checks = new Map<number, RecoveryCheck>();
  /** By step id: when the step was last given a task, on the monotonic clock. */
  readonly #askedAt = new Map<number, number>();

  constructor(private readonly needs: Needs) {
    const { clock, chance, log, database } = needs;
    const onError = (error: unknown) => log.error({ err: error }, "a roll cannot be looked at");
    const onReadError = (error: unknown) => log.warn({ err: error }, "a roll's rabbit cannot be read");
    this.workOffered = new Signal(clock);
    this.#passes = new WorkQueue((id) => database.transaction(() => this.#runRoll(id)), { clock, chance, onError });
    this.#finalChecks = new WorkQueue((name) => this.#finalCheck(name), {
      clock,
      chance,
      onError: onReadError,
      retryAfterOf,
      restFor: LOOK_AGAIN_SOON,
    });
  }

  start(): void {
    const { operations, cache, problems, memories, workers, computeDrains, clock } = this.needs;
    const wakeAll = (after: number) => this.#ids.forEach((id) => this.#passes.wake(id, after));
    followWork(operations, problems, clock);
    pauseRollsThatFail(this.needs);
    for (const { roll, operation } of operations.active()) if (roll) this.#ids.add(operation.id);
    operations.on("step", (step) => {
      const { id, roll, operation } = step;
      if (awaitsWorkStart(step)) this.workOffered.notify();
      if (roll) this.#ids.add(operation.id);
      if (!operations.current(id)) {
        this.#checks.delete(id);
        this.#askedAt.delete(id);
      }
      wakeAll(0);
    });
    operations.on("operation", () => wakeAll(0));
    workers.on("changed", () => this.#ids.forEach((id) => this.#storeClient(id)));
    computeDrains.on("changed", () => wakeAll(0));
    memories.on("confirmedSafe", () => wakeAll(0));
    cache.on("status", () => wakeAll(0));
    cache.on("touched", () => wakeAll(GATHER_FOR));
    wakeAll(0);
  }

  async stop(): Promise<void> {
    this.workOffered.notify();
    await Promise.all([this.#passes.stop(), this.#finalChecks.stop()]);
  }

  /**
   * Stores whether the roll's client (the worker or script that does its work) is present. This runs as soon as that
   * changes, and not only in the next pass: once a client has said that it is leaving, no more rabbits may go out.
   */
  #storeClient(id: string): void {
    const { operations, workers, log } = this.needs;
    const operation = this.#passes.stopped ? undefined : operations.stepsOf(id)[0]?.operation;
    if (!operation?.client) return;
    const client = workers.visitsTo(operation).some(({ takes }) => takes === "any") ? "present" : "gone";
    try {
      if (client !== operation.client) operations.amend(id, { client });
    } catch (error) {
      log.warn({ err: error }, "whether a roll has its client cannot be stored");
    }
  }

  /** One pass over a roll. Returns the milliseconds until the next is due. */
  #runRoll(id: string): number {
    const { operations, cache, clock, settings } = this.needs;
    const steps = () => operations.stepsOf(id);
    const [first] = steps();
    if (!first || !steps().some((step) => operations.current(step.id))) {
      this.#ids.delete(id);
      return Infinity;
    }
    this.#storeClient(id);
    const opensIn = (gateOfOperation(first.operation, clock.now())?.expectedAt ?? Infinity) - clock.now();
    const times = [RUN_AT_LEAST_EVERY, opensIn];

    if (settings.readOnly || !cache.live) steps().forEach((step) => this.#suspend(step));
    else {
      for (const step of steps()) if (step.roll && isUnfinished(step)) times.push(this.#advance(step, step.roll));
      this.#freePlaces(steps());
      this.#chooseNext(steps());
      if (!steps().some(isUnfinished)) steps().forEach((step) => this.#closeLostWork(step));
    }
    return times.reduce((a, b) => Math.min(a, b));
  }

  #storeWait(step: Step, waiting: Waiting): void {
    if (!isSameWait(step.waiting ?? undefined, waiting))
      this.needs.operations.update(step.id, { state: "waiting", waiting });
  }

  /**
   * For while Warren is read-only or its cache is stale. The step stops showing that it waits for "work", because
   * scripts take that as permission to power the rabbit off. Its recovery check starts again.
   */
  #suspend(step: Step): void {
    const { settings, clock } = this.needs;
    this.#checks.get(step.id)?.startAgain(clock.elapsed());
    if (!isUnfinished(step) || hasTask(step)) return;
    if (settings.readOnly) this.#storeWait(step, waitFor("read-only", "Warren to run without --read-only").waiting);
    else if (step.roll?.phase !== "queued")
      this.#storeWait(step, waitFor("cluster", "a live view of the cluster").waiting);
  }

  #checkOf({ id, operation }: Step): RecoveryCheck {
    const { settings, clock } = this.needs;
    const check = this.#checks.get(id) ?? new RecoveryCheck(operation.request, settings.comeUpWithin, clock.elapsed());
    this.#checks.set(id, check);
    return check;
  }

  /** Makes one step's next move. Returns the milliseconds until the step needs another pass, if nothing changes. */
  #advance(step: Step, roll: RollState): number {
    const { operations, cache, memories, record, situations, clock } = this.needs;
    const rabbit = cache.rabbit(step.rabbit);
    if (rabbit?.storage.uid !== step.storageUid) {
      // The Storage seems to be gone or replaced, but the cache may only be behind. So the engine is given a task: it
      // reads fresh, and cancels the task if the Storage really is not the one that the step was confirmed for.
      const result = step.task?.result;
      if (result?.state === "cancelled") operations.update(step.id, result);
      else if (!hasTask(step)) operations.update(step.id, taskFor(step, "disable"));
      return Infinity;
    }
    // The cache does not show the engine's last write yet. Deciding on it now would ask for the same task again.
    if (!hasTask(step) && memories.unwatchedWriteAt(step.rabbit) !== null) return Infinity;

    const given: PhaseFacts = {
      step,
      situationFor: (action) => situations.ofStep({ ...step, ...taskFor(step, action) }, rabbit),
      confirmedSafe: memories.of(step.rabbit).confirmedSafe,
      check: () => this.#checkOf(step),
      elapsed: clock.elapsed(),
    };
    const move = nextFor(given, roll);
    switch (move?.next) {
      case undefined:
        return Infinity;
      case "wait": {
        const { waiting, lookAgainIn = Infinity } = move;
        const shown = waiting.on === "healthy" ? { ...waiting, expectedAt: clock.now() + lookAgainIn } : waiting;
        this.#storeWait(step, shown);
        return lookAgainIn;
      }
      case "final-check":
        this.#finalChecks.wake(step.rabbit);
        return Infinity;
      case "end-work": {
        const entry = { source: "warren", action: "work", outcome: "observed", operation: step.operation.id } as const;
        record.add({ ...entry, rabbit: step.rabbit, message: "It has rebooted, which ends the work." });
        endWork(operations, memories, step, move.roll, null);
        return Infinity;
      }
      case "store": {
        // If the same task is needed again, the engine's fresh read found it done and the cache disagrees. Asking again
        // at once would only spin, so the cache gets a moment to catch up.
        const repeats = move.changes.task && move.changes.task.action === step.task?.action;
        const restLeft = (this.#askedAt.get(step.id) ?? -Infinity) + LOOK_AGAIN_SOON - clock.elapsed();
        if (repeats && restLeft > 0) return restLeft;
        if (move.changes.task) this.#askedAt.set(step.id, clock.elapsed());
        if (move.changes.task?.action === "undrain") this.#checks.delete(step.id);
        operations.update(step.id, move.changes);
        return Infinity;
      }
    }
  }

  /**
   * A rabbit whose step was cancelled while it was out still counts towards the roll's `atOnce`. This ends that once it
   * is back. It is stored, because if the rabbit goes out again later, that is not this roll's doing.
   */
  #freePlaces(steps: Step[]): void {
    const { operations, cache, memories } = this.needs;
    const isBack = (step: Step) =>
      !step.pending && memories.unwatchedWriteAt(step.rabbit) === null && !isStillOut(cache, step);
    const back = steps.filter((step) => isLeftOut(step) && isBack(step));
    const operation = back[0]?.operation;
    if (operation)
      operations.amend(operation.id, {
        placesFreed: [...(operation.placesFreed ?? []), ...back.map(({ rabbit }) => rabbit)],
      });
  }

  #chooseNext([first, ...rest]: Step[]): void {
    const { operations, cache } = this.needs;
    if (!first) return;
    const aboutToFail = [first, ...rest].flatMap(({ id, rabbit, roll }) =>
      roll?.phase === "checking" && this.#checks.get(id)?.isAboutToFail ? rabbit : [],
    );
    for (const [step, changes] of chooseAmongQueued(this.needs, [first, ...rest], aboutToFail)) {
      const isUnchanged = changes.waiting && !step.task && isSameWait(changes.waiting, step.waiting ?? undefined);
      const isReplaced = cache.rabbit(step.rabbit)?.storage.uid !== step.storageUid;
      if (!isUnchanged && !isReplaced) operations.update(step.id, changes);
    }
  }

  /**
   * Repeats a recovery check that has passed on the cache, this time on a fresh read, and asks for the restore if it
   * passes there too. The cache alone never decides that a rabbit goes back to Flux.
   */
  async #finalCheck(name: string): Promise<number> {
    const { operations, settings, cache, rabbitReader, clock } = this.needs;
    const step = operations.unfinishedOn(name).find(({ roll }) => roll?.phase === "checking");
    if (!step) return Infinity;
    const { id } = step;
    const read = await rabbitReader.read(step.rabbit, readsOf("restore", settings));
    // The step may have moved on during the read.
    const current = operations.current(id);
    const rabbit = rabbitReader.rabbitIn(read, step.rabbit);
    const check = this.#checks.get(id);
    if (!current || !check) return Infinity;
    if (!isUnfinished(current) || current.roll?.phase !== "checking" || hasTask(current)) return Infinity;
    const { roll } = current;
    const cached = cache.rabbit(step.rabbit);
    const passes = [cached, rabbit].every((view) => view && check.look(view, roll, clock.elapsed()).next === "pass");
    if (passes && cache.live)
      operations.update(id, { ...taskFor(current, "restore"), roll: { ...roll, phase: "coming-back" } });
    else this.#passes.wake(step.operation.id);
    return Infinity;
  }

  /**
   * Marks work as "lost" if it was started and never reported, and someone has put the rabbit back regardless. No
   * report is to be expected then.
   */
  #closeLostWork(step: Step): void {
    const { operations, cache, workers, problems } = this.needs;
    const rabbit = cache.rabbit(step.rabbit);
    const isBack = rabbit?.storage.uid === step.storageUid && !isWithheld(rabbit);
    // The problem "work-in-service" means that a worker has said that its command still runs. The worker going silent
    // afterwards is no proof that the command has ended.
    const runsOn = workers.runStateOf(step) === "running" || problems.get(idOf(step.rabbit, "work-in-service"));
    if (hasOpenWork(step) && isBack && !runsOn) operations.update(step.id, { report: "lost" });
  }
}
