// Decides which steps may take their rabbit out now, and what the others wait for. A step needs three things, in this
// order: a slot under the site's limits, a place under its own operation's `atOnce`, and, to start a drain, the end of
// the drain buffer (the least time between the starts of two drains).
import { type Applicant, LimitCounts, type Limit, type Member } from "./limits";
import type { Waiting } from "@/lib/maintenance/actions/progress";

/** A step that wants to take its rabbit out. */
export type Claim = Applicant & {
  step: number;
  /** The id of its operation's first step. Operations with a lower one are served first. */
  arrival: number;
  override: boolean;
  /** The step's write has been sent and is unresolved, so its rabbit may be out already. */
  sent: boolean;
  /** The rabbit has no job. */
  idle: boolean;
  startsDrain: boolean;
  /** The step has begun, and so is counted in its operation's `taken` already. */
  placed: boolean;
};

/** How many of an operation's rabbits may be out at once, and how many are. */
export type AtOnce = {
  most: number;
  taken: number;
  /** What the other steps wait for, where that is more than their turn. For example, a roll's first wave. */
  awaits: string | null;
};

export type Constraints = {
  limits: Limit[];
  drainBuffer: number;
  /** How long it is until the drain buffer lets the next drain start. */
  nextDrainIn: number;
  /** By `arrival`, for the operations that have an `atOnce`. */
  places: ReadonlyMap<number, AtOnce>;
};

export const atOnceWait = ({ most, awaits }: AtOnce): Waiting => ({
  on: "slot",
  waitsFor: awaits ?? `its turn, as this takes out only ${most} at once`,
  expectedAt: null,
});

export const bufferWait = (expectedAt: number): Waiting => ({ on: "buffer", waitsFor: "the drain buffer", expectedAt });

/**
 * Overrides and writes that have been sent cannot be held back, so they are counted before any other step gets a slot.
 * People's steps come next, and rules' last.
 */
const rankOf = ({ override, sent, source }: Claim) => (override || sent ? 0 : source === "warren" ? 1 : 2);

/** Within an operation idle rabbits go first, as a busy one would sit on its slot until its jobs end. */
const inTurn = (a: Claim, b: Claim) =>
  rankOf(a) - rankOf(b) || a.arrival - b.arrival || Number(b.idle) - Number(a.idle) || a.step - b.step;

/**
 * What each step that cannot go now waits for, by step id. `fleet` is null where the Nodes cannot be read. The rabbits
 * that are out cannot be counted then, so only overrides may go.
 */
export function schedule(
  fleet: Member[] | null,
  claims: Claim[],
  constraints: Constraints,
  now: number,
): Map<number, Waiting> {
  const counts = fleet && new LimitCounts(constraints.limits, fleet);
  const waits = new Map<number, Waiting>();
  const places = new Map([...constraints.places].map(([arrival, atOnce]) => [arrival, { ...atOnce }]));
  let { nextDrainIn } = constraints;

  for (const claim of claims.toSorted(inTurn)) {
    if (!claim.override) {
      const waitsFor = counts ? counts.obstacleTo(claim) : "the Nodes to be readable, to count who is out";
      if (waitsFor !== null) waits.set(claim.step, { on: "slot", waitsFor, expectedAt: null });
    }
    const atOnce = claim.placed ? undefined : places.get(claim.arrival);
    if (atOnce && atOnce.taken >= atOnce.most && !waits.has(claim.step)) waits.set(claim.step, atOnceWait(atOnce));
    // A write that has been sent may land whatever is decided here, so it is counted even if its step must wait.
    if (waits.has(claim.step) && !claim.sent) continue;
    if (atOnce) atOnce.taken++;
    counts?.take(claim.rabbit);
    const usesBuffer = claim.startsDrain && (claim.sent || !claim.override);
    if (!usesBuffer) continue;
    if (nextDrainIn > 0 && !claim.override && !waits.has(claim.step))
      waits.set(claim.step, bufferWait(now + nextDrainIn));
    nextDrainIn += constraints.drainBuffer;
  }
  return waits;
}
