// Operations on disk. Every change to a step is written together with its audit entry.
import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { dequal } from "dequal";
import type { Outcome, Snapshot } from "@/lib/audit/entry";
import type { AuditRecord } from "@/lib/audit/record";
import { describeChange } from "@/lib/maintenance/changes";
import { isUnfinished } from "@/lib/maintenance/progress";
import { NOTE_KEYS } from "@/lib/rabbits/notes";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import { taintText } from "@/lib/rabbits/taints";
import type { Database } from "@/lib/store/database";
import { describeStep, isActive, type Operation, standingChanges, type Step } from "./operation";

type Body = Omit<Step, "id" | "operation">;
export type NewStep = Partial<Body> & { rabbit: string; found: Rabbit | null };

function outcomeOf(step: Step): Outcome {
  if (isUnfinished(step)) return step.state === "running" ? "pending" : "waiting";
  if (step.state === "cancelled") return "cancelled";
  const changed = standingChanges(step).length > 0;
  if (step.state === "done") return changed ? "done" : "nothing";
  return step.refused ? "refused" : changed ? "partial" : "failed";
}

const snapshotOf = ({ disabled, storage: { annotations }, node }: Rabbit): Snapshot => ({
  state: disabled ? "Disabled" : "Enabled",
  disableReason: annotations[NOTE_KEYS.disable.reason] ?? null,
  drainReason: annotations[NOTE_KEYS.drain.reason] ?? null,
  taints: node?.taints.map(taintText),
  cordoned: node?.cordoned,
});

const entryFields = (step: Step) => ({
  outcome: outcomeOf(step),
  message: describeStep(step),
  changes: step.made.map((change) => ({ time: change.time, change: describeChange(change) })),
  accepted: step.accepted.map(({ code, message }) => ({ code, message })),
});

const bodyOf = ({ id: _id, operation: _operation, ...body }: Step) => JSON.stringify(body);

export class OperationStore extends EventEmitter<{ step: [step: Step, before: Step | null] }> {
  readonly #active = new Map<number, Step>();
  readonly #unfinished = new Map<string, Step>();

  constructor(
    private readonly database: Database,
    private readonly record: AuditRecord,
  ) {
    super();
    const ids = database.all<{ id: string }>("SELECT DISTINCT operation_id AS id FROM steps WHERE active = 1");
    for (const step of ids.flatMap(({ id }) => this.stepsOf(id)).filter(isActive)) this.#remember(step);
  }

  /** In order of arrival. */
  active(): Step[] {
    return [...this.#active.values()].sort((a, b) => a.id - b.id);
  }

  /** Undefined once the step has no work left. */
  current(id: number): Step | undefined {
    return this.#active.get(id);
  }

  unfinishedOn(rabbit: string): Step | undefined {
    return this.#unfinished.get(rabbit);
  }

  stepsOf(operationId: string): Step[] {
    const [found] = this.database.all<{ body: string }>("SELECT body FROM operations WHERE id = ?", [operationId]);
    if (!found) return [];
    const operation = JSON.parse(found.body) as Operation;
    return this.database
      .all<{ id: number; body: string }>("SELECT id, body FROM steps WHERE operation_id = ? ORDER BY id", [operationId])
      .map(({ id, body }) => ({ id, operation, ...(JSON.parse(body) as Body) }));
  }

  newestIds(count: number): string[] {
    const sql = "SELECT id FROM operations ORDER BY rowid DESC LIMIT ?";
    return this.database.all<{ id: string }>(sql, [count]).map(({ id }) => id);
  }

  confirmedFrom(planId: string): Operation | undefined {
    const [found] = this.database.all<{ body: string }>("SELECT body FROM operations WHERE plan_id = ?", [planId]);
    return found && (JSON.parse(found.body) as Operation);
  }

  create(head: Omit<Operation, "id" | "time">, planId: string | null, drafts: NewStep[]) {
    const operation: Operation = { id: randomUUID(), time: new Date().toISOString(), ...head };
    return this.database.transaction(() => {
      this.database.run("INSERT INTO operations VALUES (?, ?, ?)", [operation.id, planId, JSON.stringify(operation)]);
      return { operation, steps: drafts.map((draft) => this.#add(operation, draft)) };
    });
  }

  /** `seen` is the rabbit as a fresh read or a write's reply has just shown it. */
  update(id: number, changes: Partial<Body>, seen?: Rabbit): void {
    const before = this.#active.get(id);
    if (!before) return;
    const step = { ...before, ...changes };
    if (step.state !== "waiting") step.waiting = null;
    if (step.state !== "needs-answer") step.questions = [];
    const [body, fields] = [bodyOf(step), entryFields(step)];
    if (!seen && body === bodyOf(before)) return;
    this.database.transaction(() => {
      this.database.run(`UPDATE steps SET body = ?${isActive(step) ? "" : ", active = 0"} WHERE id = ?`, [body, id]);
      if (seen) this.record.complete(id, { ...fields, after: snapshotOf(seen) });
      else if (!dequal(fields, entryFields(before))) this.record.complete(id, fields);
      this.#remember(step);
      this.database.afterCommit(() => this.emit("step", step, before));
    });
  }

  #add(operation: Operation, { found, ...given }: NewStep): Step {
    const draft: Step = {
      id: 0,
      operation,
      state: "running",
      message: null,
      refused: false,
      storageUid: found?.storage.uid ?? "",
      accepted: [],
      questions: [],
      waiting: null,
      made: [],
      pending: null,
      occurrence: null,
      ...given,
    };
    const { actor, source, action } = operation.request;
    const { id } = this.record.add({
      ...entryFields(draft),
      actor,
      account: operation.caller?.account,
      source,
      action,
      rabbit: draft.rabbit,
      reason: operation.reason,
      operation: operation.id,
      before: found ? snapshotOf(found) : undefined,
    });
    const step = { ...draft, id };
    this.database.run("INSERT INTO steps VALUES (?, ?, ?, ?)", [id, operation.id, +isActive(step), bodyOf(step)]);
    this.#remember(step);
    this.database.afterCommit(() => this.emit("step", step, null));
    return step;
  }

  #remember(step: Step): void {
    this.database.mirror(this.#active, step.id, isActive(step) ? step : undefined);
    if (isUnfinished(step) || this.#unfinished.get(step.rabbit)?.id === step.id) {
      this.database.mirror(this.#unfinished, step.rabbit, isUnfinished(step) ? step : undefined);
    }
  }
}
