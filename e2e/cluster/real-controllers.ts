import fs from "node:fs";
import path from "node:path";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import { startProgram, THRIFTY_GO, until } from "./processes";

const CONTROLLERS = "daemonset-controller,taint-eviction-controller,disruption-controller";
/**
 * The node lifecycle controller marks a Node with no heartbeat as unreachable, so use it only with `startHeartbeats`.
 */
const WITH_NODE_LIFECYCLE = {
  controllers: `${CONTROLLERS},node-lifecycle-controller`,
  "node-monitor-period": "500ms",
  // The heartbeats come from the spec's own process, which a busy machine can hold up for seconds.
  "node-monitor-grace-period": "20s",
  "node-eviction-rate": 10,
};

export const hasRealControllers = (bin: string) =>
  ["kube-controller-manager", "kube-scheduler"].every((name) => fs.existsSync(path.join(bin, name)));

/**
 * The controllers serve no health check here. So this makes a PodDisruptionBudget, and waits for them to give it a
 * status.
 */
async function awaitWorking(client: KubeClient) {
  const metadata = { namespace: "kube-system", name: "canary" };
  await client.create("poddisruptionbudgets", { metadata, spec: { minAvailable: 0 } });
  await until(
    "the controllers",
    async () => (await client.get("poddisruptionbudgets", metadata)).status?.observedGeneration,
  );
  await client.delete("poddisruptionbudgets", metadata);
}

export async function startKubernetesControllers(
  bin: string,
  kubeconfig: string,
  client: KubeClient,
  nodeLifecycle: boolean,
) {
  const flags = { kubeconfig, "secure-port": 0, "leader-elect": false, "kube-api-qps": 400, "kube-api-burst": 800 };
  const logDir = path.dirname(kubeconfig);
  const programs = [
    startProgram(path.join(bin, "kube-scheduler"), flags, logDir, THRIFTY_GO),
    startProgram(
      path.join(bin, "kube-controller-manager"),
      { ...flags, controllers: CONTROLLERS, ...(nodeLifecycle && WITH_NODE_LIFECYCLE) },
      logDir,
      THRIFTY_GO,
    ),
  ];
  async function stop() {
    await Promise.all(programs.map((program) => program.stop()));
  }
  try {
    await Promise.race([awaitWorking(client), ...programs.map((program) => program.crash())]);
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}
