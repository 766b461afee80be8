// Advice that is given in more than one place, so that one situation gets the same words everywhere.
import { LOST_LINK, MAINTENANCE } from "@/lib/model/flux/drains";
import type { FluxView } from "@/lib/model/flux/flux-view";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { type ControllerObject, NNF_CONTROLLER } from "@/lib/model/objects/objects";
import { whyNotReady } from "@/lib/model/pods/pods";
import type { DrainPolicy, RabbitWith } from "@/lib/model/rabbits/rabbit";
import type { Remedy } from "./check";

export const remedyText = (remedy: Remedy) =>
  typeof remedy === "string" ? remedy : `${remedy.words} ${remedy.command}`;

export const costOf = (remedy: Remedy) => (typeof remedy === "string" ? null : (remedy.cost ?? "nothing"));

/** A sentence, and then a remedy that may end in a command. */
export const withRemedy = (first: string, then: Remedy): Remedy =>
  typeof then === "string" ? `${first} ${then}` : { ...then, words: `${first} ${then.words}` };

/** A rabbit that is not disabled must be disabled first, as undraining alone would let Flux send it new jobs. */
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

/** For a rabbit that is out, Flux marks only its SSDs as down, and goes on using its computes. */
export const fluxMayPlace = (computes: string) => ({
  words:
    "Unless it runs with --disable-fluxion, Flux can still place a job with only a container or persistentdw on the computes. To stop those too, once the rabbit is out and until you undrain them, as Flux's owner run:",
  command: fluxDrain(computes, MAINTENANCE),
  cost: "nodes" as const,
});

/** For computes whose every drain is known to be over. Flux refuses the command if one is not drained. */
export const fluxUndrainThese = (computes: string) => ({
  words: "The lost link or the maintenance behind each drain is over. To undrain, as Flux's owner run:",
  command: `flux resource undrain '${computes}'`,
});

/**
 * Replaces `fluxUndrainThese` where a reporter manages computes. It names no rabbit or compute, so that the problems of
 * a whole cabinet have the same remedy and are merged into one line.
 */
export const UNDRAIN_ON_REQUEST = {
  words: "The lost link or the maintenance behind each drain is over. Choose Undrain computes, or run:",
  command: "warren computes --undrain",
};

/** For when Warren cannot know which are drained, or for what. Flux shows only a node's first reason. */
export const fluxFindDrained = (computes: string) => ({
  words: `Flux never undrains a compute. Undrain one only if each of its drains since its last undrain was for "${LOST_LINK}" or "${MAINTENANCE}", or was Warren's own. To list them all, as Flux's owner run:`,
  command: `flux resource drain -i '${computes}'; flux resource eventlog -i '${computes}' | grep drain`,
});

/**
 * Advice on getting computes back into Flux after their link is mended. That depends on what the site's Flux does to a
 * compute with no link, which Kubernetes does not show: it comes from the reporter, or else from Warren's settings.
 */
export function fluxAfterRepair(computes: string, policy: DrainPolicy, flux: FluxView | null | undefined): Remedy {
  const marking = flux?.marksComputes ?? policy.fluxMarksComputes;
  if (marking === "badrabbit") return "Flux removes the badrabbit property by itself once the link is Ready.";
  if (marking === "none")
    return {
      words: "This site's Flux goes on placing jobs there, which then fail. To stop that, as Flux's owner run:",
      command: fluxDrain(computes, LOST_LINK),
      cost: "nodes",
    };
  return flux ? "Once the link is Ready, Warren offers to undrain what Flux has drained." : fluxFindDrained(computes);
}

/** nnf-sos's default. A site can move it with NNF_FENCE_RESPONSE_DIR. */
const FENCE_RESPONSES = "/localdisk/fence-recorder/responses";

export const liftFence = (rabbit: string, computes: string[]) => ({
  words: `Once ${compressHostlist(computes)} is healthy again, and nnf-clientmount answers there, lift the fence by removing its response file. Flux may still keep it drained. As root on ${rabbit}, run:`,
  command: `grep -lE '"target_node": *"(${computes.join("|")})"' ${FENCE_RESPONSES}/*.json | xargs -r rm`,
});

export const CONTROLLER_DOWN = "NNF's controller is down, and no job can move on until it is back.";

const CONTROLLER = `-n ${NNF_CONTROLLER.namespace} deployment/${NNF_CONTROLLER.name}`;
export const READ_CONTROLLER_LOG = `kubectl logs ${CONTROLLER} -c manager --tail=200`;

export const controllerRemedy = ({ wanted }: ControllerObject) => ({
  words: `Without nnf-controller-manager no job can start or end, and Flux hears of no change to a rabbit. Every job goes on once it is back, so end none. To ${wanted === 0 ? "scale it up" : "start it afresh"}, run:`,
  command: wanted === 0 ? `kubectl scale ${CONTROLLER} --replicas=1` : `kubectl rollout restart ${CONTROLLER}`,
});
