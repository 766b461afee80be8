// What a kubelet does to stay alive in the eyes of the node lifecycle controller.
import { microTimestamp } from "@/lib/demo/timestamps";
import type { Fleet } from "./fleet";
import type { TestCluster } from "./test-cluster";

const LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";

export async function startHeartbeats(cluster: TestCluster, fleet: Fleet, names: string[]) {
  const on = new Set(names);
  const spec = () => ({ renewTime: microTimestamp() });
  const beat = (name: string) =>
    cluster
      .api("PATCH", `${LEASES}/${name}`, { spec: spec() })
      .catch(() => cluster.api("POST", LEASES, { metadata: { name }, spec: spec() }));
  await Promise.all(names.map(beat));
  const timer = setInterval(() => void Promise.allSettled([...on].map(beat)), 2000);
  return {
    /** Only stops the heartbeats. The controller marks the Node as unreachable when they have been missing for 20 s. */
    powerOff: (name: string) => on.delete(name),
    async powerOn(name: string) {
      on.add(name);
      await beat(name);
      await fleet.powerOn(name);
    },
    stop: () => clearInterval(timer),
  };
}
