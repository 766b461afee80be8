// Puts the engine together, and says what wakes a rabbit.
import pLimit from "p-limit";
import { followCluster } from "@/lib/record/audit/observer/follow-cluster";
import { REQUESTS_AT_ONCE } from "@/lib/cluster/cluster";
import { retryAfterOf } from "@/lib/cluster/errors";
import { WorkQueue } from "@/lib/common/work-queue";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import { isOnlyPlanned, isReturning } from "@/lib/maintenance/operations/step-progress";
import { Admission } from "./admission/admission";
import { Calendar } from "./admission/calendar";
import { cancelOnContraryChanges } from "./cancelling/contrary-changes";
import { WaitingList } from "./admission/waiting-list";
import { followNewReasons } from "./new-reasons";
import { reconcile } from "./reconcile";
import type { Services } from "./services";

export class Engine {
  readonly queue: WorkQueue;
  readonly waitingList: WaitingList;
  readonly admission: Admission;
  readonly fewWritesAtOnce = pLimit(REQUESTS_AT_ONCE);
  readonly #calendar: Calendar;
  readonly #stopFollowing: () => void;

  constructor(readonly services: Services) {
    const { clock, chance, log, cache, operations, memories } = services;
    const onError = (error: unknown, rabbit: string) => log.warn({ err: error, rabbit }, "its steps must wait");
    this.queue = new WorkQueue((rabbit) => reconcile(this, rabbit), { clock, chance, onError, retryAfterOf });
    this.waitingList = new WaitingList(services, (rabbit) => this.queue.wake(rabbit));
    this.admission = new Admission(services, this.waitingList);
    this.#calendar = new Calendar(services, (steps) => {
      this.waitingList.countAgain();
      for (const { rabbit } of steps) this.queue.wakeNow(rabbit);
    });
    this.#stopFollowing = followCluster(services);
    cancelOnContraryChanges(services);
    followNewReasons(services);

    memories.on("news", (rabbit) => this.queue.wake(rabbit));
    memories.on("confirmedSafe", (rabbit) => operations.activeOn(rabbit).length > 0 && this.queue.wake(rabbit));
    // A step that asks about a fault goes on once that is closed, and one that waits for jobs says what stalls them.
    services.problems.on("changed", ({ rabbit, closed }) => {
      const isConcerned = (step: Step) => (closed !== null && isReturning(step)) || step.waiting?.on === "jobs";
      if (rabbit && operations.activeOn(rabbit).some(isConcerned)) this.queue.wake(rabbit);
    });
    services.computeDrains.on("changed", (rabbit) => this.queue.wake(rabbit));
    services.computeManagement.on("changed", () => {
      for (const { rabbit, state } of services.computeDrains.all()) if (state === "asked") this.queue.wake(rabbit);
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
    this.services.cache.start();
  }

  wakeAll(): void {
    const { operations, memories } = this.services;
    for (const rabbit of [...operations.active().map((step) => step.rabbit), ...memories.names()])
      this.queue.wakeNow(rabbit);
  }

  /** Resolves when the writes that are on their way are in. */
  async stop(): Promise<void> {
    const { cache, memories } = this.services;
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
