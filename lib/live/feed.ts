// Every rabbit's row, kept as JSON. A change recomputes only the rows that it touches, once for all browsers.
import { EventEmitter } from "node:events";
import { describeStep } from "@/lib/operations/operation";
import type { Services } from "@/lib/operations/services";
import { compareNames } from "@/lib/rabbits/hostlist";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import { rowExpiresAt, toRow } from "@/lib/rabbits/views";
import type { FleetRow, Message, RowStep } from "./messages";
import { overviewOf } from "./overview";

/** A lone change goes out at once. The more a delta held, the longer the next one gathers, as a burst touches rows again. */
const GATHER_FOR_EACH_ROW = 15;
const GATHER_AT_MOST = 150;
const TICK_EVERY = 250;

type Kept = { row: FleetRow; json: string; expiresAt: number };

export function stepOn({ operations }: Services, rabbit: string): RowStep | null {
  const step = operations.unfinishedOn(rabbit);
  if (!step) return null;
  const { id, request } = step.operation;
  return {
    operation: id,
    action: request.action,
    actor: request.actor,
    state: step.state,
    message: describeStep(step),
  };
}

export class Feed extends EventEmitter<{
  message: [json: string];
  row: [row: FleetRow, before: FleetRow | undefined];
}> {
  readonly #kept = new Map<string, Kept>();
  readonly #touched = new Set<string>();
  #order: string[] | null = null;
  #gathering: NodeJS.Timeout | undefined;
  #gatherUntil = 0;
  readonly #ticker = setInterval(() => this.#tick(), TICK_EVERY).unref();
  #activity = false;
  #overviewDue = false;
  #lastOverview = "";
  #lastFault: string | null = null;

  constructor(private readonly services: Services) {
    super();
    this.setMaxListeners(0);
    const { cache, operations, record } = services;
    cache.on("touched", (names) => this.#touch(names));
    cache.on("status", () => {
      this.#flush();
      this.#sendOverview();
    });
    operations.on("step", ({ rabbit }) => this.#touch([rabbit]));
    record.on("entry", () => (this.#activity = true));
  }

  stop(): void {
    clearInterval(this.#ticker);
    clearTimeout(this.#gathering);
  }

  rows(): FleetRow[] {
    return this.#inOrder().map(({ row }) => row);
  }

  /** A JSON array, by name. */
  rowsJson(): string {
    return `[${this.#inOrder()
      .map(({ json }) => json)
      .join(",")}]`;
  }

  snapshotJson(): string {
    return `{"type":"snapshot","rows":${this.rowsJson()},"overview":${JSON.stringify(overviewOf(this.services))}}`;
  }

  #inOrder(): Kept[] {
    this.#flush();
    this.#order ??= [...this.#kept.keys()].sort(compareNames);
    return this.#order.flatMap((name) => this.#kept.get(name) ?? []);
  }

  #touch(names: string[]): void {
    for (const name of names) this.#touched.add(name);
    this.#gathering ??= setTimeout(() => this.#flush(), Math.max(0, this.#gatherUntil - performance.now()));
  }

  #flush(): void {
    const { cache } = this.services;
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    if (this.#touched.size === 0 || !cache.status().ready) return;
    this.#gatherUntil = performance.now() + Math.min(GATHER_AT_MOST, GATHER_FOR_EACH_ROW * this.#touched.size);

    const [changed, removed, touched]: [string[], string[], string[]] = [[], [], []];
    for (const name of this.#touched) {
      const rabbit = cache.rabbit(name);
      if (rabbit) touched.push(name);
      const json = rabbit && !rabbit.retired ? this.#recompute(rabbit) : null;
      if (json) changed.push(json);
      if ((!rabbit || rabbit.retired) && this.#kept.delete(name)) removed.push(name);
    }
    this.#touched.clear();
    if (touched.length + removed.length === 0) return;
    if (removed.length > 0) this.#order = null;
    this.#overviewDue = true;
    const names = `"removed":${JSON.stringify(removed)},"touched":${JSON.stringify(touched)}`;
    this.emit("message", `{"type":"delta","rows":[${changed.join(",")}],${names}}`);
  }

  /** The row's JSON, if it has changed. */
  #recompute(rabbit: Rabbit): string | null {
    const { settings } = this.services;
    const now = Date.now();
    const row = { ...toRow(rabbit, settings, now), step: stepOn(this.services, rabbit.name) };
    const json = JSON.stringify(row);
    const before = this.#kept.get(rabbit.name);
    this.#kept.set(rabbit.name, { row, json, expiresAt: rowExpiresAt(rabbit, settings, now) });
    if (!before) this.#order = null;
    if (json === before?.json) return null;
    this.emit("row", row, before?.row);
    return json;
  }

  /** What costs time in proportion to the fleet is done here, off the way from a change to the screen. */
  #tick(): void {
    const now = Date.now();
    for (const [name, { expiresAt }] of this.#kept) if (expiresAt <= now) this.#touch([name]);
    const { fault } = this.services.database;
    if (this.#overviewDue || this.#activity || fault !== this.#lastFault) this.#sendOverview();
    if (this.#activity) this.#send({ type: "activity" });
    this.#activity = false;
    this.#lastFault = fault;
  }

  #sendOverview(): void {
    this.#overviewDue = false;
    const json = JSON.stringify({ type: "overview", overview: overviewOf(this.services) } satisfies Message);
    if (json !== this.#lastOverview) this.emit("message", json);
    this.#lastOverview = json;
  }

  #send(message: Message): void {
    this.emit("message", JSON.stringify(message));
  }
}
