// Keeps time for whole operations: start times, windows, approvals that expire and due times. One timer serves all of
// an operation's steps, so that waiting costs nothing.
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

/** These go by the time of day, which can step. */
const LOOK_AT_LEAST_EVERY = 30_000;
export const NOT_APPROVED = "Nobody approved it in time.";

export class Calendar {
  readonly #queue: WorkQueue;
  readonly #gates = new Map<string, Waiting | undefined>();
  /** By operation, until its due time has passed: what was last said of it. An operation that is done can still be late. */
  readonly #said: StoredMap<"due">;

  constructor(
    private readonly needs: Needs,
    private readonly wake: (steps: Step[]) => void,
  ) {
    const { clock, chance, database, operations, log } = needs;
    const onError = (error: unknown) => log.error({ err: error }, "planned operations cannot be looked at");
    this.#queue = new WorkQueue((id) => this.#look(id), { clock, chance, onError });
    this.#said = new StoredMap(database, "due");
    operations.on("creating", ({ id, request }) => request.dueBy && this.#said.set(id, "ahead"));
    operations.on("operation", ({ id }) => this.#queue.wake(id));
  }

  start(): void {
    const ids = [...this.needs.operations.underWayIds(), ...this.#said.entries().map(([id]) => id)];
    for (const id of ids) this.#queue.wake(id);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  #look(id: string): number {
    const { operations, cache, clock, settings } = this.needs;
    const isDue = this.#said.get(id) !== undefined;
    const steps = isDue || operations.underWayIds().includes(id) ? operations.stepsOf(id) : [];
    const [operation, unfinished, now] = [steps[0]?.operation, steps.filter(isUnfinished), clock.now()];
    if (!operation || !(isDue || operation.request.planned || operation.paused || this.#gates.has(id))) {
      this.#gates.delete(id);
      return Infinity;
    }

    const expiry = awaitsApproval(operation) ? Date.parse(operation.approval?.expiresAt ?? "") : Infinity;
    if (now >= expiry && !settings.readOnly) this.#expire(unfinished);
    const late = now - Date.parse(operation.request.notBefore ?? "");
    if (!operation.startSeen && late >= 0 && late <= START_MISSED_AFTER && cache.live && !settings.readOnly)
      operations.amend(id, { startSeen: true });
    const gate = gateOfOperation(operation, now);
    if (!this.#gates.has(id) || !isSameWait(gate, this.#gates.get(id))) this.wake(unfinished);
    this.#gates.set(id, gate);
    if (isDue) this.#sayWhoIsLate(operation, steps);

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

  #sayWhoIsLate(operation: Operation, steps: Step[]): void {
    const { database, record, cache, clock, settings } = this.needs;
    const { id, request } = operation;
    const state = dueStateOf(operation, settings.dueWarning, clock.now());
    // Just after a start no job is known yet. A cluster that stays out of reach must not keep the news back.
    const isStarting = !cache.ready && cache.status().trouble?.code === "connecting";
    if (!state || state === "ahead" || state === this.#said.get(id) || isStarting) return;
    const due = `The ${requestName(request)} ${state === "near" ? "is" : "was"} due by ${utc(Date.parse(request.dueBy ?? ""))}, and it is not ready.`;
    database.transaction(() => {
      for (const { step, jobs } of lateAmong(steps, cache)) {
        const cause =
          jobs.length > 0 ? `It has job${jobs.length > 1 ? "s" : ""} ${listed(jobs, 6)}.` : describeStep(step);
        const entry = { source: "warren", action: "due", outcome: "observed", operation: id } as const;
        record.add({ ...entry, rabbit: step.rabbit, message: present([due, cause]).join(" ") });
      }
      if (state === "passed") this.#said.delete(id);
      else this.#said.set(id, state);
    });
  }
}
