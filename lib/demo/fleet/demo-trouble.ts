// Takes rabbits out behind Warren's back, leaving the same traces as Flux, `nnf rabbit` or a loss of power would.
import type { KubeClient } from "@/lib/demo/client/kube-client";
import { minutesAgo, timestamp } from "@/lib/demo/timestamps";
import { addEvent } from "./evidence";
import { POWERED_OFF, refreshStorage, setCondition } from "./faults";
import { fluxId } from "./jobs";
import { inDefault } from "./rabbits";
import { changeTaints, DRAIN_KEY, withBothEffects } from "./taints";

/** A client whose writes are dated `time`. */
export type ClientAt = (time: Date) => KubeClient;

/** Flux and `nnf rabbit` both use Kubernetes' Python client, and both write local time with no zone. */
const PYTHON_CLIENT = "OpenAPI-Generator";
const localTime = (date: Date) =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, -1);

async function deletePods(client: KubeClient, rabbit: string, spared: string[], gracePeriodSeconds?: number) {
  const { items } = await client.list("pods", { fieldSelector: `spec.nodeName=${rabbit}` });
  for (const { metadata } of items) {
    if (!spared.includes(metadata.namespace ?? "")) await client.delete("pods", metadata, gracePeriodSeconds);
  }
}

/** The reason with which Flux disables each rabbit of a job whose epilog has timed out. */
export const timedOut = (workflow: string) => `workflow ${workflow} timed out with an active allocation on this rabbit`;

export async function disableAsFlux(clientAt: ClientAt, rabbit: string) {
  const time = minutesAgo(137);
  const client = clientAt(time).as(PYTHON_CLIENT);
  const annotations = {
    disable_reason: timedOut(`fluxjob-${fluxId(minutesAgo(300), 1)}`),
    disable_date: `${localTime(time).replace("T", " ")}000`,
  };
  await client.patch("storages", inDefault(rabbit), { metadata: { annotations }, spec: { state: "Disabled" } });
  await refreshStorage(client, rabbit);
}

export async function drainAsNnfTool(clientAt: ClientAt, rabbit: string) {
  const time = minutesAgo(26 * 60);
  const client = clientAt(time).as(PYTHON_CLIENT);
  const annotations = {
    drain_reason: "Waiting for a replacement PCIe switch",
    drain_date: localTime(time).slice(0, 19),
  };
  await client.patch("storages", inDefault(rabbit), { metadata: { annotations } });
  await changeTaints(client, rabbit, (taints) => [...taints, ...withBothEffects(DRAIN_KEY, "true")]);
  await deletePods(client, rabbit, ["kube-system", "lustre-csi-system"], 0);
  await refreshStorage(client, rabbit);
}

export async function powerOffWithoutDrain(clientAt: ClientAt, rabbit: string) {
  const time = minutesAgo(48);
  const client = clientAt(time).as("kube-controller-manager");
  const unreachable = withBothEffects("node.kubernetes.io/unreachable");
  await setCondition(client, rabbit, POWERED_OFF, time);
  await addEvent(
    client,
    { kind: "Node", name: rabbit },
    "NodeNotReady",
    `Node ${rabbit} status is now: NodeNotReady`,
    time,
  );
  await changeTaints(client, rabbit, (taints) => [
    ...taints,
    ...unreachable.map((taint) => ({ ...taint, timeAdded: timestamp(time) })),
  ]);
  await deletePods(clientAt(minutesAgo(43)), rabbit, ["kube-system"]);
  await refreshStorage(client, rabbit);
}
