// Stores operations and their steps. Every change to a step is written in one transaction with its audit entry. The
// operations that have an active step (see `isActive`) are also kept in memory. A `Step` is never changed in place:
// each update makes a new object.
import { EventEmitter } from "node:events";
import { dequal } from "dequal";
import type { Snapshot } from "@/lib/model/outages/sighting";
import type { Outcome } from "@/lib/model/actions/outcomes";
import type { AuditRecord } from "@/lib/record/audit/record";
import { type Clock, isoTime } from "@/lib/common/clock";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { REASON_KEYS } from "@/lib/model/outages/reason-annotations";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { taintText } from "@/lib/model/pods/taints";
import type { Database } from "@/lib/store/database";
import { isActive, type Operation, startFor, type Step, type StepBody } from "./operation";
import { DAMAGED, NEW_STEP, readOperation, readSteps } from "./read-steps";
import { isOnlyPlanned } from "./step-progress";
import { describeMade, describeStep, changesInForce } from "./step-words";

/** `found` is the rabbit as it was when the step was made. */
export type NewStep = Partial<StepBody> & { rabbit: string; found: RabbitWith<never> | null };

function outcomeOf(step: Step): Outcome {
  if (isUnfinished(step)) return step.state === "running" ? "pending" : "waiting";
  if (step.state === "cancelled") return "cancelled";
  const changed = changesInForce(step).length > 0;
  if (step.state === "done") return changed ? "done" : "nothing";
  if (step.refused) return "refused";
  return changed ? "partial" : "failed";
}

const snapshotOf = ({ disabled, storage: { annotations }, node }: RabbitWith<never>): Snapshot => ({
  state: disabled ? "Disabled" : "Enabled",
  disableReason: annotations[REASON_KEYS.disable.reason] ?? null,
  drainReason: annotations[REASON_KEYS.drain.reason] ?? null,
  taints: node?.taints.map(taintText),
  cordoned: node?.cordoned,
});

const entryFields = (step: Step) => ({
  outcome: outcomeOf(step),
  message: describeStep(step),
  changes: step.made.map((change) => ({ time: change.time, change: describeMade(change) })),
  ...(step.begunAt && { begunAt: step.begunAt }),
  accepted: step.accepted.map(({ code, message }) => ({ code, message })),
});

const bodyOf = ({ id: _id, arrival: _arrival, operation: _operation, ...body }: Step) => JSON.stringify(body);

/** Where a page of ended operations left off. */
export type OperationCursor = { ended: string; row: number };

/**
 * Listeners of "creating" and "changing" run inside the transaction. Those of "operation" and "step" run after its
 * commit.
 */
