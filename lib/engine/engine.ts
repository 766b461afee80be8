// Puts the engine together, and says what wakes a rabbit.
import pLimit from "p-limit";
import { followCluster } from "@/lib/audit/follow-cluster";
import { REQUESTS_AT_ONCE } from "@/lib/cluster/cluster";
import { retryAfterOf } from "@/lib/cluster/errors";
import { WorkQueue } from "@/lib/common/work-queue";
import { isUnfinished } from "@/lib/maintenance/progress";
import { Admission } from "./admission";
import { cancelOnContraryChanges } from "./contrary-changes";
import { Line } from "./line";
import { Planner } from "./planner";
import { reconcile } from "./reconcile";
import { Refusals } from "./refusals";
import { RuleRunner } from "./rule-runner";
import type { Services } from "./services";

export class Engine {
  readonly queue: WorkQueue;
  readonly line: Line;
  readonly admission: Admission;
  readonly planner: Planner;
  readonly refusals: Refusals;
  readonly rules: RuleRunner;
  readonly fewWritesAtOnce = pLimit(REQUESTS_AT_ONCE);
  readonly #stopFollowing: () => void;

  constructor(readonly services: Services) {
    const { clock, chance, log, cache, operations, memories } = services;
    const onError = (error: unknown, rabbit: string) => log.warn({ err: error, rabbit }, "its steps must wait");
    this.queue = new WorkQueue((rabbit) => reconcile(this, rabbit), { clock, chance, onError, retryAfterOf });
    this.line = new Line(services, (rabbit) => this.queue.wake(rabbit));
    this.admission = new Admission(services, this.line);
    this.planner = new Planner(services, this.line);
    this.refusals = new Refusals(services);
    this.rules = new RuleRunner(services, this.planner);
    this.#stopFollowing = followCluster(services);
    cancelOnContraryChanges(services);

    memories.on("news", (rabbit) => this.queue.wake(rabbit));
    operations.on("step", (step, before) => {
      // What a person has just asked for or answered does not wait for an older step's back-off.
      if (isUnfinished(step) && (!before || step.accepted !== before.accepted)) this.queue.wakeNow(step.rabbit);
      else if (before && isUnfinished(before) && !isUnfinished(step)) this.queue.wake(step.rabbit);
    });
    let state = "";
    cache.on("status", () => {
      const now = cache.status().trouble?.code ?? "live";
      if (now !== state) this.wakeAll();
      state = now;
    });
  }

  start(): void {
    this.rules.start();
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
    const stopping = Promise.all([this.rules.stop(), this.line.stop(), this.queue.stop()]);
    // A turn that is carried holds up the next round, for which a reconcile may be waiting. One may yet be given.
    const leaveTurns = () => memories.names().forEach((name) => memories.of(name).carried?.turn?.leave());
    leaveTurns();
    await stopping.then(leaveTurns);
    await this.admission.over();
  }
}
