// The DaemonSets and pods that run on a rabbit.
import { tolerates } from "@/lib/model/pods/tolerations";
import { ignoring } from "@/lib/demo/api-error";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import type { DaemonSet, Labels, Node, Pod, PodSpec, Toleration } from "@/lib/demo/kinds";
import { timestamp } from "@/lib/demo/timestamps";
import { DRAIN_KEY, RABBIT_TAINT } from "./taints";

export interface Workload {
  namespace: string;
  name: string;
  labels?: Labels;
  /** In addition to the toleration of NNF's own taint, which every pod on a rabbit needs. */
  tolerations?: Toleration[];
  nodeSelector?: Labels;
  /** Images, by container name. */
  containers?: Record<string, string>;
}

export const NNF_DAEMON_SETS: Workload[] = [
  {
    namespace: "nnf-system",
    name: "nnf-node-manager",
    labels: { "cray.nnf.node": "true" },
    containers: { manager: "nnf-node-manager" },
  },
  {
    namespace: "nnf-dm-system",
    name: "nnf-dm-worker",
    labels: { "cray.nnf.node": "true", "dm.cray.hpe.com/worker": "true" },
    containers: { worker: "nnf-mfu", manager: "nnf-dm" },
  },
  {
    namespace: "lustre-csi-system",
    name: "lustre-csi-node",
    labels: { "app.kubernetes.io/name": "lustre-csi-node" },
    tolerations: [{ key: DRAIN_KEY, operator: "Exists" }],
  },
];

/** Kubernetes adds these to every pod of a DaemonSet. */
const DAEMON_TOLERATIONS: Toleration[] = Object.entries({
  NoExecute: ["not-ready", "unreachable"],
  NoSchedule: ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"],
}).flatMap(([effect, names]) =>
  names.map((name) => ({ key: `node.kubernetes.io/${name}`, operator: "Exists", effect })),
);

// Real pods are a few kilobytes each, which matters to anything that measures memory or traffic.
const BALLAST = Array.from({ length: 12 }, (_, index) => ({
  name: `OPTION_${index}`,
  value: `default-for-option-${index}`,
}));

export function podSpec({ name, tolerations = [], nodeSelector, containers = { main: name } }: Workload): PodSpec {
  return {
    containers: Object.entries(containers).map(([container, image]) => ({
      name: container,
      image: `registry.invalid/${image}:1.0`,
      env: BALLAST,
    })),
    tolerations: [{ ...RABBIT_TAINT, operator: "Equal" }, ...tolerations],
    nodeSelector,
  };
}

export function runningStatus(since = new Date()) {
  const startTime = timestamp(since);
  return {
    phase: "Running",
    startTime,
    conditions: [{ type: "Ready", status: "True", lastTransitionTime: startTime }],
  };
}

const daemonTolerations = ({ spec }: DaemonSet) => [...(spec.template.spec.tolerations ?? []), ...DAEMON_TOLERATIONS];

/** The pod is named after its node, so that creating it twice fails instead of making two. */
export function daemonPod(daemonSet: DaemonSet, nodeName: string): Pod {
  const { name, namespace, uid } = daemonSet.metadata;
  const { metadata, spec } = daemonSet.spec.template;
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "DaemonSet", name, uid, controller: true }];
  return {
    metadata: { namespace, name: `${name}-${nodeName}`, labels: metadata.labels, ownerReferences },
    spec: { ...spec, nodeName, tolerations: daemonTolerations(daemonSet) },
  };
}

export function belongsOn(daemonSet: DaemonSet, { metadata, spec }: Node) {
  const selector = Object.entries(daemonSet.spec.template.spec.nodeSelector ?? {});
  const tolerations = daemonTolerations(daemonSet);
  return (
    selector.every(([key, value]) => metadata.labels?.[key] === value) &&
    (spec?.taints ?? []).every(
      (taint) => taint.effect === "PreferNoSchedule" || tolerations.some((toleration) => tolerates(toleration, taint)),
    )
  );
}

export async function ensureNamespace(client: KubeClient, name: string) {
  await client.create("namespaces", { metadata: { name } }).catch(ignoring(409));
}

export async function addDaemonSet(client: KubeClient, workload: Workload) {
  const { namespace, name, labels = { "app.kubernetes.io/name": name } } = workload;
  await ensureNamespace(client, namespace);
  return client.create("daemonsets", {
    metadata: { namespace, name, labels },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: podSpec(workload) },
      // The real controller would otherwise replace every pod that it did not make itself.
      updateStrategy: { type: "OnDelete" },
    },
  });
}
