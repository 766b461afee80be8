// A mutable copy of a rabbit's causes, with the audit entries to write, which `advance` edits as it applies one
// sighting.
import { ONE_ACT } from "./reason-annotations";
import { type Act, type Cause, type Credit, type Flag, flagOf, isInForce, type Origin, type Reason } from "./outage";
import type { OutsideChange } from "./sighting";

const KIND_OF = { drain: "drained", disable: "disabled", cordon: "cordoned", offline: "offline" } as const;

/** The only place that decides whether a disable or a reason is Flux's. Whatever acts on that reads a cause's kind. */
const isFlux = (flag: Flag, { via }: Credit) => flag === "disable" && via === "Flux";

/** For a change that nobody is known to have made. */
export const NOBODY: Act = { by: null, via: null, entry: null };

export class Draft {
  readonly causes: Cause[];
  readonly entries: OutsideChange[] = [];
  /** Fields to add to audit entries that are stored already. */
  readonly completions: [id: number, more: Partial<OutsideChange>][] = [];

  /** `nextEntry` gives the id that the record will give the first new entry. */
  constructor(
    causes: readonly Cause[],
    readonly now: number,
    private readonly nextEntry: () => number,
  ) {
    this.causes = causes.map((cause) => structuredClone(cause));
  }

  /**
   * The flag's causes that are not undone, oldest first. There are two where Flux disabled an already disabled rabbit.
   */
  inForce(flag: Flag): Cause[] {
    return this.causes.filter((cause) => flagOf(cause) === flag && isInForce(cause));
  }

  /** The outage's causes that have not ended, including those that are undone and wait for the status to follow. */
  open(): Cause[] {
    return this.causes.filter(({ kind, endedAt }) => kind !== "cordoned" && endedAt === null);
  }

  /** Adds an audit entry, and returns the id that it will have. */
  record(entry: OutsideChange): number {
    return this.nextEntry() + this.entries.push(entry) - 1;
  }

  /** Adds fields to an audit entry, whether it is stored already or new in this draft. */
  complete(id: number, more: Partial<OutsideChange>): void {
    const drafted = this.entries[id - this.nextEntry()];
    if (drafted) Object.assign(drafted, more);
    else this.completions.push([id, more]);
  }

  add(fields: Pick<Cause, "kind" | "origin" | "beganAt"> & Partial<Cause>): Cause {
    const cause = { ...NOBODY, seenAt: this.now, reasons: [], ...fields, id: null, undone: null, endedAt: null };
    this.causes.push(cause);
    return cause;
  }

  begin(flag: Flag, act: Act & Pick<Cause, "beganAt" | "seenAt">, origin: Origin): Cause {
    return this.add(
      isFlux(flag, act) ? { ...act, kind: "flux", origin: "flux" } : { ...act, kind: KIND_OF[flag], origin },
    );
  }

  /**
   * Whether a reason belongs to the act that began the cause, so that one audit entry covers both. It must be the
   * cause's first reason, be close to it in time, and be Flux's only if the cause is.
   */
  isOneAct(flag: Flag, cause: Cause, reason: Credit & { at: number | null }): boolean {
    const isFirst = cause.reasons.every(({ maybeOlder }) => maybeOlder);
    const isNear = Math.abs((reason.at ?? NaN) - (cause.beganAt ?? NaN)) < ONE_ACT;
    return isFirst && isNear && isFlux(flag, cause) === isFlux(flag, reason);
  }

  /**
   * Adds a reason, and drops any that was left from an earlier outage. When Flux disables a rabbit that is disabled
   * already, it only overwrites the reason. A cause's origin never changes, so that begins a second cause, Flux's own.
   */
  giveReason(flag: Flag, cause: Cause, reason: Reason, seenAt = this.now): void {
    cause.reasons = [...cause.reasons.filter(({ maybeOlder }) => !maybeOlder), reason];
    if (!isFlux(flag, reason) || this.inForce(flag).some(({ kind }) => kind === "flux")) return;
    const { by, via, entry, at } = reason;
    this.begin(flag, { by, via, entry, beganAt: at, seenAt }, "flux").reasons.push({ ...reason, later: false });
  }

  /**
   * Records that the flag was cleared. With `at`, or for a cordon, its causes end too. Otherwise they stay open until
   * the Storage's status has followed, because Flux does not use the rabbit before then.
   */
  undo(flag: Flag, act: Act, at?: number): void {
    for (const cause of this.inForce(flag)) {
      cause.undone = act;
      if (at !== undefined || flag === "cordon") this.end(cause, at);
    }
  }

  end(cause: Cause, at = this.now): void {
    cause.endedAt = Math.max(cause.seenAt, at);
  }

  endUndone(): void {
    for (const cause of this.open()) if (cause.undone) this.end(cause);
  }
}
