// The person in the machine room, without whom a roll in the demo would wait for ever.
import { setTimeout as sleep } from "node:timers/promises";
import type { KubeClient } from "./client/kube-client";
import { POWERED_OFF, powerOn, setCondition, setFirmware } from "./fleet/faults";

/** A rabbit that a roll has made safe to power off. `id` tells one visit to it from the next. */
export type Work = { id: number; rabbit: string; reboot: boolean; firmware?: string | null };

const NEWER_FIRMWARE = "1TCRS105";
const LOOK_EVERY = 1000;
const POWER_CYCLE_TAKES = 4000;

async function doWork(client: KubeClient, { rabbit, reboot, firmware }: Work) {
  if (reboot) {
    await setCondition(client.as("kube-controller-manager"), rabbit, POWERED_OFF);
    await sleep(POWER_CYCLE_TAKES);
  }
  await setFirmware(client, rabbit, firmware ?? NEWER_FIRMWARE);
  if (reboot) await powerOn(client.as("kubelet"), rabbit);
}

/** Where a roll waits for a report, the technician leaves that to the visitor. Returns a function that stops it. */
export function startTechnician(client: KubeClient, waiting: () => Work[]) {
  const begun = new Set<number>();
  const timer = setInterval(() => {
    for (const work of waiting().filter(({ id }) => !begun.has(id))) {
      begun.add(work.id);
      doWork(client, work).catch(() => begun.delete(work.id));
    }
  }, LOOK_EVERY);
  return () => clearInterval(timer);
}
