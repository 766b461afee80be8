// The person in the machine room, without whom a roll in the demo would wait for ever.
import { setTimeout as sleep } from "node:timers/promises";
import type { Step } from "@/lib/operations/operation";
import type { OperationStore } from "@/lib/operations/operation-store";
import type { KubeClient } from "./client/kube-client";
import { POWERED_OFF, powerOn, setCondition, setFirmware } from "./fleet/faults";

const NEWER_FIRMWARE = "1TCRS105";
const LOOK_EVERY = 1000;
const POWER_CYCLE_TAKES = 4000;

async function doWork(client: KubeClient, { rabbit, operation: { request } }: Step) {
  const reboot = request.expectReboot;
  if (reboot) {
    await setCondition(client.as("kube-controller-manager"), rabbit, POWERED_OFF);
    await sleep(POWER_CYCLE_TAKES);
  }
  await setFirmware(client, rabbit, request.expectFirmware ?? NEWER_FIRMWARE);
  if (reboot) await powerOn(client.as("kubelet"), rabbit);
}

/** Where a roll waits for a report, the technician leaves that to the visitor. */
export function startTechnician(client: KubeClient, operations: OperationStore) {
  const begun = new Set<number>();
  setInterval(() => {
    for (const step of operations.active().filter(({ id, waiting }) => waiting?.on === "work" && !begun.has(id))) {
      begun.add(step.id);
      doWork(client, step).catch(() => begun.delete(step.id));
    }
  }, LOOK_EVERY).unref();
}
