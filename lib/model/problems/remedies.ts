// Advice that is given in more than one place, so that one situation gets the same words everywhere.
import { type FluxView, LOST_LINK } from "@/lib/model/flux/flux-view";
import { whyNotReady } from "@/lib/model/pods/pods";
import type { DrainPolicy, RabbitWith } from "@/lib/model/rabbits/rabbit";
import type { Remedy } from "./check";

export const remedyText = (remedy: Remedy) =>
  typeof remedy === "string" ? remedy : `${remedy.words} ${remedy.command}`;

/** A sentence, and then a remedy that may end in a command. */
export const withRemedy = (first: string, then: Remedy): Remedy =>
  typeof then === "string" ? `${first} ${then}` : { ...then, words: `${first} ${then.words}` };

/** Undraining alone would hand it back to Flux. */
export const jobOnDrainedRemedy = ({ disabled }: { disabled: boolean }) =>
  disabled
    ? "Undrain it so that its jobs can finish. It stays disabled, so no new ones arrive."
    : "Disable it so that no new jobs arrive, then undrain it so that its jobs can finish.";

/** For a rabbit whose Node is gone or not Ready, where nobody meant it to be. */
export function downRemedy(rabbit: RabbitWith<"jobs">): string {
  const look =
    whyNotReady(rabbit) === null
      ? "Check its power and network."
      : "It is on, and its kubelet answers. Mend what the kubelet names, on the rabbit.";
  if (!rabbit.disabled && !rabbit.drained)
    return `${look} Disable it meanwhile, or Flux will use it as soon as it reads Ready.`;
  return `${look} ${rabbit.jobs?.length ? "Its jobs cannot finish until it is back." : "Restore it once it is back and well."}`;
}

export const FENCED_REMEDY = "Disable it, reboot it, then restore it to clear the fence.";

export const DISABLED_BY_FLUX_REMEDY = "Free the storage that the job left on it, then restore it.";

// Hostlists are quoted, as a shell takes their brackets for a pattern.

/** Without --update, Flux refuses the whole command if one is drained already. With it, that one keeps its reason. */
export const fluxDrain = (computes: string, reason: string) => `flux resource drain --update '${computes}' ${reason}`;

/** Flux marks only a rabbit's SSDs as down, so it goes on using its computes. */
export const fluxMayPlace = (computes: string) => ({
  words:
    "Unless it runs with --disable-fluxion, Flux can still place a job with only a container or persistentdw on the computes. To stop those too, until you undrain them, as Flux's owner run:",
  command: fluxDrain(computes, "rabbit maintenance"),
});

/** For computes that are known to be drained for a lost link. Flux refuses the command if one is not drained. */
export const fluxUndrainThese = (computes: string) => ({
  words: "Flux drained them for a lost link, which is back. To return them, as Flux's owner run:",
  command: `flux resource undrain '${computes}'`,
});

/** For when Flux does not report, so that Warren cannot know which are drained, or for what. */
export const fluxFindDrained = (computes: string) => ({
  words: `Flux drains a compute that loses its link, and never undrains it. Afterwards, undrain those with the reason "${LOST_LINK}". To list them, anyone may run:`,
  command: `flux resource drain -i '${computes}'`,
});

/** How computes whose link is back return to Flux. Kubernetes does not show which way a site's Flux marks them. */
export function fluxAfterRepair(computes: string, policy: DrainPolicy, flux: FluxView | null | undefined): Remedy {
  if ((flux?.marksComputes ?? policy.fluxMarksComputes) === "badrabbit")
    return "Flux removes the badrabbit property by itself once the link is Ready.";
  return flux
    ? "Once the link is Ready, Warren gives the command that undrains what Flux has drained."
    : fluxFindDrained(computes);
}
