// Putting a batch back must not sweep up a rabbit that is out for a reason of its own.
import { groupBy, present, unique } from "@/lib/common/collections";
import type { HoldView } from "@/lib/model/outages/holds";
import type { CauseView } from "@/lib/model/outages/cause-view";
import type { Credit } from "@/lib/model/outages/outage";
import { type Finding, warning } from "@/lib/maintenance/actions/guards/findings";
import type { Situation, Stage } from "@/lib/maintenance/actions/situation";
import { holdsEndedBy } from "@/lib/maintenance/actions/stages";

type Planned = { situation: Situation<never>; stages: Stage[] };
type Outage = HoldView & { name: string };

/** The commonest, among the requester's own if there are any. Undefined where two are as common. */
function reasonOfBatch(outages: Outage[], actor: string): string | null | undefined {
  const own = outages.filter(({ by }) => by === actor);
  const [first, second] = [...groupBy(own.length > 0 ? own : outages, ({ reason }) => reason)]
    .map(([reason, same]) => ({ reason, rabbits: unique(same.map(({ name }) => name)).length }))
    .sort((a, b) => b.rabbits - a.rabbits);
  return first?.rabbits === second?.rabbits ? undefined : first?.reason;
}

function whoIs({ by, via }: Credit): string {
  if (via === "Flux") return by ? `Flux, as ${by},` : via;
  return by ?? (via ? `someone using ${via}` : "someone");
}

/** It names the same people as the rabbit's row does. */
function sentence({ reason, reworded, olderReason, ...credit }: CauseView, isAlone: boolean): string {
  const which = `${isAlone ? "this" : "another"} reason: "${reason}"`;
  const why = !reason
    ? ` and gave no reason${olderReason ? ` ("${olderReason}" may be left from an earlier outage)` : ""}`
    : reworded
      ? `, and ${whoIs(reworded)} gave ${which}`
      : ` for ${which}`;
  return `${whoIs(credit).replace(/^someone/, "Someone")} took it out${why}.`;
}

/** A warning for each such rabbit, by name. */
export function otherReasons(batch: Planned[], actor: string): Map<string, Finding> {
  const outages: Outage[] = batch.flatMap(({ situation, stages }) =>
    holdsEndedBy(situation, stages).map((hold) => ({ ...hold, name: situation.rabbit.name })),
  );
  const isAlone = batch.length === 1;
  // Neither of these says what the batch was taken out for.
  const standsApart = ({ byFlux, olderReason }: Outage) => byFlux || (olderReason !== undefined && !isAlone);
  const usual = reasonOfBatch(
    outages.filter((outage) => !standsApart(outage)),
    actor,
  );
  // A rabbit that was disabled for a ticket, and then drained with the rest for a power-down, still has its ticket.
  const hidden = new Set(
    [...groupBy(outages, ({ name }) => name).values()].flatMap(([disable, drain]) =>
      present([disable?.reason && drain && disable.reason !== drain.reason && disable.reason !== usual && disable]),
    ),
  );
  const isOther = (outage: Outage) =>
    standsApart(outage) ||
    (hidden.has(outage) && !(isAlone && outage.by === actor)) ||
    (outage.reason !== usual && (outage.by !== actor || (usual !== undefined && !isAlone)));
  return new Map(
    [...groupBy(outages.filter(isOther), ({ name }) => name)].map(([name, others]) => [
      name,
      warning(
        "other-reason",
        unique(others.map((other) => sentence(other, isAlone))).join(" "),
        unique(others.map(({ reason }) => reason ?? "")),
      ),
    ]),
  );
}
