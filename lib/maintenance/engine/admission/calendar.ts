// Acts on an operation's times. It wakes the rabbits when a start time comes or a window opens, cancels a request that
// nobody approved in time, and records which rabbits are late for a due time. One timer serves all of an operation's
// steps, so a large operation that waits costs nothing.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Chance, Clock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { Log } from "@/lib/common/log";
import { listed } from "@/lib/common/words";
import { WorkQueue } from "@/lib/common/work-queue";
import { isSameWait, isUnfinished, type Waiting } from "@/lib/maintenance/actions/progress";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { openingAt, utc } from "@/lib/maintenance/scheduling/timing";
import { dueStateOf, lateAmong, warningTimeOf } from "@/lib/maintenance/operations/due";
import { awaitsApproval, type Operation, type Step } from "@/lib/maintenance/operations/operation";
import { describeStep } from "@/lib/maintenance/operations/step-words";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";
import { requestName } from "@/lib/model/actions/names";
import { gateOfOperation, START_MISSED_AFTER } from "./gates";

type Needs = {
  cache: ClusterCache;
  database: Database;
  record: AuditRecord;
  operations: OperationStore;
  clock: Clock;
  chance: Chance;
  log: Log;
  settings: { readOnly: boolean; dueWarning: number };
};

/**
 * An operation's times are times of day, and the system clock can be set, so no timer is trusted for longer than this.
 */
const LOOK_AT_LEAST_EVERY = 30_000;
export const NOT_APPROVED = "Nobody approved it in time.";

export class Calendar {
  readonly #queue: WorkQueue;
  /** By operation: what kept it from beginning at the last look, to notice when that changes. */
  readonly #gates = new Map<string, Waiting | undefined>();
  /**
   * By operation: the due state ("ahead" or "near") that was last announced. An entry stays until the due time has
   * passed, even if the operation is done, as a disabled rabbit that still has jobs is late too.
   */
  readonly #announced: StoredMap<"due">;

  constructor(
    private readonly needs: Needs,
    private readonly wake: (steps: Step[]) => void,
  ) {
    const { clock, chance, database, operations, log } = needs;
    const onError = (error: unknown) => log.error({ err: error }, "planned operations cannot be looked at");
    this.#queue = new WorkQueue((id) => this.#look(id), { clock, chance, onError });
    this.#announced = new StoredMap(database, "due");
    operations.on("creating", ({ id, request }) => {
      if (request.dueBy) this.#announced.set(id, "ahead");
    });
    operations.on("operation", ({ id }) => this.#queue.wake(id));
  }

  start(): void {
    const ids = [...this.needs.operations.underWayIds(), ...this.#announced.entries().map(([id]) => id)];
    for (const id of ids) this.#queue.wake(id);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  /** Returns the milliseconds until the operation's next time of interest. */
  #look(id: string): number {
    const { operations, cache, clock, settings } = this.needs;
    const hasDueTime = this.#announced.get(id) !== undefined;
    const steps = hasDueTime || operations.underWayIds().includes(id) ? operations.stepsOf(id) : [];
    const operation = steps[0]?.operation;
    const unfinished = steps.filter(isUnfinished);
    const now = clock.now();
    if (!operation || !(hasDueTime || operation.request.planned || operation.paused || this.#gates.has(id))) {
      this.#gates.delete(id);
      return Infinity;
    }

    const expiry = awaitsApproval(operation) ? Date.parse(operation.approval?.expiresAt ?? "") : Infinity;
    if (now >= expiry && !settings.readOnly) this.#expire(unfinished);
    const late = now - Date.parse(operation.request.notBefore ?? "");
    // Remember that Warren could act at the start time. A step that begins much later, say after waiting for a limit,
    // has then not missed its start. With no start time `late` is NaN, and both comparisons are false.
    const isStartTime = late >= 0 && late <= START_MISSED_AFTER;
    const canAct = cache.live && !settings.readOnly;
    if (!operation.startSeen && isStartTime && canAct) operations.amend(id, { startSeen: true });
    const gate = gateOfOperation(operation, now);
    if (!this.#gates.has(id) || !isSameWait(gate, this.#gates.get(id))) this.wake(unfinished);
    this.#gates.set(id, gate);
    if (hasDueTime) this.#recordWhoIsLate(operation, steps);

    const { window, dueBy } = operation.request;
    const times = present([
      expiry,
      gate?.expectedAt,
      window && openingAt(window, now).until,
      dueBy && warningTimeOf(operation, settings.dueWarning),
      dueBy && Date.parse(dueBy),
    ]);
    return Math.min(LOOK_AT_LEAST_EVERY, ...times.filter((time) => time > now).map((time) => time - now));
  }

  #expire(steps: Step[]): void {
    const { database, operations } = this.needs;
    database.transaction(() =>
      steps.forEach(({ id }) => operations.update(id, { state: "cancelled", message: NOT_APPROVED })),
    );
  }

  #recordWhoIsLate(operation: Operation, steps: Step[]): void {
    const { database, record, cache, clock, settings } = this.needs;
    const { id, request } = operation;
    const state = dueStateOf(operation, settings.dueWarning, clock.now());
    // Just after Warren starts, the cache knows no jobs yet, so wait for it. Do not wait once the cluster has proved
    // unreachable, or the warning might never be recorded.
    const isStarting = !cache.ready && cache.status().trouble?.code === "connecting";
    if (!state || state === "ahead" || state === this.#announced.get(id) || isStarting) return;
    const due = `The ${requestName(request)} ${state === "near" ? "is" : "was"} due by ${utc(Date.parse(request.dueBy ?? ""))}, and it is not ready.`;
    database.transaction(() => {
      for (const { step, jobs } of lateAmong(steps, cache)) {
        const cause =
          jobs.length > 0 ? `It has job${jobs.length > 1 ? "s" : ""} ${listed(jobs, 6)}.` : describeStep(step);
        const entry = { source: "warren", action: "due", outcome: "observed", operation: id } as const;
        record.add({ ...entry, rabbit: step.rabbit, message: present([due, cause]).join(" ") });
      }
      if (state === "passed") this.#announced.delete(id);
      else this.#announced.set(id, state);
    });
  }
}
