// Every open problem, with what is remembered of it across restarts: when it was first seen, and who knows of it.
import { EventEmitter } from "node:events";
import { dequal } from "dequal";
import { isoTime } from "@/lib/common/clock";
import { WorkQueue } from "@/lib/common/work-queue";
import type { Services } from "@/lib/engine/services";
import { type Ack, idOf, inOrder, linesOf, type Problem } from "@/lib/model/problems/problem";
import type { Row } from "@/lib/model/rabbits/views";
import { StoredMap } from "@/lib/store/stored-map";
import { isShownDown } from "@/lib/model/rabbits/states";
import { problemsElsewhere, problemsOfVersions } from "./elsewhere";
import type { Found } from "./found";
import { DOWNS_COUNT_FOR, impliedAck, problemsOn } from "./on-rabbit";

type Gravity = Pick<Found, "urgent" | "parts">;
/** `wasThere` marks one that was there when Warren first looked at the cluster, and may be of any age. */
type Remembered = Gravity & Pick<Problem, "since" | "raisedAt" | "code" | "ack"> & { wasThere?: true };
/** Of one scope: a rabbit by its name, or one of the `Scope`s. */
type Memory = { problems: Record<string, Remembered>; downs: number[] };
const SCOPES = ["(elsewhere)", "(versions)", "(set-up)", "(webhook)"] as const;
type Scope = (typeof SCOPES)[number];

/** A start does not find these at once, as they take a read of their own, a report from Flux, or time. */
const FOUND_LATER = new Set(["job-stuck", "holds-up-job", "leftover-storage", "computes-drained", "nnf-not-running"]);
const FOUND_WITHIN = 2 * 60_000;
const LOOK_AT_MOST_EVERY = 250;
const LOOK_AT_LEAST_EVERY = 30_000;
const VERSIONS_AT_MOST_EVERY = 5000;

const isWorse = (now: Gravity, before: Gravity) =>
  (now.urgent && !before.urgent) || now.parts.some((part) => !before.parts.includes(part));

export class ProblemList extends EventEmitter<{ changed: []; outdated: [rabbit: string] }> {
  readonly #stored: StoredMap<Memory>;
  /** Ahead of the store, so that neither a slow disk nor a full one keeps a problem from the screen. */
  readonly #memories: Map<string, Memory>;
  readonly #unsaved = new Set<string>();
  readonly #open = new Map<string, Problem[]>();
  readonly #lastFound = new Map<Scope, Found[]>();
  readonly #seenSinceStart = new Set<string>();
  /** The scopes that have been looked at since the first full read. */
  readonly #seenWhole = new Set<string>();
  readonly #queue: WorkQueue;
  readonly #isFirstStart: boolean;
  #readyAt: number | undefined;
  #lines: Problem[] | null = null;

