// Whether NNF's own pods are on a rabbit, and what keeps them off.
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import {
  isNodeReady,
  NNF_CONTROLLER,
  type NnfNodeObject,
  type NodeObject,
  type PodObject,
  type PodRole,
  type Taint,
  type Toleration,
} from "@/lib/model/objects/objects";
import { isMeantFor } from "@/lib/model/pods/placement";
import { isDrainTaint, isPassing, RABBIT_KEY } from "@/lib/model/pods/taints";
import { keptOffBy } from "@/lib/model/pods/tolerations";

export const DAEMON_NAMES = {
  "node-manager": "nnf-node-manager",
  "dm-worker": "nnf-dm-worker",
  csi: "lustre-csi-node",
};
const DAEMON_ROLES = ["node-manager", "dm-worker", "csi"] as const;

/** `isGuess` is set where this does not come from a DaemonSet in the cluster, but from what NNF usually installs. */
export type NnfDaemon = { role: PodRole; name: string; tolerations: Toleration[]; isGuess?: boolean };
type Host = { node: NodeObject | null; taints: Taint[]; pods: PodObject[] | null; daemons: NnfDaemon[] };

/** What every NNF installation runs, for a cluster whose DaemonSets cannot be seen. */
const USUAL_DAEMONS = (["node-manager", "dm-worker"] as const).map((role) => ({
  role,
  name: DAEMON_NAMES[role],
  tolerations: [{ key: RABBIT_KEY, value: "true", effect: "NoSchedule" }],
  isGuess: true,
}));

/** The NNF daemons that should run on this Node. */
export function nnfDaemonsFor({ readable, tables }: ObjectIndex, node: NodeObject | null): NnfDaemon[] {
  if (!readable.has("daemonsets")) return USUAL_DAEMONS;
  const found = DAEMON_ROLES.flatMap((role) =>
    tables.daemonsets
      .tagged(role)
      .filter((daemonSet) => isMeantFor(daemonSet, node))
      .map(({ tolerations }) => ({ role, name: DAEMON_NAMES[role], tolerations })),
  );
  // Every rabbit needs a node manager. If no DaemonSet for one was found, the list cannot be trusted to be complete.
  return found.some(({ role }) => role === "node-manager") ? found : USUAL_DAEMONS;
}

/** The pods that a drain must remove. The CSI driver is not among them: it stays to unmount their volumes. */
export const isNnfWorker = ({ role }: PodObject) => role === "node-manager" || role === "dm-worker" || role === "job";

export const isFinished = ({ phase }: PodObject) => phase === "Succeeded" || phase === "Failed";

/** The names of the NNF daemons with no ready pod here. */
export function missingDaemons({ pods, daemons }: Host): string[] {
  if (!pods) return [];
  const runs = (role: PodRole) => pods.some((pod) => pod.role === role && pod.ready && !pod.graceEnds);
  return daemons.filter(({ role }) => !runs(role)).map(({ name }) => name);
}

/**
 * Whether one of the named daemons has no ready pod here while the DaemonSets cannot be seen, so that Warren cannot
 * tell whether it should have one.
 */
export const mayLack = ({ pods, daemons }: Host, names: string[]) =>
  daemons.some(({ isGuess }) => isGuess) &&
  names.some((name) => !pods?.some((pod) => daemonOf(pod) === name && pod.ready));

/** Whether the node manager that last wrote the NnfNode is running, so that what NNF says of the rabbit is current. */
export function isManagerRunning(host: Host & { nodeKnown: boolean; drained: boolean; nnfNode: NnfNodeObject | null }) {
  const { node, nodeKnown, pods, drained, nnfNode } = host;
  if (nodeKnown && !(node && isNodeReady(node))) return false;
  if (!pods) return !drained;
  return pods.some(
    ({ role, name, ready, graceEnds }) =>
      role === "node-manager" && ready && !graceEnds && name === (nnfNode?.pod ?? name),
  );
}

/**
 * Whether the drives and links in the rabbit's objects are current. Only a node manager that has finished starting
 * reports them, and without one the objects keep its last report. Where Nodes cannot be read, the status Offline is the
 * only sign that the rabbit is off.
 */
