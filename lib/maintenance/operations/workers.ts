// Which workers and scripts are there to do the work of rolls, and what they last said of each command. This is kept in
// memory only: a worker calls every few seconds, and says all of it again each time.
import { EventEmitter } from "node:events";
import type * as z from "zod";
import { dequal } from "dequal";
import { LRUCache } from "lru-cache";
import { type Clock, isoTime } from "@/lib/common/clock";
import { unique } from "@/lib/common/collections";
import type { RunState } from "@/lib/model/problems/facts";
import type { Operation, Step } from "./operation";
import type { workerViewSchema } from "./view-schemas";

/**
 * On which rabbits a worker will begin work: on any, only on those that are out already, or on none, as it is only
 * waiting for its running commands to end.
 */
export const TAKES = ["any", "those out", "none"] as const;

/**
 * What a client said in its last call. A worker is there for every roll that names one of its `commands`. A script is
 * there for its one `operation`.
 */
export type Visit = { commands: string[]; operation?: string; takes: (typeof TAKES)[number] };
export type WorkerView = z.infer<typeof workerViewSchema>;

const GONE_AFTER = 5000;
const SILENT_AFTER = 60_000;
const MOST_LISTED = 100;

/** A map that drops a value once it has not been set for `lasts` milliseconds. */
class Recent<Value> {
  readonly #entries = new Map<string, { value: Value; cancel(): void }>();

  constructor(
    private readonly clock: Clock,
    private readonly lasts: number,
    private readonly onChange: () => void,
  ) {}

  get(key: string): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  values(): Value[] {
    return [...this.#entries.values()].map(({ value }) => value);
  }

  set(key: string, value: Value | undefined): void {
    const before = this.#entries.get(key);
    before?.cancel();
    if (value === undefined) this.#entries.delete(key);
    else this.#entries.set(key, { value, cancel: this.clock.after(this.lasts, () => this.set(key, undefined)) });
    if (!dequal(before?.value, value)) this.onChange();
  }
}

export class Workers extends EventEmitter<{ changed: [] }> {
  readonly #visits: Recent<Visit & { name?: string }>;
  /**
   * Both are keyed by claim, the id that a worker gives to one run of a command. `#running` has the runs that were
   * reported as running in the last few seconds, and `#heard` what was said of each run in the last minute.
   */
  readonly #running: Recent<{ group?: number }>;
  readonly #heard: Recent<"running" | "unknown" | "ended">;
  readonly #listed = new LRUCache<string, Omit<WorkerView, "present">>({ max: MOST_LISTED });
  #hasJustStarted = true;

  constructor(private readonly clock: Clock) {
    super();
    const emitChanged = () => void this.emit("changed");
    this.#visits = new Recent(clock, GONE_AFTER, emitChanged);
    this.#running = new Recent(clock, GONE_AFTER, emitChanged);
    this.#heard = new Recent(clock, SILENT_AFTER, emitChanged);
    clock.after(SILENT_AFTER, () => {
      this.#hasJustStarted = false;
      emitChanged();
    });
  }

  /**
   * Stores a client's call. No `visit` means that it is leaving. The key `client` includes who is calling, so that
   * nobody can report another as gone. `name` is given only for a worker.
   */
  see(client: string, visit: Visit | undefined, name?: string): void {
    if (name && visit?.commands.length)
      this.#listed.set(name, { name, commands: visit.commands, lastSeen: isoTime(this.clock.now()) });
    this.#visits.set(client, visit && { ...visit, name });
  }

  /** "left" is for a command that goes on although its worker has gone. */
  hearOf(claim: string, state: "running" | "unknown" | "left" | "ended", group?: number): void {
    this.#running.set(claim, state === "running" ? { group } : undefined);
    if (state !== "left") this.#heard.set(claim, state);
  }

  /** The id of the process group of a command that runs now. */
  groupOf(claim: string): number | undefined {
    return this.#running.get(claim)?.group;
  }

  /**
   * Whether the run's end was reported in the last minute. A call that still says "running" is then an older one that
   * was delayed.
   */
  hasJustEnded(claim: string): boolean {
    return this.#heard.get(claim) === "ended";
  }

  visitsTo({ id, request: { run } }: Operation): Visit[] {
    return this.#visits.values().filter(({ commands, operation }) => (run ? commands.includes(run) : operation === id));
  }

  offers(command: string): boolean {
    return this.#visits.values().some(({ commands }) => commands.includes(command));
  }

  /** The workers that have called since Warren started. */
  list(): WorkerView[] {
    const present = new Set(this.#visits.values().map(({ name }) => name));
    const all = [...this.#listed.values()].map((worker) => ({ ...worker, present: present.has(worker.name) }));
    return all.sort((a, b) => a.name.localeCompare(b.name));
  }

  commands(): string[] {
    return unique(this.list().flatMap(({ commands }) => commands)).sort();
  }

  /** Null unless a worker has begun the step's work, and its end has not been reported. */
  runStateOf({ workStarted, report }: Step): RunState | null {
    if (!workStarted?.run || !workStarted.claim || report) return null;
    if (this.#running.get(workStarted.claim)) return "running";
    const heard = this.#heard.get(workStarted.claim);
    if (heard === "unknown") return heard;
    // Just after Warren has started, a worker may not have had the time to call.
    return heard || this.#hasJustStarted ? "unheard" : "silent";
  }
}