  constructor(private readonly services: Services) {
    super();
    const { database, cache, jobs, operations, clock, chance, log } = services;
    this.#stored = new StoredMap(database, "problems");
    this.#memories = new Map(this.#stored.entries());
    this.#isFirstStart = !this.#memories.has("(elsewhere)");
    const onError = (error: unknown) => log.warn({ err: error }, "the problems cannot be stored at the moment");
    const work = (key: string) => (key === "versions" ? this.#lookAtVersions() : this.#lookAndSave());
    this.#queue = new WorkQueue(work, { clock, chance, onError, restFor: LOOK_AT_MOST_EVERY });
    const look = () => this.#queue.wake("look");
    jobs.on("changed", look);
    operations.on("step", look).on("operation", look);
    database.on("fault", look);
    cache.on("status", () => {
      if (cache.ready && this.#readyAt === undefined) {
        this.#readyAt = clock.elapsed();
        this.#queue.wake("versions");
      }
      look();
    });
    cache.on("changed", (kind) => kind === "pods" && this.#queue.wake("versions", VERSIONS_AT_MOST_EVERY));
  }

  stop(): void {
    void this.#queue.stop();
    try {
      this.#save();
    } catch (error) {
      this.services.log.warn({ err: error }, "the problems cannot be stored");
    }
  }

  /** Urgent ones first, and then the newest. */
  all(): Problem[] {
    return inOrder([...this.#open.values()].flat());
  }

  lines(): Problem[] {
    return (this.#lines ??= linesOf([...this.#open.values()].flat()));
  }

  ofRabbit(rabbit: string): Problem[] {
    return this.#open.get(rabbit) ?? [];
  }

  rabbitsRemembered(): string[] {
    return [...this.#memories.keys()].filter((scope) => !scope.startsWith("("));
  }

  /** False once it has been seen to clear. One that is only out of sight, as on a rabbit that is off, has not. */
  remembers({ id, rabbit }: Pick<Problem, "id" | "rabbit">): boolean {
    return this.#scopeOf(id, rabbit) !== undefined;
  }

  seeRabbit(row: Row): Problem[] {
    const { operations, clock } = this.services;
    const { name } = row;
    const before = this.#memories.get(name);
    const downs = before?.downs.filter((time) => clock.now() - time < DOWNS_COUNT_FOR) ?? [];
    const isNewDown = row.attention.some(({ code }) => code === "offline") && !before?.problems[idOf(name, "offline")];
    if (isNewDown) downs.push(clock.now());
    // A rabbit that is down reports nothing, so what it no longer shows has not cleared.
    const isBlind = isShownDown(row);
    return this.#see(name, problemsOn(row, operations.unfinishedOn(name), downs), { row, downs, isBlind });
  }

  /** For a rabbit that has left the fleet. */
  forget(rabbit: string): void {
    this.#see(rabbit, [], {});
  }

  /** For what only a check or a failed post shows. */
  report(scope: Scope, found: Found[]): void {
    this.#lastFound.set(scope, found);
    this.#see(scope, found, {});
  }

  /** Brings what is about no rabbit up to date. */
  refresh(): void {
    this.#lastFound.set("(elsewhere)", problemsElsewhere(this.services));
    for (const [scope, found] of this.#lastFound) this.#see(scope, found, {});
  }

  /** When time alone next changes a rabbit's problems. */
  expiresAt(rabbit: string): number {
    const { problems = {}, downs = [] } = this.#memories.get(rabbit) ?? {};
    const ends = Object.values(problems).flatMap(({ ack }) => (ack?.until ? Date.parse(ack.until) : []));
    const now = this.services.clock.now();
    const waits = Object.keys(problems).some((id) => !this.#seenSinceStart.has(id)) ? [now + FOUND_WITHIN] : [];
    return Math.min(
      ...[...ends, ...waits, ...downs.map((time) => time + DOWNS_COUNT_FOR)].filter((time) => time > now),
    );
  }

  /** Call it in a transaction. It is stored at once, and changes nothing if that fails. */
  setAck({ id, rabbit }: Problem, ack: Ack | null): void {
    const { database } = this.services;
    const scope = this.#scopeOf(id, rabbit);
    const memory = scope === undefined ? undefined : this.#memories.get(scope);
    const before = memory?.problems[id];
    if (scope === undefined || !memory || !before) return;
    const next = { ...memory, problems: { ...memory.problems, [id]: { ...before, ack } } };
    this.#stored.set(scope, next);
    database.mirror(this.#memories, scope, next);
    database.afterCommit(() => (rabbit ? this.emit("outdated", rabbit) : this.#queue.wakeNow("look")));
  }

  #scopeOf(id: string, rabbit: string | null): string | undefined {
    const scopes = rabbit ? [rabbit] : SCOPES;
    return scopes.find((scope) => this.#memories.get(scope)?.problems[id]);
  }

  #remember(found: Found, before: Remembered | undefined, isFirstLook: boolean): Remembered {
    const { clock } = this.services;
    const { code, urgent, parts } = found;
    const now = isoTime(clock.now());
    if (!before)
      return { code, urgent, parts, since: now, raisedAt: now, ack: null, ...(isFirstLook && { wasThere: true }) };
    const hasExpired = before.ack?.until && Date.parse(before.ack.until) <= clock.now();
    if (isWorse(found, before) || hasExpired)
      return { code, urgent, parts, since: before.since, raisedAt: now, ack: null };
    // What was acknowledged stays known if a part of it goes and comes back.
    return before.ack ? before : { ...before, urgent, parts };
  }

  #hasCleared(id: string, { code }: Remembered): boolean {
    const { cache, clock } = this.services;
    if (!cache.live || cache.status().unreadable.some(({ why }) => why === "failing")) return false;
    const isEarly = clock.elapsed() < (this.#readyAt ?? Infinity) + FOUND_WITHIN;
    return this.#seenSinceStart.has(id) || !(isEarly && FOUND_LATER.has(code));
  }

  #see(
    scope: string,
    found: Found[],
    { row, downs = [], isBlind }: { row?: Row; downs?: number[]; isBlind?: boolean },
  ) {
    const before = this.#memories.get(scope) ?? { problems: {}, downs: [] };
    const isFirstLook = this.#isFirstStart && !this.#seenWhole.has(scope);
    if (this.services.cache.ready) this.#seenWhole.add(scope);
    const problems: Memory["problems"] = {};
    const open = found.map((one): Problem => {
      const { parts: _parts, ...shown } = one;
      const { since, raisedAt, ack, wasThere } = (problems[one.id] = this.#remember(
        one,
        before.problems[one.id],
        isFirstLook,
      ));
      this.#seenSinceStart.add(one.id);
      return {
        ...shown,
        since,
        raisedAt,
        ack: ack ?? (row ? impliedAck(row, one.code, wasThere ? null : raisedAt) : null),
      };
    });
    for (const [id, old] of Object.entries(before.problems)) {
      if (problems[id]) continue;
      if (isBlind || !this.#hasCleared(id, old)) problems[id] = old;
      else this.#seenSinceStart.delete(id);
    }
    const isNews = !dequal(before, { problems, downs });
    if (isNews) {
      this.#memories.set(scope, { problems, downs });
      this.#unsaved.add(scope);
      this.#queue.wake("look", LOOK_AT_MOST_EVERY);
    }
    const differs = !dequal(open, this.#open.get(scope) ?? []);
    this.#open.set(scope, open);
    if (differs) this.#lines = null;
    if (isNews || differs) this.emit("changed");
    return open;
  }

  #lookAtVersions(): number {
    if (this.services.cache.ready) this.report("(versions)", problemsOfVersions(this.services));
    return Infinity;
  }

  #lookAndSave(): number {
    const { cache, clock } = this.services;
    this.refresh();
    if (cache.ready && !this.#memories.has("(elsewhere)")) {
      this.#memories.set("(elsewhere)", { problems: {}, downs: [] });
      this.#unsaved.add("(elsewhere)");
    }
    this.#save();
    const ends = [...this.#lastFound.keys()].map((scope) => this.expiresAt(scope) - clock.now());
    return Math.min(LOOK_AT_LEAST_EVERY, ...ends);
  }

  #save(): void {
    if (this.#unsaved.size === 0) return;
    this.services.database.transaction(() => {
      for (const scope of this.#unsaved) {
        const memory = this.#memories.get(scope);
        if (memory) this.#stored.set(scope, memory);
      }
    }, "lazy");
    this.#unsaved.clear();
  }
}
