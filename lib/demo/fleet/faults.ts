// Changes a rabbit's hardware and power, as NNF and Kubernetes would report it. The demo and the specs both use these.
import { randomUUID } from "node:crypto";
import { ignoring } from "@/lib/demo/api-error";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import { storageStatus } from "@/lib/demo/controllers/storage-status";
import type { Condition, NnfNodeStatus } from "@/lib/demo/kinds";
import { timestamp } from "@/lib/demo/timestamps";
import { DRIVE_BYTES, inDefault, nnfNodeOf } from "./rabbits";

/**
 * Brings the Storage's status up to date once, so that a change shows even if the storage controller is not running.
 */
export function refreshStorage(client: KubeClient, rabbit: string) {
  return client.withFresh("storages", inDefault(rabbit), async (storage) => {
    const nnfNode = await client.get("nnfnodes", nnfNodeOf(rabbit));
    const node = await client.get("nodes", { name: rabbit }).catch(ignoring(404));
    const status = storageStatus(storage, nnfNode.status, node);
    await client.as("manager").replaceStatus("storages", { ...storage, status });
  });
}

async function allocatedOn(client: KubeClient, rabbit: string) {
  const all = client.serves("servers") ? (await client.list("servers")).items : [];
  return all
    .flatMap(({ spec }) => spec?.allocationSets ?? [])
    .filter(({ storage }) => storage.some(({ name }) => name === rabbit))
    .reduce((sum, { allocationSize }) => sum + allocationSize, 0);
}

/**
 * Changes the NnfNode's status, and recounts its space. NNF recounts only at a restart or a hardware event, and never
 * when space is allocated.
 */
async function changeHardware(
  client: KubeClient,
  rabbit: string,
  change: (status?: NnfNodeStatus) => Partial<NnfNodeStatus>,
) {
  const allocated = await allocatedOn(client, rabbit);
  await client.withFresh("nnfnodes", nnfNodeOf(rabbit), ({ metadata, status }) => {
    const changed = change(status);
    const ready = (changed.drives ?? status?.drives ?? []).filter((drive) => drive.status === "Ready");
    const total = ready.length * DRIVE_BYTES;
    const capacityAllocated = Math.min(allocated, total);
    return client.patchStatus("nnfnodes", metadata, {
      ...changed,
      capacity: total - capacityAllocated,
      capacityAllocated,
    });
  });
  await refreshStorage(client, rabbit);
}

function changing<Part extends object>(parts: Part[] = [], isChosen: (part: Part) => boolean, fields: object) {
  if (!parts.some(isChosen)) throw new Error("The rabbit has no such drive or compute");
  return parts.map((part) => (isChosen(part) ? { ...part, ...fields } : part));
}

export const fence = (client: KubeClient, rabbit: string) => changeHardware(client, rabbit, () => ({ fenced: true }));

/** `fields` are those of an NnfNode's drive, such as `serialNumber` or `wearLevel`. */
export const changeDrive = (client: KubeClient, rabbit: string, slot: number | string, fields: object) =>
  changeHardware(client, rabbit, (status) => ({
    drives: changing(status?.drives, (drive) => drive.slot === String(slot), fields),
  }));

/** The NnfNode keeps the drive's serial number. The Storage shows it as it does an empty slot. */
export const failDrive = (client: KubeClient, rabbit: string, slot: number | string) =>
  changeDrive(client, rabbit, slot, { status: "Offline", health: "Critical" });

/** Sets the firmware of every Ready drive. */
export const setFirmware = (client: KubeClient, rabbit: string, firmwareVersion: string) =>
  changeHardware(client, rabbit, (status) => ({
    drives: changing(status?.drives, (drive) => drive.status === "Ready", { firmwareVersion }),
  }));

export const setLink = (client: KubeClient, rabbit: string, compute: string, status: "Ready" | "Offline" | "Fenced") =>
  changeHardware(client, rabbit, (before) => ({
    servers: changing(before?.servers, ({ hostname }) => hostname === compute, {
      status,
      health: status === "Ready" ? "OK" : "Critical",
    }),
  }));

export const POWERED_OFF: Condition = {
  type: "Ready",
  status: "Unknown",
  reason: "NodeStatusUnknown",
  message: "Kubelet stopped posting node status.",
};

export function setCondition(client: KubeClient, rabbit: string, condition: Condition, since = new Date()) {
  return client.withFresh("nodes", { name: rabbit }, ({ metadata, status }) => {
    const others = status?.conditions?.filter(({ type }) => type !== condition.type) ?? [];
    const conditions = [...others, { ...condition, lastTransitionTime: timestamp(since) }];
    return client.patchStatus("nodes", metadata, { conditions });
  });
}

export async function powerOn(client: KubeClient, rabbit: string) {
  await client.patchStatus("nodes", { name: rabbit }, { nodeInfo: { bootID: randomUUID() } });
  await setCondition(client, rabbit, { type: "Ready", status: "True" });
}
