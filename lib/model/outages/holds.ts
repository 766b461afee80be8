// Who keeps a rabbit out of service, for the checks and the actions. A "hold" is a disable or a drain that is in force.
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import type { CauseView } from "./cause-view";
import type { ReasonKind } from "./reason-annotations";
import { type Cause, nameOf } from "./outage";
import { causesBehind, causeViewOf } from "./row-causes";

/** The rabbit's open causes. */
type OpenCauses = { causes?: readonly Cause[] };

/** A person's disable or drain. Where the person is not known, `by` is the tool's name. */
export type Hold = Pick<Cause, "entry"> & { by: string; since: string | null; reason: string | null; reasonBy: string };

/**
 * The rabbit's disable or drain as its row shows it, if any. `byFlux` is also true if Flux disabled it after someone
 * else.
 */
export function holdOf(kind: ReasonKind, rabbit: RabbitWith<never>, { causes }: OpenCauses) {
  const behind = causesBehind(kind, rabbit, causes);
  const [first] = behind;
  const byFlux = behind.some((cause) => cause.kind === "flux");
  return first && { ...causeViewOf(kind, first), origin: first.origin, entry: first.entry, byFlux };
}
export type HoldView = CauseView & { byFlux: boolean };

/** Oldest first. Times are only to the second, so ties are broken by the order of the audit entries. */
const holdsOn = (rabbit: RabbitWith<never>, known: OpenCauses) =>
  (["drain", "disable"] as const)
    .flatMap((kind) => holdOf(kind, rabbit, known) ?? [])
    .sort(
      (a, b) => (Date.parse(a.since ?? "") || 0) - (Date.parse(b.since ?? "") || 0) || (a.entry ?? 0) - (b.entry ?? 0),
    );

/** The earliest disable or drain by a person. Null where only Flux or a rule keeps the rabbit out, or nothing does. */
export function personsHold(rabbit: RabbitWith<never>, known: OpenCauses): Hold | null {
  const hold = holdsOn(rabbit, known).find(({ origin }) => origin === "person");
  if (!hold) return null;
  const by = nameOf(hold) ?? "someone";
  const { since, reason, entry, reworded } = hold;
  return { by, since, reason, entry, reasonBy: (reworded && nameOf(reworded)) ?? by };
}

/** Its Node is down, and that was no planned power-off. */
export const hasCrashed = (rabbit: RabbitWith<never>, { causes }: OpenCauses) =>
  causesBehind("offline", rabbit, causes).some(({ origin }) => origin === "fault");

export const isDisabledByFlux = (rabbit: RabbitWith<never>, known: OpenCauses) =>
  holdOf("disable", rabbit, known)?.byFlux ?? false;
