// What kubelets and controllers leave behind when something goes wrong.
import { randomUUID } from "node:crypto";
import { LOG } from "@/lib/demo/api/pod-log";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import { timestamp } from "@/lib/demo/timestamps";

/** `host` is the node whose kubelet posts the Event. */
type Involved = { kind: string; name: string; namespace?: string; host?: string };

export function addEvent(
  client: KubeClient,
  { host, ...involvedObject }: Involved,
  reason: string,
  message: string,
  time = new Date(),
) {
  return client.create("events", {
    metadata: { namespace: involvedObject.namespace ?? "default", name: `${involvedObject.name}.${randomUUID()}` },
    involvedObject,
    source: { host },
    type: /^(BackOff|Failed)/.test(reason) ? "Warning" : "Normal",
    reason,
    message,
    count: 1,
    firstTimestamp: timestamp(time),
    lastTimestamp: timestamp(time),
  });
}

/** Puts the rabbit's node manager into CrashLoopBackOff, after running out of memory for the seventh time. */
export async function crashLoop(client: KubeClient, rabbit: string) {
  const pod = { namespace: "nnf-system", name: `nnf-node-manager-${rabbit}` };
  const backOff = `back-off 5m0s restarting failed container=manager pod=${pod.name}`;
  const log = `${timestamp(new Date())} INFO Starting the node manager\n${timestamp(new Date())} INFO Reading the drives\n`;
  await client.patch("pods", pod, { metadata: { annotations: { [LOG.current]: log, [LOG.previous]: log } } });
  await client.patchStatus("pods", pod, {
    conditions: [{ type: "Ready", status: "False" }],
    containerStatuses: [
      {
        name: "manager",
        image: "registry.invalid/nnf-node-manager:1.0",
        imageID: "",
        ready: false,
        restartCount: 7,
        state: { waiting: { reason: "CrashLoopBackOff", message: backOff } },
        lastState: { terminated: { reason: "OOMKilled", exitCode: 137, finishedAt: timestamp(new Date()) } },
      },
    ],
  });
  await addEvent(
    client,
    { kind: "Pod", ...pod, host: rabbit },
    "BackOff",
    "Back-off restarting failed container manager",
  );
}

/** Creates the Deployment of NNF's controller, from whose label Warren reads the NNF release. */
export function setRelease(client: KubeClient, release: string) {
  const labels = { "control-plane": "controller-manager" };
  return client.create("deployments", {
    metadata: {
      namespace: "nnf-system",
      name: "nnf-controller-manager",
      labels: { "app.kubernetes.io/nnf-version": release },
    },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { containers: [{ name: "manager", image: "registry.invalid/nnf-sos:1.0" }] },
      },
    },
    status: { replicas: 1, readyReplicas: 1, availableReplicas: 1 },
  });
}
