// Who may take a rabbit out now, and why the others wait: slots under the limits first, then places in their own
// operation, then the drain buffer.
import { type Applicant, LimitCounts, type Limit, type Member } from "./limits";
import type { Waiting } from "@/lib/maintenance/actions/progress";

/** A step that wants to take its rabbit out. */
export type Claim = Applicant & {
  step: number;
  /** Operations are served in the order of this. */
  arrival: number;
  override: boolean;
  /** Its write is on its way, or may be. */
  sent: boolean;
  idle: boolean;
  startsDrain: boolean;
  /** It has a place in its operation already. */
  placed: boolean;
};

/** How many of an operation's rabbits may be out at once, and how many are. */
export type AtOnce = { most: number; taken: number; /** What `most` is lowered for. */ awaits: string | null };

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

/** What goes whatever happens has taken its slot before anyone else asks. People come before rules. */
const rankOf = ({ override, sent, source }: Claim) => (override || sent ? 0 : source === "warren" ? 1 : 2);

/** Within an operation idle rabbits go first, as a busy one would sit on its slot until its jobs end. */
const inTurn = (a: Claim, b: Claim) =>
  rankOf(a) - rankOf(b) || a.arrival - b.arrival || Number(b.idle) - Number(a.idle) || a.step - b.step;

/** The steps that must wait, by id. A null fleet means that who is out cannot be told, so nothing more may go. */
export function schedule(
  fleet: Member[] | null,
  claims: Claim[],
  constraints: Constraints,
  now: number,
): Map<number, Waiting> {
  const counts = fleet && new LimitCounts(constraints.limits, fleet);
  const waits = new Map<number, Waiting>();
  const places = new Map([...constraints.places].map(([arrival, own]) => [arrival, { ...own }]));
  let { nextDrainIn } = constraints;

  for (const claim of claims.toSorted(inTurn)) {
    if (!claim.override) {
      const waitsFor = counts ? counts.obstacleTo(claim) : "the Nodes to be readable, to count who is out";
      if (waitsFor !== null) waits.set(claim.step, { on: "slot", waitsFor, expectedAt: null });
    }
    const own = claim.placed ? undefined : places.get(claim.arrival);
    if (own && own.taken >= own.most && !waits.has(claim.step)) waits.set(claim.step, atOnceWait(own));
    if (waits.has(claim.step) && !claim.sent) continue;
    if (own) own.taken++;
    counts?.take(claim.rabbit);
    if (!claim.startsDrain || (claim.override && !claim.sent)) continue;
    if (nextDrainIn > 0 && !claim.override && !waits.has(claim.step))
      waits.set(claim.step, bufferWait(now + nextDrainIn));
    nextDrainIn += constraints.drainBuffer;
  }
  return waits;
}