export class OperationStore extends EventEmitter<{
  creating: [operation: Operation];
  changing: [step: Step, before: Step];
  /** The operation is new, or has been amended. */
  operation: [operation: Operation];
  step: [step: Step, before: Step | null];
}> {
  /** The steps that were active when Warren started, and were failed because their stored JSON could not be read. */
  readonly givenUp: Step[];
  readonly #active = new Map<number, Step>();
  readonly #byRabbit = new Map<string, Step[]>();
  /** Every step of each operation that has an active one. */
  readonly #byOperation = new Map<string, Map<number, Step>>();

  constructor(
    private readonly database: Database,
    private readonly record: AuditRecord,
    private readonly clock: Clock,
  ) {
    super();
    this.setMaxListeners(0);
    record.rollAtWorkOn = (rabbit) =>
      this.unfinishedOn(rabbit).find(({ roll }) => roll?.phase === "at-work" || roll?.phase === "checking")?.operation
        .id;
    const active = database.all<{ id: number; operation: string }>(
      "SELECT id, operation_id AS operation FROM steps WHERE active = 1",
    );
    const ids = new Set(active.map(({ id }) => id));
    const steps = [...new Set(active.map(({ operation }) => operation))].flatMap((id) => readSteps(database, id));
    for (const step of steps) this.#remember(step);
    this.givenUp = steps.filter((step) => ids.has(step.id) && !isActive(step));
    for (const step of this.givenUp) this.#giveUpOn(step);
  }

  /** The steps that have work left, in order of arrival. */
  active(): Step[] {
    return [...this.#active.values()].sort((a, b) => a.id - b.id);
  }

  /** Undefined once the step has no work left. */
  current(id: number): Step | undefined {
    return this.#active.get(id);
  }

  /** In order of arrival. */
  activeOn(rabbit: string): Step[] {
    return this.#byRabbit.get(rabbit) ?? [];
  }

  unfinishedOn(rabbit: string): Step[] {
    return this.activeOn(rabbit).filter(isUnfinished);
  }

  /** The unfinished steps, without the planned ones that are not at work on the rabbit yet. */
  underWayOn(rabbit: string): Step[] {
    return this.unfinishedOn(rabbit).filter((step) => !isOnlyPlanned(step));
  }

  stepsOf(operationId: string): Step[] {
    const kept = this.#byOperation.get(operationId);
    return kept ? [...kept.values()] : readSteps(this.database, operationId);
  }

  /** The unfinished operations, oldest first. */
  underWayIds(): string[] {
    return [...this.#byOperation].flatMap(([id, steps]) => ([...steps.values()].some(isUnfinished) ? id : []));
  }

  /** A page of the operations that have ended, latest first. "~" sorts after every ISO time. */
  ended(count: number, after: OperationCursor = { ended: "~", row: 0 }): (OperationCursor & { id: string })[] {
    const sql = `SELECT id, ended, rowid AS row FROM operations WHERE (ended, rowid) < (?, ?) ORDER BY ended DESC, rowid DESC LIMIT ?`;
    return this.database.all(sql, [after.ended, after.row, count]);
  }

  endOf(operationId: string): string | null {
    return (
      this.database.all<{ ended: string | null }>("SELECT ended FROM operations WHERE id = ?", [operationId])[0]
        ?.ended ?? null
    );
  }

  confirmedFrom(planId: string): Operation | undefined {
    const [found] = this.database.all<{ body: string }>("SELECT body FROM operations WHERE plan_id = ?", [planId]);
    return found && readOperation(found.body);
  }

  create(operation: Operation, planId: string | null, drafts: NewStep[]): Step[] {
    return this.database.transaction(() => {
      this.database.run("INSERT INTO operations (id, plan_id, body) VALUES (?, ?, ?)", [
        operation.id,
        planId,
        JSON.stringify(operation),
      ]);
      this.emit("creating", operation);
      const steps: Step[] = [];
      for (const draft of drafts) steps.push(this.#add(operation, draft, steps[0]?.id));
      this.#recordEndIfOver(operation.id);
      this.database.afterCommit(() => this.emit("operation", operation));
      return steps;
    });
  }

  /** Changes the operation itself. It does nothing once the operation has no active step. */
  amend(
    id: string,
    changes: Partial<Pick<Operation, "paused" | "failures" | "placesFreed" | "approval" | "client" | "startSeen">>,
  ): void {
    const steps = [...(this.#byOperation.get(id)?.values() ?? [])];
    if (!steps[0]) return;
    const operation = { ...steps[0].operation, ...changes };
    this.database.transaction(() => {
      this.database.run("UPDATE operations SET body = ? WHERE id = ?", [JSON.stringify(operation), id]);
      for (const step of steps) this.#remember({ ...step, operation });
      this.database.afterCommit(() => this.emit("operation", operation));
    });
  }

  /**
   * Changes an active step, and does nothing to any other. `seen` is the rabbit as a fresh read or a write's reply has
   * just shown it, and goes into the audit entry as the state afterwards.
   */
  update(id: number, changes: Partial<StepBody>, seen?: RabbitWith<never>): void {
    const before = this.#active.get(id);
    if (!before) return;
    const step = { ...before, ...changes };
    if (step.state !== "waiting") step.waiting = null;
    if (step.state !== "needs-answer") step.questions = [];
    const ends = isUnfinished(before) && !isUnfinished(step);
    if (ends) step.endedAt = isoTime(this.clock.now());
    if (!seen && dequal(step, before)) return;
    const body = bodyOf(step);
    const fields = entryFields(step);
    this.database.transaction(() => {
      this.database.run(`UPDATE steps SET body = ?${isActive(step) ? "" : ", active = 0"} WHERE id = ?`, [body, id]);
      if (seen) this.record.complete(id, { ...fields, after: snapshotOf(seen) });
      else if (!dequal(fields, entryFields(before))) this.record.complete(id, fields);
      this.#remember(step);
      this.emit("changing", step, before);
      if (ends || !isActive(step)) this.#recordEndIfOver(step.operation.id);
      this.database.afterCommit(() => this.emit("step", step, before));
    });
  }

  /**
   * Stores how a roll's work ended. Unlike `update`, this also changes a step that is no longer active, since a command
   * can outlive its step. Clearing the report says that the work is running after all, and makes the step active again.
   */
  setReport(before: Step, report: Step["report"]): void {
    if (this.#active.has(before.id)) return this.update(before.id, { report });
    const step = { ...before, report };
    const siblings = this.#byOperation.get(before.operation.id);
    this.database.transaction(() => {
      const values = [bodyOf(step), Number(isActive(step)), step.id];
      this.database.run("UPDATE steps SET body = ?, active = ? WHERE id = ?", values);
      if (siblings) this.#remember(step);
      else if (isActive(step)) for (const one of readSteps(this.database, step.operation.id)) this.#remember(one);
      this.database.afterCommit(() => this.emit("step", step, before));
    });
  }

  #add(operation: Operation, { found, ...given }: NewStep, arrival: number | undefined): Step {
    const draft: Step = {
      ...NEW_STEP,
      ...startFor(operation.request),
      storageUid: found?.storage.uid ?? "",
      ...given,
      id: 0,
      arrival: 0,
      operation,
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
      ...(operation.request.force && { forced: true }),
      before: found ? snapshotOf(found) : undefined,
    });
    const step = { ...draft, id, arrival: arrival ?? id };
    this.database.run("INSERT INTO steps VALUES (?, ?, ?, ?)", [id, operation.id, +isActive(step), bodyOf(step)]);
    this.#remember(step);
    this.database.afterCommit(() => this.emit("step", step, null));
    return step;
  }

  /** Fails a damaged step. Its stored JSON is left as it is, for whoever wants to look into it. */
  #giveUpOn({ id, operation }: Step): void {
    this.database.transaction(() => {
      this.database.run("UPDATE steps SET active = 0 WHERE id = ?", [id]);
      this.record.complete(id, { outcome: "failed", message: DAMAGED });
      this.#recordEndIfOver(operation.id);
    });
  }

  #recordEndIfOver(id: string): void {
    const steps = [...(this.#byOperation.get(id)?.values() ?? [])];
    if (steps.some(isUnfinished)) return;
    const sql = "UPDATE operations SET ended = ? WHERE id = ? AND ended IS NULL";
    this.database.run(sql, [isoTime(this.clock.now()), id]);
    if (!steps.some(isActive)) this.database.mirror(this.#byOperation, id, undefined);
  }

  #remember(step: Step): void {
    const others = this.activeOn(step.rabbit).filter(({ id }) => id !== step.id);
    const onRabbit = isActive(step) ? [...others, step].sort((a, b) => a.id - b.id) : others;
    const siblings = this.#byOperation.get(step.operation.id) ?? new Map<number, Step>();
    this.database.mirror(siblings, step.id, step);
    this.database.mirror(this.#byOperation, step.operation.id, siblings);
    this.database.mirror(this.#active, step.id, isActive(step) ? step : undefined);
    this.database.mirror(this.#byRabbit, step.rabbit, onRabbit.length > 0 ? onRabbit : undefined);
  }
}
