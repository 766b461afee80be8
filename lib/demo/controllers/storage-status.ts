import { DRAIN_KEY } from "@/lib/demo/fleet/taints";
import { isReady, type NnfNodeStatus, type Node, type Storage, type StorageStatus } from "@/lib/demo/kinds";

function hardwareOf(rabbit: string, { capacity, servers = [], drives = [] }: NnfNodeStatus): StorageStatus {
  const [own, ...links] = servers;
  return {
    type: "NVMe",
    capacity,
    access: {
      protocol: "PCIe",
      servers: [{ name: rabbit, status: own?.status }],
      computes: links.flatMap(({ hostname, status }) => (hostname ? [{ name: hostname, status }] : [])),
    },
    devices: drives.map(({ slot, status, model, serialNumber, firmwareVersion, capacity, wearLevel = 0 }) =>
      status === "Ready"
        ? { slot, status, model, serialNumber, firmwareVersion, capacity, wearLevel }
        : { slot, status },
    ),
  };
}

/** Enabling a disabled rabbit lifts its fence, whether or not it was rebooted. */
export const liftsFence = ({ spec, status }: Storage, nnf: NnfNodeStatus | undefined) =>
  spec.mode === "Live" && spec.state !== "Disabled" && status?.status === "Disabled" && nnf?.fenced === true;

/** The status that nnf-sos would write, decided in its order. Like nnf-sos, it leaves an old message in place. */
export function storageStatus(storage: Storage, nnf: NnfNodeStatus | undefined, node: Node | undefined) {
  const disabled = storage.spec.state === "Disabled";
  let status = storage.status;
  if (disabled) status = { ...status, status: "Disabled", message: "Storage node manually disabled" };
  if (storage.spec.mode !== "Live" || !nnf?.servers?.length) return status;

  status = { ...status, ...hardwareOf(storage.metadata.name, nnf) };
  if (disabled || liftsFence(storage, nnf)) return status;
  if (status.status === "Disabled") {
    delete status.rebootRequired;
    delete status.message;
  }

  if (nnf.fenced) {
    const message = "Storage node requires reboot to recover from STONITH event";
    return { ...status, status: "Degraded", rebootRequired: true, message };
  }
  if (!node) return status;
  if (!isReady(node)) return { ...status, status: "Offline", message: "Kubernetes node is offline" };
  const drain = node.spec?.taints?.find(({ key }) => key.startsWith(DRAIN_KEY));
  if (drain) return { ...status, status: "Drained", message: `Kubernetes node is tainted with ${drain.key}` };
  return { ...status, status: nnf.status };
}
