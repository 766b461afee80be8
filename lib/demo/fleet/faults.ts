import { ignoring } from "../api-error";
import type { KubeClient } from "../client/kube-client";
import { storageStatus } from "../controllers/storage-status";
import type { Condition, NnfNodeStatus } from "../kinds";
import { timestamp } from "../timestamps";
import { inDefault, nnfNodeOf } from "./rabbits";

/** One step of the storage controller, for when it is not running. */
export function refreshStorage(client: KubeClient, rabbit: string) {
  return client.withFresh("storages", inDefault(rabbit), async (storage) => {
    const nnfNode = await client.get("nnfnodes", nnfNodeOf(rabbit));
    const node = await client.get("nodes", { name: rabbit }).catch(ignoring(404));
    const status = storageStatus(storage, nnfNode.status, node);
    await client.as("manager").replaceStatus("storages", { ...storage, status });
  });
}

async function changeHardware(client: KubeClient, rabbit: string, change: (status?: NnfNodeStatus) => object) {
  await client.withFresh("nnfnodes", nnfNodeOf(rabbit), ({ metadata, status }) =>
    client.patchStatus("nnfnodes", metadata, change(status)),
  );
  await refreshStorage(client, rabbit);
}

function failing<Part extends object>(parts: Part[] = [], isBroken: (part: Part) => boolean, status: string) {
  if (!parts.some(isBroken)) throw new Error("The rabbit has no such drive or compute");
  return parts.map((part) => (isBroken(part) ? { ...part, status, health: "Critical" } : part));
}

export const fence = (client: KubeClient, rabbit: string) => changeHardware(client, rabbit, () => ({ fenced: true }));

export const failDrive = (client: KubeClient, rabbit: string, slot: number | string) =>
  changeHardware(client, rabbit, (status) => ({
    drives: failing(status?.drives, (drive) => drive.slot === String(slot), "Failed"),
  }));

export const failLink = (client: KubeClient, rabbit: string, compute: string) =>
  changeHardware(client, rabbit, (status) => ({
    servers: failing(status?.servers, ({ hostname }) => hostname === compute, "Offline"),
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
