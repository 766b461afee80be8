// Puts the engine together. A work queue runs one reconcile at a time for each rabbit, and the listeners here decide
// which events wake a rabbit, that is, put it on that queue.
import pLimit from "p-limit";
import type { FreshReads } from "@/lib/cluster/fresh-read";
import { followCluster } from "@/lib/record/audit/observer/follow-cluster";
import { REQUESTS_AT_ONCE } from "@/lib/cluster/cluster";
import { retryAfterOf } from "@/lib/cluster/errors";
import { WorkQueue } from "@/lib/common/work-queue";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import { isOnlyPlanned, isReturning } from "@/lib/maintenance/operations/step-progress";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { History } from "@/lib/record/history/history";
import type { ComputeManagement } from "@/lib/record/jobs/flux/compute-management";
import { Admission } from "./admission/admission";
import { Calendar } from "./admission/calendar";
import { cancelOnContraryChanges } from "./cancelling/contrary-changes";
import { type LimitPolicy, WaitingList } from "./admission/waiting-list";
import { followNewReasons } from "./new-reasons";
import { reconcile, type ReconcileNeeds } from "./reconcile";

export type EngineSettings = ReconcileNeeds["settings"] & LimitPolicy & { leaseNamespace: string; dueWarning: number };

/** The engine builds four of the parts that a reconcile takes. The rest are given to it, with those listed here. */
type Needs = Omit<ReconcileNeeds, "queue" | "waitingList" | "admission" | "fewWritesAtOnce"> & {
  reads: FreshReads;
  record: AuditRecord;
  history: History;
  computeManagement: ComputeManagement;
  settings: EngineSettings;
};

/** Whether the step has just ended, or has gone back to being only planned. */
function hasStoppedWork(step: Step, before: Step): boolean {
  if (!isUnfinished(before)) return false;
  return !isUnfinished(step) || (isOnlyPlanned(step) && !isOnlyPlanned(before));
}

export class Engine {
  readonly queue: WorkQueue;
  readonly waitingList: WaitingList;
  readonly admission: Admission;
  readonly fewWritesAtOnce = pLimit(REQUESTS_AT_ONCE);
  readonly #calendar: Calendar;
  readonly #stopFollowing: () => void;

  constructor(private readonly needs: Needs) {
    const { history, observer, operations, clock, chance, log } = needs;
    const onError = (error: unknown, rabbit: string) => log.warn({ err: error, rabbit }, "its steps must wait");
    this.queue = new WorkQueue((rabbit) => reconcile(forReconcile, rabbit), { clock, chance, onError, retryAfterOf });
    this.waitingList = new WaitingList(needs, (rabbit) => this.queue.wake(rabbit));
    this.admission = new Admission({ ...needs, waitingList: this.waitingList });
    const { queue, waitingList, admission, fewWritesAtOnce } = this;
    const forReconcile: ReconcileNeeds = { ...needs, queue, waitingList, admission, fewWritesAtOnce };
    this.#calendar = new Calendar(needs, (steps) => {
      this.waitingList.countAgain();
      for (const { rabbit } of steps) this.queue.wakeNow(rabbit);
    });
    this.#stopFollowing = followCluster(needs);
    cancelOnContraryChanges(observer, operations);
    followNewReasons(history, operations);

    this.#wakeOnEvents();
  }

  #wakeOnEvents(): void {
    const { cache, operations, memories, problems, computeDrains, computeManagement } = this.needs;
    memories.on("news", (rabbit) => this.queue.wake(rabbit));
    memories.on("confirmedSafe", (rabbit) => {
      if (operations.activeOn(rabbit).length > 0) this.queue.wake(rabbit);
    });
    // A step that puts a rabbit back may have stopped to ask about an open problem, and can go on once that is closed.
    // A step that waits for jobs names the problems that stall them, so its message may have to change.
    problems.on("changed", ({ rabbit, closed }) => {
      const isConcerned = (step: Step) => (closed !== null && isReturning(step)) || step.waiting?.on === "jobs";
      if (rabbit && operations.activeOn(rabbit).some(isConcerned)) this.queue.wake(rabbit);
    });
    computeDrains.on("changed", (rabbit) => this.queue.wake(rabbit));
    computeManagement.on("changed", () => {
      for (const { rabbit, state } of computeDrains.all()) if (state === "asked") this.queue.wake(rabbit);
    });
    operations.on("step", (step, before) => {
      // A new step, a new answer or a new task runs at once, even if the rabbit is backing off after an earlier error.
      const hasNewWork = !before || step.accepted !== before.accepted || step.task !== before.task;
      if (isUnfinished(step) && hasNewWork) this.queue.wakeNow(step.rabbit);
      else if (before && hasStoppedWork(step, before)) this.queue.wake(step.rabbit);
    });
    let lastStatus = "";
    cache.on("status", () => {
      const status = cache.status().trouble?.code ?? "live";
      if (status !== lastStatus) this.wakeAll();
      lastStatus = status;
    });
  }

  start(): void {
    this.#calendar.start();
    this.needs.cache.start();
  }

  wakeAll(): void {
    const { operations, memories } = this.needs;
    for (const rabbit of [...operations.active().map((step) => step.rabbit), ...memories.names()])
      this.queue.wakeNow(rabbit);
  }

  /** Resolves when the reconciles that are running, and so the writes in flight, have ended. */
  async stop(): Promise<void> {
    const { cache, memories } = this.needs;
    this.#stopFollowing();
    cache.stop();
    const stopping = Promise.all([this.#calendar.stop(), this.waitingList.stop(), this.queue.stop()]);
    // A reconcile can pass its permit on to the rabbit's next reconcile, which will now never run. While that permit is
    // held, no new admission round starts, and a reconcile that waits for one would keep stop() from resolving. So
    // release them now, and again at the end, since a reconcile that is still running may pass on another.
    const leavePermits = () => memories.names().forEach((name) => memories.of(name).handedOver?.permit?.leave());
    leavePermits();
    await stopping.then(leavePermits);
    await this.admission.over();
  }
}
