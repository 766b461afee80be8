// A rabbit's causes and their audit entries while one sighting is being worked into them.
import { ONE_ACT } from "./reason-annotations";
import { type Act, type Cause, type Credit, type Flag, flagOf, isInForce, type Origin, type Reason } from "./outage";
import type { OutsideChange } from "./sighting";

const KIND_OF = { drain: "drained", disable: "disabled", cordon: "cordoned", offline: "offline" } as const;

/** The only place that decides whether a disable or a reason is Flux's. Whatever acts on that reads a cause's kind. */
const isFlux = (flag: Flag, { via }: Credit) => flag === "disable" && via === "Flux";

export const NOBODY: Act = { by: null, via: null, entry: null };

export class Draft {
  readonly causes: Cause[];
  readonly entries: OutsideChange[] = [];
  /** More for entries that are on record already. */
  readonly completions: [id: number, more: Partial<OutsideChange>][] = [];

  /** `nextEntry` gives the id that the record will give the first new entry. */
  constructor(
    causes: readonly Cause[],
    readonly now: number,
    private readonly nextEntry: () => number,
  ) {
    this.causes = causes.map((cause) => structuredClone(cause));
  }

  /** Oldest first. A disable has two where Flux has disabled a rabbit that someone had disabled already. */
  inForce(flag: Flag): Cause[] {
    return this.causes.filter((cause) => flagOf(cause) === flag && isInForce(cause));
  }

  /** Those that keep it out of service, or did until a moment ago. */
  open(): Cause[] {
    return this.causes.filter(({ kind, endedAt }) => kind !== "cordoned" && endedAt === null);
  }

  /** Returns the entry's id. */
  record(entry: OutsideChange): number {
    return this.nextEntry() + this.entries.push(entry) - 1;
  }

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

  /** Whether a reason is part of the act that began the cause, which then has one entry for both. */
  isOneAct(flag: Flag, cause: Cause, reason: Credit & { at: number | null }): boolean {
    const isFirst = cause.reasons.every(({ maybeOlder }) => maybeOlder);
    const isNear = Math.abs((reason.at ?? NaN) - (cause.beganAt ?? NaN)) < ONE_ACT;
    return isFirst && isNear && isFlux(flag, cause) === isFlux(flag, reason);
  }

  /** A cause's origin stays what it was. So Flux, which writes its reason over anyone's, begins a cause of its own. */
  giveReason(flag: Flag, cause: Cause, reason: Reason, seenAt = this.now): void {
    cause.reasons = [...cause.reasons.filter(({ maybeOlder }) => !maybeOlder), reason];
    if (!isFlux(flag, reason) || this.inForce(flag).some(({ kind }) => kind === "flux")) return;
    const { by, via, entry, at } = reason;
    this.begin(flag, { by, via, entry, beganAt: at, seenAt }, "flux").reasons.push({ ...reason, later: false });
  }

  /** With no time given, an outage's cause stays open until the rabbit's status has followed. */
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
