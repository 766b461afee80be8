// Creates a healthy rabbit: its Node, NnfNode, Storage and pods.
import { createHash, randomUUID } from "node:crypto";
import { ignoring } from "@/lib/demo/api-error";
import { DWS } from "@/lib/demo/catalog";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import { storageStatus } from "@/lib/demo/controllers/storage-status";
import type { DaemonSet, Labels, NnfNodeStatus, Node, Storage } from "@/lib/demo/kinds";
import { timestamp } from "@/lib/demo/timestamps";
import { RABBIT_TAINT } from "./taints";
import { belongsOn, daemonPod, ensureNamespace, runningStatus } from "./workloads";

export interface RabbitLayout {
  name: string;
  computes: string[];
  labels: Labels;
  /** Two of the 18 drive slots are empty, and not the same two on every rabbit. */
  emptySlots: number[];
}

export const RABBIT_LABEL = `${DWS}/storage`;
const COMPUTES = 16;
const SLOTS = Array.from({ length: 18 }, (_, index) => index + 1);
export const FIRMWARE = "1TCRS104";
export const DRIVE_BYTES = 1_920_383_410_176;

export const inDefault = (name: string) => ({ namespace: "default", name });
export const nnfNodeOf = (rabbit: string) => ({ namespace: rabbit, name: "nnf-nlc" });

export function rabbitLayout(name: string, index: number): RabbitLayout {
  return {
    name,
    computes: Array.from({ length: COMPUTES }, (_, port) => `node${1001 + index * COMPUTES + port}`),
    labels: { cabinet: `x${1000 + Math.floor(index / 8)}` },
    emptySlots: index % 8 === 7 ? [7, 18] : [1, 13],
  };
}

export function nodeOf({ name, labels }: RabbitLayout, since = new Date()): Node {
  const resources = { cpu: "64", memory: "256Gi", pods: "110" };
  return {
    metadata: {
      name,
      labels: {
        "kubernetes.io/hostname": name,
        "cray.nnf.node": "true",
        "nnf.cray.hpe.com/taints_and_labels_completed": "true",
        ...labels,
      },
    },
    spec: { taints: [RABBIT_TAINT] },
    status: {
      conditions: [{ type: "Ready", status: "True", reason: "KubeletReady", lastTransitionTime: timestamp(since) }],
      nodeInfo: { bootID: randomUUID() },
      capacity: resources,
      allocatable: resources,
    },
  };
}

function healthyDrive(rabbit: string, slot: number) {
  const digest = createHash("sha256").update(`${rabbit}/${slot}`).digest();
  return {
    model: "NVMe SSD 1.92TB",
    serialNumber: `Y${digest.toString("hex", 0, 6).toUpperCase().slice(1)}`,
    firmwareVersion: FIRMWARE,
    capacity: DRIVE_BYTES,
    // NNF leaves out a wear of 0.
    wearLevel: digest.readUInt8(6) % 19 || undefined,
  };
}

/** `capacity` is the free space, which on a new rabbit is all of it. An empty slot reads like a dead drive. */
function healthyHardware({ name, computes, emptySlots }: RabbitLayout): NnfNodeStatus {
  const healthy = { status: "Ready", health: "OK" };
  return {
    ...healthy,
    capacity: DRIVE_BYTES * (SLOTS.length - emptySlots.length),
    servers: [name, ...computes].map((hostname, port) => ({ id: String(port), hostname, ...healthy })),
    drives: SLOTS.map((slot) => ({
      slot: String(slot),
      ...(emptySlots.includes(slot) ? { status: "Offline" } : { ...healthy, ...healthyDrive(name, slot) }),
    })),
  };
}

/** A Ready rabbit, with a running pod of each DaemonSet that belongs on it. */
export async function addRabbit(client: KubeClient, layout: RabbitLayout, daemonSets: DaemonSet[], since = new Date()) {
  const { name } = layout;
  const nnfSos = client.as("manager");
  const node = await nnfSos.create("nodes", nodeOf(layout, since));
  const hardware = healthyHardware(layout);
  await ensureNamespace(nnfSos, name);
  await nnfSos.create("nnfnodes", { metadata: nnfNodeOf(name), spec: { name, state: "Enable" }, status: hardware });

  const storage: Storage = {
    metadata: { ...inDefault(name), labels: { [RABBIT_LABEL]: "Rabbit" } },
    spec: { state: "Enabled", mode: "Live" },
  };
  await nnfSos.create("storages", { ...storage, status: storageStatus(storage, hardware, node) });

  for (const daemonSet of daemonSets.filter((candidate) => belongsOn(candidate, node))) {
    const pod = { ...daemonPod(daemonSet, name), status: runningStatus(since) };
    // A DaemonSet controller that is running may get there first.
    await client.as("kube-controller-manager").create("pods", pod).catch(ignoring(409));
  }
}

export async function setSystemConfiguration(client: KubeClient, layouts: RabbitLayout[]) {
  const storageNodes = layouts.map(({ name, computes }) => ({
    type: "Rabbit",
    name,
    computesAccess: computes.map((compute, index) => ({ name: compute, index })),
  }));
  const [metadata, spec] = [inDefault("default"), { storageNodes }];
  const created = await client.create("systemconfigurations", { metadata, spec }).catch(ignoring(409));
  if (!created) await client.patch("systemconfigurations", metadata, { spec });
}
