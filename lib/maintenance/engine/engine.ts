// Puts the engine together, and says what wakes a rabbit.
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

export class Engine {
  readonly queue: WorkQueue;
  readonly waitingList: WaitingList;
  readonly admission: Admission;
  readonly fewWritesAtOnce = pLimit(REQUESTS_AT_ONCE);
  readonly #calendar: Calendar;
  readonly #stopFollowing: () => void;

  constructor(private readonly needs: Needs) {
    const { cache, history, observer, operations, memories, clock, chance, log } = needs;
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

    memories.on("news", (rabbit) => this.queue.wake(rabbit));
    memories.on("confirmedSafe", (rabbit) => operations.activeOn(rabbit).length > 0 && this.queue.wake(rabbit));
    // A step that asks about a fault goes on once that is closed, and one that waits for jobs says what stalls them.
    needs.problems.on("changed", ({ rabbit, closed }) => {
      const isConcerned = (step: Step) => (closed !== null && isReturning(step)) || step.waiting?.on === "jobs";
      if (rabbit && operations.activeOn(rabbit).some(isConcerned)) this.queue.wake(rabbit);
    });
    needs.computeDrains.on("changed", (rabbit) => this.queue.wake(rabbit));
    needs.computeManagement.on("changed", () => {
      for (const { rabbit, state } of needs.computeDrains.all()) if (state === "asked") this.queue.wake(rabbit);
    });
    operations.on("step", (step, before) => {
      // What a person has just asked for, answered or reported does not wait for an older step's back-off.
      const isNews = !before || step.accepted !== before.accepted || step.task !== before.task;
      if (isUnfinished(step) && isNews) this.queue.wakeNow(step.rabbit);
      else if (
        before &&
        isUnfinished(before) &&
        (!isUnfinished(step) || (isOnlyPlanned(step) && !isOnlyPlanned(before)))
      )
        this.queue.wake(step.rabbit);
    });
    let state = "";
    cache.on("status", () => {
      const now = cache.status().trouble?.code ?? "live";
      if (now !== state) this.wakeAll();
      state = now;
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

  /** Resolves when the writes that are on their way are in. */
  async stop(): Promise<void> {
    const { cache, memories } = this.needs;
    this.#stopFollowing();
    cache.stop();
    const stopping = Promise.all([this.#calendar.stop(), this.waitingList.stop(), this.queue.stop()]);
    // A turn that is carried holds up the next round, for which a reconcile may be waiting. One may yet be given.
    const leavePermits = () => memories.names().forEach((name) => memories.of(name).handedOver?.permit?.leave());
    leavePermits();
    await stopping.then(leavePermits);
    await this.admission.over();
  }
}
