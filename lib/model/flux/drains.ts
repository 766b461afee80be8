// Whether a compute that is drained in Flux may be undrained. Flux never undrains one by itself, and `flux resource
// undrain` ends all of a compute's drains whatever their reasons, so Warren must check every reason first.
import type { Link } from "@/lib/model/objects/objects";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { type FluxView, inFlux } from "./flux-view";

/** Reasons for a drain. flux-coral2 gives the first two. The third is what Warren advises people to give by hand. */
export const LOST_LINK = "rabbit lost PCIe connection";
export const FAILED_UNMOUNT = "failed to unmount rabbit";
export const MAINTENANCE = "rabbit maintenance";

type Drainer = { id: string; action: string; actor: string; reason: string | null };

/**
 * The reason that Warren gives Flux for its own drains. The person's words come first, as Flux's tables cut a long
 * reason short. The parts are shortened so that the whole fits in the reporter's report, and is still recognised there.
 */
export const warrensReason = ({ id, action, actor, reason }: Drainer) =>
  `Warren: ${tidyText(reason ?? "", 300) || "no reason given"} (${action} by ${tidyText(actor, 120)}, operation ${id})`;

export const isWarrensReason = (reason: string) => /^Warren: .+ \((drain|roll) by .+, operation [\w-]+\)$/.test(reason);

/** The reason says only that the compute's rabbit was being worked on. */
export const isForMaintenance = (reason: string) => reason === MAINTENANCE || isWarrensReason(reason);

/** `givenUp` are the computes that SystemStatus has as Disabled: for a failed unmount, or for a broker that is down. */
export type DrainSources = { flux?: FluxView | null; givenUp?: ReadonlySet<string> };

/** Whether a compute is drained in Flux, and whether the need for that has passed. */
export type Drain =
  /** Flux has not reported on this compute. */
  | "unknown"
  /** It is not drained. */
  | "none"
  /** Every drain was for a lost link or a maintenance that has ended, so it is safe to undrain. */
  | "over"
  /** The reason that Flux shows has ended, but Flux shows only the first, and the later ones are unknown. */
  | "may be over"
  /** It is drained for its rabbit alone, and its link, its broker or the maintenance is not done yet. */
  | "not yet over"
  | "failed unmount"
  | "may be a failed unmount"
  /** It has a reason that has nothing to do with its rabbit. */
  | "another's";

export function drainOf({ flux, givenUp }: DrainSources, { name, status }: Link, isMaintained = false): Drain {
  const { scheduler, reason, reasons } = inFlux(flux, name);
  if (scheduler !== "drained") return scheduler === null ? "unknown" : "none";
  const all = [reason ?? "", ...(reasons ?? [])];
  if (all.includes(FAILED_UNMOUNT)) return "failed unmount";
  if (all.some((one) => one !== LOST_LINK && !isForMaintenance(one))) return "another's";
  if (status !== "Ready") return "not yet over";
  if (givenUp?.has(name)) return flux?.hasDrainLog && reasons ? "not yet over" : "may be a failed unmount";
  if (isMaintained && all.some(isForMaintenance)) return "not yet over";
  return reasons ? "over" : "may be over";
}

/** `isMaintained`: Warren still has work on their rabbit, for which they may have been drained ahead of time. */
export const computesWith = (wanted: Drain[], sources: DrainSources = {}, links: Link[], isMaintained?: boolean) =>
  links.flatMap((link) => (wanted.includes(drainOf(sources, link, isMaintained)) ? link.name : []));