export const isReporting = (host: Parameters<typeof isManagerRunning>[0] & { storage: { status: string } }) =>
  isManagerRunning(host) &&
  host.nnfNode?.status !== "Starting" &&
  (host.nodeKnown || host.storage.status !== "Offline");

/**
 * What the rabbit still lacks to serve a job, each in words that follow "waits for". A ready node manager pod is not
 * enough, as its probe is only a ping. The NnfNode must read Ready too, and must have been written by a pod that is
 * there now: otherwise that status may date from before a reboot.
 */
export function missingSoftware(host: Host & { nnfNode: NnfNodeObject | null }): string[] {
  const { node, nnfNode, pods } = host;
  if (!node || !isNodeReady(node)) return ["its Node to be Ready"];
  const daemons = missingDaemons(host);
  if (daemons.length > 0 || !nnfNode) return daemons;
  if (nnfNode.status !== "Ready") return [`its NnfNode, which reads ${nnfNode.status}`];
  const outdated = nnfNode.pod !== null && pods !== null && !pods.some(({ name }) => name === nnfNode.pod);
  return outdated ? ["its NnfNode, which the new nnf-node-manager has not updated yet"] : [];
}

export const isSoftwareReady = (host: Parameters<typeof missingSoftware>[0]) => missingSoftware(host).length === 0;

/**
 * The taints that evict NNF's pods, or keep a missing one from starting, and that will not go by waiting. The drain
 * taints, and those that a controller removes by itself, are left out.
 */
export function taintsAgainstNnf(host: Host): Taint[] {
  const missing = missingDaemons(host);
  return host.taints.filter(
    (taint) =>
      !isDrainTaint(taint) &&
      !isPassing(taint) &&
      host.daemons.some(({ name, role, tolerations }) => {
        if (taint.effect !== "NoExecute" && !missing.includes(name)) return false;
        // Prefer the running pod's tolerations: the daemon's are only a guess where DaemonSets cannot be seen.
        const running = host.pods?.find((pod) => pod.role === role && !pod.graceEnds);
        return keptOffBy(running?.tolerations ?? tolerations, [taint]).length > 0;
      }),
  );
}

/** Null for a pod that is none of NNF's daemons. */
export const daemonOf = ({ role }: Pick<PodObject, "role">) =>
  role === "job" || role === "other" ? null : DAEMON_NAMES[role];
export const daemonNameOf = (pod: PodObject) => daemonOf(pod) ?? pod.name;

/** How long a crash counts towards a crash loop. The kubelet resets its own back-off after the same time. */
export const CRASHES_COUNT_FOR = 10 * 60_000;
const CRASHES_OF_A_LOOP = 3;

/**
 * The time until which the pod's last crash counts, or 0 if its last exit was no crash. A reboot is none: it restarts
 * every container with the exit reason "Unknown".
 */
export const crashCountsUntil = ({ lastExit, lastExitAt }: PodObject) =>
  lastExitAt && lastExit !== "Unknown" && lastExit !== "Completed" ? Date.parse(lastExitAt) + CRASHES_COUNT_FOR : 0;

/**
 * Whether the pod is in a crash loop. CrashLoopBackOff alone would come and go, as the pod reads Running for a moment
 * at each restart. So a pod with `crashes` restarts and a recent crash counts too.
 */
export const isLooping = (pod: PodObject, now: number, crashes = CRASHES_OF_A_LOOP) =>
  !pod.graceEnds && (pod.waiting === "CrashLoopBackOff" || (pod.restarts >= crashes && now < crashCountsUntil(pod)));

export const crashingPods = ({ pods }: Host, now: number, crashes?: number) =>
  pods?.filter((pod) => daemonOf(pod) && isLooping(pod, now, crashes)) ?? [];

export const isControllerPod = ({ namespace, name }: PodObject) =>
  namespace === NNF_CONTROLLER.namespace && name.startsWith(`${NNF_CONTROLLER.name}-`);
