// Putting a batch back must not sweep up a rabbit that is out for a reason of its own.
import { groupBy, present, unique } from "@/lib/common/collections";
import { hasFluxReason, type Note } from "@/lib/model/outages/notes";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { type Finding, warning } from "@/lib/actions/findings";
import { type Stage, will } from "@/lib/actions/situation";

type Planned = { rabbit: RabbitWith<never>; stages: Stage[] };
type Outage = Pick<Note, "reason" | "by" | "via"> & { name: string };

function outagesEnded({ rabbit: { name, notes, storage, disabled, drained }, stages }: Planned): Outage[] {
  const ended = present([
    disabled &&
      will(stages, "enable") &&
      (!notes.disable?.stamp?.restoring || notes.disable.reason !== null) &&
      notes.disable,
    drained && will(stages, "undrain") && notes.drain,
  ]);
  return ended.map((note) => {
    const isFluxs = note === notes.disable && hasFluxReason(storage);
    return { name, reason: note.current ? note.reason : null, by: note.by, via: isFluxs ? "Flux" : note.via };
  });
}

/** The commonest, among the requester's own if there are any. Undefined where two are as common. */
function reasonOfBatch(outages: Outage[], actor: string): string | null | undefined {
  const own = outages.filter(({ by }) => by === actor);
  const [first, second] = [...groupBy(own.length > 0 ? own : outages, ({ reason }) => reason)]
    .map(([reason, same]) => ({ reason, rabbits: unique(same.map(({ name }) => name)).length }))
    .sort((a, b) => b.rabbits - a.rabbits);
  return first?.rabbits === second?.rabbits ? undefined : first?.reason;
}

/** A warning for each such rabbit, by name. */
export function otherReasons(batch: Planned[], actor: string): Map<string, Finding> {
  const outages = batch.flatMap(outagesEnded);
  const usual = reasonOfBatch(outages, actor);
  // A rabbit that was disabled for a ticket, and then drained with the rest for a power-down, still has its ticket.
  const hidden = new Set(
    [...groupBy(outages, ({ name }) => name).values()].flatMap(([disable, drain]) =>
      disable?.reason && drain && disable.reason !== drain.reason && disable.reason !== usual ? disable : [],
    ),
  );
  const isOther = ({ reason, by, via }: Outage) =>
    via === "Flux" || (reason !== usual && (by !== actor || (usual !== undefined && batch.length > 1)));
  const sentence = ({ reason, by, via }: Outage) =>
    `${by ?? (via === "Flux" ? via : via ? `Someone using ${via}` : "Someone")} took it out ${reason ? `for ${batch.length > 1 ? "another" : "this"} reason: "${reason}"` : "and gave no reason"}.`;
  return new Map(
    [
      ...groupBy(
        outages.filter((outage) => isOther(outage) || hidden.has(outage)),
        ({ name }) => name,
      ),
    ].map(([name, others]) => [
      name,
      warning("other-reason", unique(others.map(sentence)).join(" "), unique(others.map(({ reason }) => reason ?? ""))),
    ]),
  );
}
