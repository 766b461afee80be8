// Who may take a rabbit out now, and why the others wait: slots under the limits first, then the drain buffer.
import { type Applicant, Ledger, type Limit, type Member } from "./limits";
import type { Waiting } from "./progress";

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
};

export type Pace = {
  limits: Limit[];
  drainBuffer: number;
  /** How long it is until the drain buffer lets the next drain start. */
  nextDrainIn: number;
};

export const bufferWait = (expectedAt: number): Waiting => ({ on: "buffer", waitsFor: "the drain buffer", expectedAt });

/** What goes whatever happens has taken its slot before anyone else asks. People come before rules. */
const rankOf = ({ override, sent, source }: Claim) => (override || sent ? 0 : source === "warren" ? 1 : 2);

/** Within an operation idle rabbits go first, as a busy one would sit on its slot until its jobs end. */
const inTurn = (a: Claim, b: Claim) =>
  rankOf(a) - rankOf(b) || a.arrival - b.arrival || Number(b.idle) - Number(a.idle) || a.step - b.step;

/** The steps that must wait, by id. A null fleet means that who is out cannot be told, so nothing more may go. */
export function schedule(fleet: Member[] | null, claims: Claim[], pace: Pace, now: number): Map<number, Waiting> {
  const ledger = fleet && new Ledger(pace.limits, fleet);
  const waits = new Map<number, Waiting>();
  let { nextDrainIn } = pace;

  for (const claim of claims.toSorted(inTurn)) {
    if (!claim.override) {
      const waitsFor = ledger ? ledger.obstacleTo(claim) : "the Nodes to be readable, to count who is out";
      if (waitsFor !== null) waits.set(claim.step, { on: "slot", waitsFor, expectedAt: null });
    }
    if (waits.has(claim.step) && !claim.sent) continue;
    ledger?.take(claim.rabbit);
    if (!claim.startsDrain || (claim.override && !claim.sent)) continue;
    if (nextDrainIn > 0 && !claim.override && !waits.has(claim.step))
      waits.set(claim.step, bufferWait(now + nextDrainIn));
    nextDrainIn += pace.drainBuffer;
  }
  return waits;
}
