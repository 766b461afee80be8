// The computes that Warren has drained in Flux, or is to drain or undrain: one row for each rabbit.
import { EventEmitter } from "node:events";
import type { Clock } from "@/lib/common/clock";
import type { Database } from "./database";

export type ComputeDrain = {
  rabbit: string;
  /** "asked" until the reporter has found them all drained. "returning" from the first order to undrain them. */
  state: "asked" | "drained" | "returning";
  /** Null for computes that a person has asked to undrain, and that no operation of Warren's had drained. */
  operation: string | null;
  /** Who asked for the drain, and the reason that Flux is given. */
  actor: string;
  reason: string;
  /** A hostlist of the computes that the row is about. */
  computes: string;
  /** A hostlist of those of them that Warren itself has drained, or has been asked to undrain. */
  drained: string;
  /** The state that the rabbit must reach before the computes are undrained. "now" waits for none. */
  returnsWhen: "in service" | "undrained" | "now";
  /** Who asked for the undrain, where a person did. */
  returnedBy: string | null;
};

const COLUMNS =
  "rabbit, state, operation, actor, reason, computes, drained, returns_when AS returnsWhen, returned_by AS returnedBy";

export class ComputeDrainStore extends EventEmitter<{ changed: [rabbit: string] }> {
  readonly #byRabbit: Map<string, ComputeDrain>;
  readonly #askedAt = new Map<string, number>();
  readonly #startedAt: number;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    super();
    const rows = database.all<ComputeDrain>(`SELECT ${COLUMNS} FROM compute_drains`);
    this.#byRabbit = new Map(rows.map((row) => [row.rabbit, row]));
    this.#startedAt = clock.elapsed();
  }

  get(rabbit: string): ComputeDrain | undefined {
    return this.#byRabbit.get(rabbit);
  }

  all(): ComputeDrain[] {
    return [...this.#byRabbit.values()];
  }

  /** When the reporter was asked to drain the computes, on the monotonic clock. After a restart, the time of that. */
  askedAt(rabbit: string): number {
    return this.#askedAt.get(rabbit) ?? this.#startedAt;
  }

  put(drain: ComputeDrain): void {
    const { rabbit, state, operation, actor, reason, computes, drained, returnsWhen, returnedBy } = drain;
    const values = [rabbit, state, operation, actor, reason, computes, drained, returnsWhen, returnedBy];
    this.database.run("INSERT OR REPLACE INTO compute_drains VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values);
    this.database.mirror(this.#byRabbit, rabbit, drain);
    this.database.mirror(this.#askedAt, rabbit, state === "asked" ? this.clock.elapsed() : undefined);
    this.database.afterCommit(() => this.emit("changed", rabbit));
  }

  delete(rabbit: string): void {
    this.database.run("DELETE FROM compute_drains WHERE rabbit = ?", [rabbit]);
    this.database.mirror(this.#byRabbit, rabbit, undefined);
    this.database.afterCommit(() => this.emit("changed", rabbit));
  }
}
