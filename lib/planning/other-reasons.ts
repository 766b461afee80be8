// Putting a batch back must not sweep up a rabbit that is out for a reason of its own.
import { groupBy, present, unique } from "@/lib/common/collections";
import type { Note } from "@/lib/model/outages/notes";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { type Finding, warning } from "@/lib/actions/findings";
import { type Stage, will } from "@/lib/actions/situation";

type Planned = { rabbit: RabbitWith<never>; stages: Stage[] };
type Outage = Pick<Note, "reason" | "by" | "via"> & { name: string };

function outagesEnded({ rabbit: { name, notes, disabled, drained }, stages }: Planned): Outage[] {
  const ended = present([
    disabled && will(stages, "enable") && !notes.disable?.stamp?.restoring && notes.disable,
    drained && will(stages, "undrain") && notes.drain,
  ]);
  return ended.map(({ reason, current, by, via }) => ({ name, reason: current ? reason : null, by, via }));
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
  const isOther = ({ reason, by, via }: Outage) =>
    via === "Flux" || (reason !== usual && (by !== actor || (usual !== undefined && batch.length > 1)));
  const sentence = ({ reason, by, via }: Outage) =>
    `${by ?? (via === "Flux" ? via : via ? `Someone using ${via}` : "Someone")} took it out ${reason ? `for ${batch.length > 1 ? "another" : "this"} reason: "${reason}"` : "and gave no reason"}.`;
  return new Map(
    [...groupBy(outages.filter(isOther), ({ name }) => name)].map(([name, others]) => [
      name,
      warning("other-reason", unique(others.map(sentence)).join(" "), unique(others.map(({ reason }) => reason ?? ""))),
    ]),
  );
}
