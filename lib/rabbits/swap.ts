// Where a rabbit stands in a hardware swap, from live state alone.
import { present } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import { isInService } from "./condition";
import { readyCondition } from "./objects";
import { isNodeDown, leavingPods } from "./pods";
import { type DrainPolicy, persistentOn, type Rabbit } from "./rabbit";
import { isSoftwareReady, missingDaemons } from "./software";
import { EVICT_TAINT, hasTaint } from "./taints";

export type SwapStage = { label: string; reached: boolean };

/** The later of the two, as a drain's note outlives both its Node and an undrain by kubectl. */
function outSince({ notes, disabled }: Rabbit): number | null {
  const times = present([notes.drain?.since, disabled && notes.disable?.since]);
  return times.length > 0 ? Math.max(...times.map((time) => Date.parse(time))) : null;
}

/** The Node became Ready after the rabbit was taken out, or a restore is under way. */
function isBack(rabbit: Rabbit): boolean {
  const { node, notes } = rabbit;
  if (!node || isNodeDown(rabbit)) return false;
  if (rabbit.disabled && !rabbit.drained && notes.disable?.stamp?.restoring) return true;
  const since = outSince(rabbit);
  return since !== null && Date.parse(readyCondition(node)?.since ?? node.created) > since + 1000;
}

/** Until then Flux may still place a job. A NoExecute drain has waited that out already. */
export function settlesAt(rabbit: Rabbit, policy: DrainPolicy): number {
  const { drained, disabled, node, storage, taints } = rabbit;
  if ((!drained && !disabled) || hasTaint(taints, EVICT_TAINT)) return 0;
  // The API server's time comes first: a note's date has no zone, and may be left from an earlier change.
  const written = (drained ? node?.taintsWriter : storage.stateWriter)?.time;
  const since = written ? Date.parse(written) : outSince(rabbit);
  return since === null ? 0 : since + policy.settle;
}

export function isSafeToPowerOff(rabbit: Rabbit, policy: DrainPolicy, now: number): boolean {
  if (!rabbit.node || isNodeDown(rabbit) || isBack(rabbit) || rabbit.jobs?.length !== 0) return false;
  // Flux goes by the status alone, which Testing mode, a missing NnfNode or a stopped controller leaves at Ready.
  if (rabbit.storage.status === "Ready") return false;
  if (now < settlesAt(rabbit, policy)) return false;
  if (!policy.nodeTaint && rabbit.disabled) return true;
  return rabbit.drained && rabbit.pods !== null && leavingPods(rabbit, policy).length === 0;
}

/** The only way to say it: a file system that goes down with the rabbit is always named. */
export function powerOffVerdict(rabbit: Rabbit): string {
  const names = persistentOn(rabbit).map(({ name }) => name);
  if (names.length === 0) return "Safe to power off";
  return `Safe to power off, but that takes down the file system${names.length > 1 ? "s" : ""} ${names.join(", ")}`;
}

/** Empty for a rabbit that nobody has taken out. */
export function swapStages(rabbit: Rabbit, policy: DrainPolicy, now: number): SwapStage[] {
  if (!rabbit.disabled && !rabbit.drained && !isNodeDown(rabbit)) return [];
  const idle = rabbit.jobs?.length === 0;
  // A Node that turns Ready under a job had a network fault, not a swap.
  const back = idle && isBack(rabbit);
  const off = isNodeDown(rabbit);
  const quiet = rabbit.drained && rabbit.pods !== null && leavingPods(rabbit, policy).length === 0;
  const wasSafe = off && idle && (policy.nodeTaint ? quiet : rabbit.disabled);
  return present([
    // An idle rabbit is drained without being disabled.
    rabbit.drained && !rabbit.disabled
      ? { label: "No new jobs", reached: true }
      : { label: "Disabled", reached: rabbit.disabled },
    { label: "Jobs gone", reached: idle },
    policy.nodeTaint && { label: "Drained", reached: rabbit.drained || back },
    policy.nodeTaint && { label: "NNF pods gone", reached: quiet || back },
    { label: powerOffVerdict(rabbit), reached: isSafeToPowerOff(rabbit, policy, now) || wasSafe || back },
    { label: "Off", reached: off || back },
    { label: "Back", reached: back },
    { label: "NNF pods ready", reached: back && !rabbit.drained && isSoftwareReady(rabbit) },
    { label: "In service", reached: false },
  ]);
}

/** The rabbit's state in words, and what to do next. */
export function nextStep(rabbit: Rabbit, policy: DrainPolicy, now: number): string {
  const { disabled, drained, jobs, storage } = rabbit;
  if (isInService(rabbit)) return "In service. Disable it to stop new jobs, or drain it to prepare a power-off.";
  if (isNodeDown(rabbit)) {
    const state = rabbit.node ? "It is off or unreachable." : "It has no Node.";
    const held = disabled || drained;
    return `${state} ${held ? "Restore it now or after power-on: it stays out until its NNF pods are ready." : "Disable it, or Flux may use it as soon as it reads Ready."}`;
  }
  if (rabbit.fenced) return "It is fenced. Disable it, reboot it, then restore it to clear the fence.";
  if (!disabled && !drained)
    return `Nobody took it out, but NNF reports it as ${storage.status}, so Flux does not use it.`;
  if (isSafeToPowerOff(rabbit, policy, now)) return `${powerOffVerdict(rabbit)}. Restore it when the work is done.`;
  if (jobs === null) return "It is out of service. Its jobs cannot be read, so check them before you power it off.";
  if (jobs.length > 0) {
    const count = plural(jobs.length, "job");
    return drained
      ? `It is drained under ${count}. Undrain it to let them finish.`
      : `It takes no new jobs, and still has ${count} to finish.`;
  }
  if (isBack(rabbit)) {
    const missing = drained ? [] : missingDaemons(rabbit);
    return missing.length > 0
      ? `It is back, and waits for ${listed(missing)}.`
      : "It is back. Restore it to return it to service.";
  }
  if (!drained && policy.nodeTaint) return "It is disabled and idle. Drain it before a power-off, or restore it.";
  const leaving = drained ? leavingPods(rabbit, policy).map(({ name }) => name) : [];
  if (leaving.length > 0) return `It is draining. Wait for ${listed(leaving, 3)} to go.`;
  if (rabbit.pods === null && drained) return "It is drained. Its pods cannot be read, so check that NNF's are gone.";
  return "It is out of service, but Flux may still place a job on it. Do not power it off yet.";
}
