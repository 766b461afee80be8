// Applies the limits and the drain buffer to the steps in the queue.
import { type Request, takesOut } from "@/lib/maintenance/actions";
import { Ledger, toMember } from "@/lib/maintenance/limits";
import { remainingStages, type Situation, startsDrain } from "@/lib/maintenance/stages";
import { type Claim, type DrainBuffer, type Hold, takeTurns } from "@/lib/maintenance/turns";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import type { Step } from "./operation";
import type { Services } from "./services";

export const hasLimits = ({ settings }: Services) => settings.limits.length > 0;
export const takesTurns = (services: Services, { action }: Pick<Request, "action">) =>
  takesOut(action) && (hasLimits(services) || (action === "drain" && services.settings.drainBuffer > 0));

export const drainBuffer = ({ settings, lastStart }: Services): DrainBuffer => ({
  spacing: settings.drainBuffer,
  lastStart: lastStart.get("drain") ?? 0,
});

export function ledgerOf({ settings: { limits }, observer }: Services, fleet: Rabbit[]): Ledger | null {
  if (limits.length === 0) return new Ledger([], []);
  if (fleet.some(({ nodeKnown }) => !nodeKnown)) return null;
  return new Ledger(
    limits,
    fleet.map((rabbit) => toMember(rabbit, observer.lastNode(rabbit.name))),
  );
}

export const claimOf = (situation: Situation): Claim => ({
  rabbit: situation.rabbit.name,
  request: situation.request,
  startsDrain: startsDrain(situation.rabbit, remainingStages(situation)),
});

/** A step that cannot go on anyway keeps no place in line. */
export function isInLine(services: Services, { state, operation: { request } }: Step): boolean {
  const paused = request.source === "rule" && services.paused.get("rules") !== undefined;
  return (state === "running" || state === "waiting") && !paused && takesTurns(services, request);
}

/** `fleet` is asked for only when there is something to count. */
export function holdsFor(services: Services, claims: Claim[], fleet: () => Rabbit[]): Map<string, Hold> {
  if (claims.length === 0) return new Map();
  const ledger = ledgerOf(services, hasLimits(services) ? fleet() : []);
  return takeTurns(claims, ledger, drainBuffer(services), Date.now());
}
