// Advice that is given in more than one place, so that one situation gets the same words everywhere.
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";

/** Undraining alone would hand it back to Flux. */
export const jobOnDrainedRemedy = ({ disabled }: { disabled: boolean }) =>
  disabled
    ? "Undrain it so that its jobs can finish. It stays disabled, so no new ones arrive."
    : "Disable it so that no new jobs arrive, then undrain it so that its jobs can finish.";

export const OFFLINE_REMEDY =
  "Check its power and network. Disable it meanwhile, or Flux will use it as soon as it reads Ready.";

export const FENCED_REMEDY = "Disable it, reboot it, then restore it to clear the fence.";

export const DISABLED_BY_FLUX_REMEDY = "Free the storage that the job left on it, then restore it.";

/** The hostlist is quoted, as a shell takes its brackets for a pattern. */
const fluxResource = (verb: "drain" | "undrain", hostlist: string) => `flux resource ${verb} '${hostlist}'`;

/** Flux marks only a rabbit's SSDs as down, so it goes on using its computes. */
export const fluxMayPlace = (computes: string) =>
  `Flux can still place a job that has only a container, or only persistentdw, on the computes. To stop those too, run: ${fluxResource("drain", computes)}`;

export const fluxAfterReturn = (computes: string) =>
  `Flux drains the computes that lose their link, as in a power-off, and never undrains them. Afterwards, run: ${fluxResource("undrain", computes)}`;

/** How computes whose link is back return to Flux. Kubernetes does not show which way a site's Flux marks them. */
export function fluxAfterRepair(computes: string, { fluxMarksComputes }: DrainPolicy): string {
  if (fluxMarksComputes === "badrabbit") return "Flux removes the badrabbit property by itself once the link is Ready.";
  return `Flux drains a compute whose link is not Ready, and never undrains it. Once the link is Ready, run: ${fluxResource("undrain", computes)}`;
}
