import type { Taint } from "@/lib/model/objects/objects";

export const RABBIT_KEY = "cray.nnf.node";
export const DRAIN_KEY = "cray.nnf.node.drain";
export const CSI_DRAIN_KEY = "cray.nnf.node.drain.csi";
export const OUT_OF_SERVICE_KEY = "node.kubernetes.io/out-of-service";
export const SLURM_KEY = "slinky.slurm.net/managed-node";

const bothEffects = (key: string): [Taint, Taint] => [
  { key, value: "true", effect: "NoSchedule" },
  { key, value: "true", effect: "NoExecute" },
];
export const DRAIN_TAINTS = bothEffects(DRAIN_KEY);
export const CSI_DRAIN_TAINTS = bothEffects(CSI_DRAIN_KEY);
export const [STOP_JOBS_TAINT, EVICT_TAINT] = DRAIN_TAINTS;

/**
 * Marks a rabbit that is queued to be taken out. Its key must not start with the drain key, or NNF would report the
 * rabbit as Drained.
 */
export const WAITING_TAINT: Taint = { key: "warren.nnf/waiting", value: "true", effect: "PreferNoSchedule" };

/** NNF reports Drained for any key with this prefix, whatever its value or effect. */
export const drainsRabbit = ({ key }: Taint) => key.startsWith(DRAIN_KEY);

/** The two keys that an undrain removes. Others with the prefix belong to whoever set them. */
export const isDrainTaint = ({ key }: Taint) => key === DRAIN_KEY || key === CSI_DRAIN_KEY;

/** Taints that need nobody to remove them: NNF's own, and those that a controller lifts once the node has booted. */
export const isPassing = ({ key }: Taint) =>
  key === RABBIT_KEY ||
  (key.startsWith("node.kubernetes.io/") && key !== OUT_OF_SERVICE_KEY) ||
  key.endsWith("not-ready");

/** Ignores the value, as a Node can have only one taint for each key and effect. */
export const hasTaint = (taints: Taint[], { key, effect }: Taint) =>
  taints.some((taint) => taint.key === key && taint.effect === effect);

export const taintText = ({ key, value, effect }: Taint) => `${key}${value ? `=${value}` : ""}:${effect}`;

const EFFECTS: Record<string, string> = {
  NoSchedule: "Keeps new pods off unless they tolerate it.",
  PreferNoSchedule: "Steers new pods elsewhere.",
  NoExecute: "Evicts every pod that does not tolerate it.",
};

export function explainTaint(taint: Taint) {
  const { key, value, effect } = taint;
  const byEffect = EFFECTS[effect] ?? "";
  if (key === RABBIT_KEY) return { owner: "NNF", meaning: "Reserves the node for NNF's pods. Never remove it." };
  if (key === DRAIN_KEY) {
    const meaning = effect === "NoExecute" ? "Evicts all NNF pods but the CSI driver." : "Stops new jobs and new pods.";
    return { owner: "Drain", meaning };
  }
  if (key === CSI_DRAIN_KEY) return { owner: "CSI drain", meaning: "Keeps the Lustre CSI driver off as well." };
  if (drainsRabbit(taint)) {
    return { owner: "Unknown", meaning: `NNF counts it as a drain, and a restore leaves it. ${byEffect}` };
  }
  if (key === WAITING_TAINT.key) return { owner: "Warren", meaning: `Waits for its turn to go out. ${byEffect}` };
  if (key === SLURM_KEY) {
    const owner = `Slurm Bridge, scheduler ${value ?? "unnamed"}`;
    return { owner, meaning: `${byEffect} Slurm Bridge puts it back if it is removed.` };
  }
  if (key === "node.kubernetes.io/unschedulable") {
    return { owner: "Kubernetes", meaning: "The Node is cordoned. Flux and NNF ignore that." };
  }
  if (key === OUT_OF_SERVICE_KEY) {
    return { owner: "A person", meaning: `Declares the node shut down, and only a person removes it. ${byEffect}` };
  }
  if (key.startsWith("node.kubernetes.io/")) {
    return { owner: "Kubernetes", meaning: `Follows a Node condition, and goes when that clears. ${byEffect}` };
  }
  return { owner: "Unknown", meaning: byEffect };
}
