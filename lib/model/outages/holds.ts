// What the problems ask of a rabbit's outage.
import type { Context } from "@/lib/model/rabbits/condition";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { hasFluxReason } from "./notes";
import { nameOf, notesOf } from "./outage";

/** The act by which a person keeps a rabbit from Flux. A tool's name stands for a person who is not known. */
export type Hold = { by: string; since: string | null; reason: string | null; reasonBy: string };

const holdsOn = (rabbit: RabbitWith<never>, { stories }: Context) =>
  notesOf(rabbit, stories)
    .filter(({ kind }) => kind === "Disabled" || kind === "Drained")
    .sort((a, b) => (a.since ?? "").localeCompare(b.since ?? ""));

/** The earliest, or null where only Flux or a rule keeps it out, or nothing does. */
export function personsHold(rabbit: RabbitWith<never>, context: Context): Hold | null {
  const hold = holdsOn(rabbit, context).find(({ by, via }) => by !== "rule" && via !== "Flux");
  if (!hold) return null;
  const by = nameOf(hold) ?? "someone";
  return { by, since: hold.since, reason: hold.reason, reasonBy: (hold.reworded && nameOf(hold.reworded)) ?? by };
}

/** When anyone or anything first disabled or drained it, in this outage. */
export const takenOutAt = (rabbit: RabbitWith<never>, context: Context) => holdsOn(rabbit, context)[0]?.since ?? null;

export const isDisabledByFlux = ({ storage }: RabbitWith<never>, _context: Context) => hasFluxReason(storage);
