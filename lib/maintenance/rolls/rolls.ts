// The roll controller. It stores one phase for each rabbit, and asks the engine for plain actions. It writes to no rabbit.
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
import { type Given, nextFor } from "./phases";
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

/** A burst of changes in the cluster makes one look. */
const GATHER_FOR = 50;
/** Start times and windows go by the time of day, which can step. */
const LOOK_AT_LEAST_EVERY = 30_000;

export class Rolls {
  /** A rabbit has become ready for its work. */
  readonly workOffered: Signal;
  readonly #ids = new Set<string>();
  readonly #looks: WorkQueue;
  readonly #lastLooks: WorkQueue;
  /** These are by step. */
  readonly #checks = new Map<number, RecoveryCheck>();
  readonly #askedAt = new Map<number, number>();

  constructor(private readonly needs: Needs) {
    const { clock, chance, log, database } = needs;
    const onError = (error: unknown) => log.error({ err: error }, "a roll cannot be looked at");
    const onReadError = (error: unknown) => log.warn({ err: error }, "a roll's rabbit cannot be read");
    this.workOffered = new Signal(clock);
    this.#looks = new WorkQueue((id) => database.transaction(() => this.#look(id)), { clock, chance, onError });
    this.#lastLooks = new WorkQueue((name) => this.#lastLook(name), {
      clock,
      chance,
      onError: onReadError,
      retryAfterOf,
      restFor: LOOK_AGAIN_SOON,
    });
  }

  start(): void {
    const { operations, cache, problems, memories, workers, computeDrains, clock } = this.needs;
    const wakeAll = (after: number) => this.#ids.forEach((id) => this.#looks.wake(id, after));
    followWork(operations, problems, clock);
    pauseRollsThatFail(this.needs);
    for (const { roll, operation } of operations.active()) if (roll) this.#ids.add(operation.id);
    operations.on("step", (step) => {
      const { id, roll, operation } = step;
      if (awaitsWorkStart(step)) this.workOffered.notify();
      if (roll) this.#ids.add(operation.id);
      if (!operations.current(id)) for (const kept of [this.#checks, this.#askedAt]) kept.delete(id);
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
    await Promise.all([this.#looks.stop(), this.#lastLooks.stop()]);
  }

  /** It cannot wait for the next look: a client that is leaving must find no rabbit gone out after its last word. */
  #storeClient(id: string): void {
    const { operations, workers, log } = this.needs;
    const operation = this.#looks.stopped ? undefined : operations.stepsOf(id)[0]?.operation;
    if (!operation?.client) return;
    const client = workers.visitsTo(operation).some(({ takes }) => takes === "any") ? "present" : "gone";
    try {
      if (client !== operation.client) operations.amend(id, { client });
    } catch (error) {
      log.warn({ err: error }, "whether a roll has its client cannot be stored");
    }
  }

  /** Returns when to look again. */
  #look(id: string): number {
    const { operations, cache, clock, settings } = this.needs;
    const steps = () => operations.stepsOf(id);
    const [first] = steps();
    if (!first || !steps().some((step) => operations.current(step.id))) {
      this.#ids.delete(id);
      return Infinity;
    }
    this.#storeClient(id);
    const opensIn = (gateOfOperation(first.operation, clock.now())?.expectedAt ?? Infinity) - clock.now();
    const times = [LOOK_AT_LEAST_EVERY, opensIn];

    if (settings.readOnly || !cache.live) steps().forEach((step) => this.#standStill(step));
    else {
      for (const step of steps()) if (step.roll && isUnfinished(step)) times.push(this.#advance(step, step.roll));
      this.#freePlaces(steps());
      this.#chooseNext(steps());
      if (!steps().some(isUnfinished)) steps().forEach((step) => this.#closeLostWork(step));
    }
    return times.reduce((a, b) => Math.min(a, b));
  }

  #show(step: Step, waiting: Waiting): void {
    if (!isSameWait(step.waiting ?? undefined, waiting))
      this.needs.operations.update(step.id, { state: "waiting", waiting });
  }

  /** A script takes the wait for "work" as leave to power the rabbit off, which is never given from a stale view. */
  #standStill(step: Step): void {
    const { settings, clock } = this.needs;
    this.#checks.get(step.id)?.startAgain(clock.elapsed());
    if (!isUnfinished(step) || hasTask(step)) return;
    if (settings.readOnly) this.#show(step, waitFor("read-only", "Warren to run without --read-only").waiting);
    else if (step.roll?.phase !== "queued") this.#show(step, waitFor("cluster", "a live view of the cluster").waiting);
  }

  #checkOf({ id, operation }: Step): RecoveryCheck {
    const { settings, clock } = this.needs;
    const check = this.#checks.get(id) ?? new RecoveryCheck(operation.request, settings.comeUpWithin, clock.elapsed());
    this.#checks.set(id, check);
    return check;
  }

  /** Returns when to look again. */
  #advance(step: Step, roll: RollState): number {
    const { operations, cache, memories, record, situations, clock } = this.needs;
    const rabbit = cache.rabbit(step.rabbit);
    if (rabbit?.storage.uid !== step.storageUid) {
      // The watch may have yet to show the Storage that the step was confirmed for. The engine reads it afresh.
      const result = step.task?.result;
      if (result?.state === "cancelled") operations.update(step.id, result);
      else if (!hasTask(step)) operations.update(step.id, taskFor(step, "disable"));
      return Infinity;
    }
    // The cache has yet to show the engine's last write, and would only ask for it again.
    if (!hasTask(step) && memories.unwatchedWriteAt(step.rabbit) !== null) return Infinity;

    const given: Given = {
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
        this.#show(step, waiting.on === "healthy" ? { ...waiting, expectedAt: clock.now() + lookAgainIn } : waiting);
        return lookAgainIn;
      }
      case "last-look":
        this.#lastLooks.wake(step.rabbit);
        return Infinity;
      case "end-work": {
        const entry = { source: "warren", action: "work", outcome: "observed", operation: step.operation.id } as const;
        record.add({ ...entry, rabbit: step.rabbit, message: "It has rebooted, which ends the work." });
        endWork(operations, memories, step, move.roll, null);
        return Infinity;
      }
      case "store": {
        // The engine has read that the task is done, and the cache disagrees, so there is no use in asking again at once.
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

  /** A rabbit that has been back is out for someone else if it goes out again. */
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
      const isSame = changes.waiting && !step.task && isSameWait(changes.waiting, step.waiting ?? undefined);
      const isReplaced = cache.rabbit(step.rabbit)?.storage.uid !== step.storageUid;
      if (!isSame && !isReplaced) operations.update(step.id, changes);
    }
  }

  /** Giving a rabbit back is a permission, so like a write it takes a fresh read. */
  async #lastLook(name: string): Promise<number> {
    const { operations, settings, cache, rabbitReader, clock } = this.needs;
    const step = operations.unfinishedOn(name).find(({ roll }) => roll?.phase === "checking");
    if (!step) return Infinity;
    const { id } = step;
    const read = await rabbitReader.read(step.rabbit, readsOf("restore", settings));
    const [current, rabbit, check] = [
      operations.current(id),
      rabbitReader.rabbitIn(read, step.rabbit),
      this.#checks.get(id),
    ];
    if (!current || !check || !isUnfinished(current) || current.roll?.phase !== "checking" || hasTask(current))
      return Infinity;
    const { roll } = current;
    const cached = cache.rabbit(step.rabbit);
    const passes = [cached, rabbit].every((view) => view && check.look(view, roll, clock.elapsed()).next === "pass");
    if (passes && cache.live)
      operations.update(id, { ...taskFor(current, "restore"), roll: { ...roll, phase: "coming-back" } });
    else this.#looks.wake(step.operation.id);
    return Infinity;
  }

  /** Someone has put the rabbit back over the warning, and no report is to be expected any more. */
  #closeLostWork(step: Step): void {
    const { operations, cache, workers, problems } = this.needs;
    const rabbit = cache.rabbit(step.rabbit);
    const isBack = rabbit?.storage.uid === step.storageUid && !isWithheld(rabbit);
    // Once a worker has said that its command runs on, its silence does not end that.
    const runsOn = workers.runStateOf(step) === "running" || problems.get(idOf(step.rabbit, "work-in-service"));
    if (hasOpenWork(step) && isBack && !runsOn) operations.update(step.id, { report: "lost" });
  }
}
