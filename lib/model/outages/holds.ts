// What the problems and the actions ask of a rabbit's outage: who holds it out.
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import type { CauseView } from "./cause-view";
import type { ReasonKind } from "./reason-annotations";
import { type Cause, nameOf } from "./outage";
import { causesBehind, causeViewOf } from "./row-causes";

/** The rabbit's open causes. */
type Known = { causes?: readonly Cause[] };

/** The act by which a person keeps a rabbit from Flux. A tool's name stands for a person who is not known. */
export type Hold = Pick<Cause, "entry"> & { by: string; since: string | null; reason: string | null; reasonBy: string };

/** Its disable or its drain as its row shows it. `byFlux` also holds where Flux disabled it after someone else. */
export function holdOf(kind: ReasonKind, rabbit: RabbitWith<never>, { causes }: Known) {
  const behind = causesBehind(kind, rabbit, causes);
  const [first] = behind;
  const byFlux = behind.some((cause) => cause.kind === "flux");
  return first && { ...causeViewOf(kind, first), origin: first.origin, entry: first.entry, byFlux };
}
export type HoldView = CauseView & { byFlux: boolean };

/** Times are to the second, so of two acts within one the record tells which came first. */
const holdsOn = (rabbit: RabbitWith<never>, known: Known) =>
  (["drain", "disable"] as const)
    .flatMap((kind) => holdOf(kind, rabbit, known) ?? [])
    .sort(
      (a, b) => (Date.parse(a.since ?? "") || 0) - (Date.parse(b.since ?? "") || 0) || (a.entry ?? 0) - (b.entry ?? 0),
    );

/** The earliest, or null where only Flux or a rule keeps it out, or nothing does. */
export function personsHold(rabbit: RabbitWith<never>, known: Known): Hold | null {
  const hold = holdsOn(rabbit, known).find(({ origin }) => origin === "person");
  if (!hold) return null;
  const by = nameOf(hold) ?? "someone";
  const { since, reason, entry, reworded } = hold;
  return { by, since, reason, entry, reasonBy: (reworded && nameOf(reworded)) ?? by };
}

/** Its Node is down, and that was no planned power-off. */
export const hasCrashed = (rabbit: RabbitWith<never>, { causes }: Known) =>
  causesBehind("offline", rabbit, causes).some(({ origin }) => origin === "fault");

export const isDisabledByFlux = (rabbit: RabbitWith<never>, known: Known) =>
  holdOf("disable", rabbit, known)?.byFlux ?? false;
