// Which of NNF's pods a pod is, by its labels.
import type { PodRole } from "@/lib/model/objects/objects";
import { DWS } from "./raw";

const DM_WORKER = "dm.cray.hpe.com/worker";
const ON_RABBITS = "cray.nnf.node";
const NNF_NAMESPACE = "nnf-system";

export function roleOf(labels: Record<string, string> = {}, namespace?: string): PodRole {
  if (labels[`${DWS}/workflow.name`]) return "job";
  if (labels[DM_WORKER] === "true") return "dm-worker";
  if (labels[ON_RABBITS] === "true" && namespace === NNF_NAMESPACE) return "node-manager";
  return labels["app.kubernetes.io/name"] === "lustre-csi-node" ? "csi" : "other";
}

/**
 * Two selections that together list every pod but NNF's node managers and data movers. It takes two, as a selector has
 * no "or".
 */
export const BESIDES_NNF_WORKERS = [
  { fieldSelector: `metadata.namespace!=${NNF_NAMESPACE}`, labelSelector: `${DM_WORKER}!=true` },
  { namespace: NNF_NAMESPACE, labelSelector: `${ON_RABBITS}!=true` },
];
