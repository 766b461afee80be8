// When a batch of rabbits is put back, one of them may be out for a reason of its own, such as a repair ticket. This
// finds such rabbits and gives each a warning, so that none goes back with the rest unnoticed.
import { groupBy, unique } from "@/lib/common/collections";
import type { HoldView } from "@/lib/model/outages/holds";
import type { CauseView } from "@/lib/model/outages/cause-view";
import type { Credit } from "@/lib/model/outages/outage";
import { type Finding, warning } from "@/lib/maintenance/actions/guards/findings";
import type { Situation, Stage } from "@/lib/maintenance/actions/situation";
import { holdsEndedBy } from "@/lib/maintenance/actions/stages";

type Planned = { situation: Situation<never>; stages: Stage[] };
/** A disable or a drain that the batch would undo, with its rabbit's name. */
type NamedHold = HoldView & { name: string };

/**
 * The reason for which the batch as a whole seems to be out: the one that most rabbits have, counting only what the
 * requester took out if there is any. Undefined if there is a tie, and null if most have no reason.
 */
function reasonOfBatch(holds: NamedHold[], actor: string): string | null | undefined {
  const own = holds.filter(({ by }) => by === actor);
  const [first, second] = [...groupBy(own.length > 0 ? own : holds, ({ reason }) => reason)]
    .map(([reason, same]) => ({ reason, rabbits: unique(same.map(({ name }) => name)).length }))
    .sort((a, b) => b.rabbits - a.rabbits);
  return first?.rabbits === second?.rabbits ? undefined : first?.reason;
}

function whoIs({ by, via }: Credit): string {
  if (via === "Flux") return by ? `Flux, as ${by},` : via;
  return by ?? (via ? `someone using ${via}` : "someone");
}

/** Says who took the rabbit out and why, naming the same people as the rabbit's row does. */
function sentence({ reason, reworded, olderReason, ...credit }: CauseView, isAlone: boolean): string {
  const tookItOut = `${whoIs(credit).replace(/^someone/, "Someone")} took it out`;
  if (!reason) {
    const leftOver = olderReason ? ` ("${olderReason}" may be left from an earlier outage)` : "";
    return `${tookItOut} and gave no reason${leftOver}.`;
  }
  const which = `${isAlone ? "this" : "another"} reason: "${reason}"`;
  return reworded ? `${tookItOut}, and ${whoIs(reworded)} gave ${which}.` : `${tookItOut} for ${which}.`;
}

/** The warnings, by rabbit name. `actor` is the requester. */
export function otherReasons(batch: Planned[], actor: string): Map<string, Finding> {
  const holds: NamedHold[] = batch.flatMap(({ situation, stages }) =>
    holdsEndedBy(situation, stages).map((hold) => ({ ...hold, name: situation.rabbit.name })),
  );
  const isAlone = batch.length === 1;
  // A disable by Flux, or one with only a left-over reason, says nothing of why the batch was taken out.
  const standsApart = ({ byFlux, olderReason }: NamedHold) => byFlux || (olderReason !== undefined && !isAlone);
  const usual = reasonOfBatch(
    holds.filter((hold) => !standsApart(hold)),
    actor,
  );
  // A rabbit that was disabled for a ticket, and then drained with the rest for a power-down, still has its ticket.
  const disablesUnderDrains = new Set(
    [...groupBy(holds, ({ name }) => name).values()].flatMap(([disable, drain]) => {
      if (!disable?.reason || !drain) return [];
      return disable.reason !== drain.reason && disable.reason !== usual ? [disable] : [];
    }),
  );
  function isOther(hold: NamedHold): boolean {
    if (standsApart(hold)) return true;
    const isRequesters = hold.by === actor;
    // Someone who names a single rabbit, which they took out themselves, knows why it is out.
    if (isRequesters && isAlone) return false;
    if (disablesUnderDrains.has(hold)) return true;
    if (hold.reason === usual) return false;
    // Where the requester's own reasons are tied, none of them is the odd one out.
    return !isRequesters || usual !== undefined;
  }
  return new Map(
    [...groupBy(holds.filter(isOther), ({ name }) => name)].map(([name, others]) => [
      name,
      warning(
        "other-reason",
        unique(others.map((other) => sentence(other, isAlone))).join(" "),
        unique(others.map(({ reason }) => reason ?? "")),
      ),
    ]),
  );
}
