// Whose turn it is: slots under the limits first, then the drain buffer.
import type { Request } from "./actions";
import type { Ledger } from "./limits";

export type Claim = { rabbit: string; request: Pick<Request, "source" | "override">; startsDrain: boolean };
export type Hold = { on: "slot" | "buffer"; waitsFor: string; expectedAt: number | null };
export type DrainBuffer = { spacing: number; lastStart: number };

export const bufferHold = (expectedAt: number): Hold => ({ on: "buffer", waitsFor: "the drain buffer", expectedAt });

/**
 * `claims` are in order of arrival; the result holds those that must wait, by rabbit.
 * A null ledger means that who is out cannot be told, so nothing more may go.
 */
export function takeTurns(claims: Claim[], ledger: Ledger | null, buffer: DrainBuffer, now: number): Map<string, Hold> {
  // Overrides go whatever happens, so their slots are gone before anyone else asks.
  const rank = ({ request }: Claim) => (request.override ? 0 : request.source === "warren" ? 1 : 2);
  const holds = new Map<string, Hold>();
  let nextStart = Math.max(now, buffer.lastStart + buffer.spacing);

  for (const { rabbit, request, startsDrain } of claims.toSorted((a, b) => rank(a) - rank(b))) {
    if (request.override) {
      ledger?.take(rabbit);
      continue;
    }
    const waitsFor = ledger ? ledger.admit(rabbit, request.source) : "the Nodes to be readable, to count who is out";
    if (waitsFor !== null) {
      holds.set(rabbit, { on: "slot", waitsFor, expectedAt: null });
    } else if (startsDrain) {
      if (nextStart > now) holds.set(rabbit, bufferHold(nextStart));
      nextStart += buffer.spacing;
    }
  }
  return holds;
}
