// Advice that is given in more than one place, so that one situation gets the same words everywhere.
import { compressHostlist } from "./hostlist";
import type { Link } from "./objects";
import type { DrainPolicy } from "./rabbit";

/** Undraining alone would hand it back to Flux. */
export const jobOnDrainedRemedy = ({ disabled }: { disabled: boolean }) =>
  disabled
    ? "Undrain it so that its jobs can finish. It stays disabled, so no new ones arrive."
    : "Disable it so that no new jobs arrive, then undrain it so that its jobs can finish.";

export const OFFLINE_REMEDY =
  "Check its power and network. Disable it meanwhile, or Flux will use it as soon as it reads Ready.";

export const FENCED_REMEDY = "Disable it, reboot it, then restore it to clear the fence.";

/** How computes whose link is back return to Flux. Kubernetes does not show which way a site's Flux marks them. */
export function fluxRemedy(computes: Pick<Link, "name">[], { fluxMarksComputes }: DrainPolicy): string {
  const hostlist = compressHostlist(computes.map(({ name }) => name));
  if (fluxMarksComputes === "badrabbit") return "Flux removes the badrabbit property by itself once the link is Ready.";
  return `Flux drains a compute whose link is not Ready, and never undrains it. Once the link is Ready, run: flux resource undrain ${hostlist}`;
}
