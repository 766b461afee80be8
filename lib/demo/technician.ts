// Plays the technician who updates a rabbit's firmware during a roll. Without one, a roll in the demo would never end.
import { setTimeout as sleep } from "node:timers/promises";
import type { Request } from "@/lib/maintenance/actions/situation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { KubeClient } from "./client/kube-client";
import { POWERED_OFF, powerOn, setCondition, setFirmware } from "./fleet/faults";

export const NEWER_FIRMWARE = "1TCRS105";
const POLL_EVERY = 1000;
const POWER_CYCLE_TAKES = 4000;

export async function updateFirmware(
  client: KubeClient,
  rabbit: string,
  request: Pick<Request, "expectFirmware" | "expectReboot">,
) {
  const reboot = request.expectReboot;
  if (reboot) {
    await setCondition(client.as("kube-controller-manager"), rabbit, POWERED_OFF);
    await sleep(POWER_CYCLE_TAKES);
  }
  await setFirmware(client, rabbit, request.expectFirmware ?? NEWER_FIRMWARE);
  if (reboot) await powerOn(client.as("kubelet"), rabbit);
}

/** Does the work of each roll that has no command. It never reports the work as done: that is left to the visitor. */
export function startTechnician(client: KubeClient, operations: OperationStore) {
  const begun = new Set<number>();
  setInterval(() => {
    for (const { id, rabbit, waiting, operation } of operations.active()) {
      const { request } = operation;
      if (waiting?.on !== "work" || request.run || begun.has(id)) continue;
      begun.add(id);
      updateFirmware(client, rabbit, request).catch(() => begun.delete(id));
    }
  }, POLL_EVERY).unref();
}
