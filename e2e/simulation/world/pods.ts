// The pods on the rabbits: what the eviction controller, the kubelet and the DaemonSet do with them, and what the node
// manager writes to its NnfNode.
import type { Time } from "./time";
import type { World } from "./world";

export const NNF_NAMESPACE = "nnf-system";
export const OWN_TAINT = { key: "cray.nnf.node", value: "true", effect: "NoSchedule" };
/** A taint that an administrator adds, and that NNF's pods do not tolerate. */
export const FOREIGN_TAINT = { key: "example.com/quarantine", value: "true", effect: "NoExecute" };

const TOLERATIONS = [{ key: OWN_TAINT.key, operator: "Exists" }];
const LABELS = { "cray.nnf.node": "true" };
const readiness = (ready: boolean) => [{ type: "Ready", status: ready ? "True" : "False" }];
const GRACE_PERIOD = 4000;
/** After this many restarts, the kubelet's back-off is longer than a history. */
const MOST_RESTARTS = 3;

export class Pods {
  /** By rabbit: the key of its latest node manager pod. */
  readonly #managers = new Map<string, string>();
  /** The rabbits whose node manager container has restarted, and has not yet written to its NnfNode. */
  readonly #restarted = new Set<string>();

  constructor(
    private readonly world: World,
    private readonly time: Time,
    private readonly newId: () => string,
  ) {
    const template = { metadata: { labels: LABELS }, spec: { tolerations: TOLERATIONS } };
    world.store.put("daemonsets", { metadata: { name: "manager", namespace: NNF_NAMESPACE }, spec: { template } });
  }

  manager = (name: string) => this.world.store.raw("pods", this.#managers.get(name) ?? "");
  isReady = (name: string) => this.manager(name)?.status.conditions[0].status === "True";
  /** Whether the node manager has finished starting, and the NnfNode was written by the container that runs now. */
  hasStarted(name: string) {
    const { spec, status } = this.world.store.raw("nnfnodes", name);
    const isCurrent = spec.pod === this.manager(name)?.metadata.name && !this.#restarted.has(name);
    return this.isReady(name) && isCurrent && status.status !== "Starting";
  }

  populate(name: string) {
    this.#startManager(name);
    this.#putNnfNode(name, "Ready");
    if (this.world.scoped) this.#startBystander(name);
  }

  terminate(pod: string) {
    // As in Kubernetes, `deletionTimestamp` is the end of the grace period.
    this.world.store.patch("pods", pod, { metadata: { deletionTimestamp: this.time.iso(GRACE_PERIOD) } });
  }

  /** The next thing that Kubernetes or the node manager would do on this rabbit, or undefined if all is at rest. */
  nextMove(name: string): (() => void) | undefined {
    const { world } = this;
    const pod = this.manager(name);
    const key = this.#managers.get(name);
    const hardware = world.hardwareOf(name);
    const isKeptOff = world.hasForeignTaint(name) || hardware.manager === "gone";
    if (pod && !pod.metadata.deletionTimestamp && (isKeptOff || world.hasDrain(name, "NoExecute")))
      return () => this.terminate(key);
    if (!world.isUp(name)) return undefined;
    if (!pod) return isKeptOff || world.hasDrain(name) ? undefined : () => this.#startManager(name);
    if (pod.metadata.deletionTimestamp) return () => world.store.remove("pods", key);

    const crashes = hardware.manager === "crashing";
    const restarts = pod.status.containerStatuses?.[0].restartCount ?? 0;
    if (!this.isReady(name)) return crashes && restarts >= MOST_RESTARTS ? undefined : () => this.#restart(name);
    // The readiness probe is only a ping, so a manager that is about to crash again is Ready for a moment.
    const nnf = world.store.raw("nnfnodes", name);
    if (nnf.spec.pod !== pod.metadata.name || this.#restarted.has(name))
      return () => this.#putNnfNode(name, "Starting");
    if (crashes) return () => this.#crash(name);
    if (nnf.status.status === hardware.status && !hardware.isReportDue) return undefined;
    return () => {
      hardware.takeReport(nnf.status.status === "Starting");
      this.#putNnfNode(name, hardware.status);
    };
  }

  #crash(name: string) {
    const { restartCount = 0 } = this.manager(name).status.containerStatuses?.[0] ?? {};
    this.#setContainer(name, false, {
      restartCount,
      state: { waiting: { reason: "CrashLoopBackOff" } },
      lastState: { terminated: { reason: "Error", exitCode: 2, finishedAt: this.time.iso() } },
    });
  }

  #restart(name: string) {
    const { restartCount, lastState } = this.manager(name).status.containerStatuses[0];
    this.#restarted.add(name);
    this.#setContainer(name, true, { restartCount: restartCount + 1, state: { running: {} }, lastState });
  }

  #setContainer(name: string, ready: boolean, container: object) {
    const status = { conditions: readiness(ready), containerStatuses: [{ name: "manager", ...container }] };
    this.world.store.patch("pods", this.#managers.get(name), { status });
  }

  /** This one pod stands for both of NNF's daemons, the node manager and the data mover. */
  #startManager(name: string) {
    const pod = `manager-${this.newId()}`;
    this.#managers.set(name, `${NNF_NAMESPACE}/${pod}`);
    this.world.store.put("pods", {
      metadata: { name: pod, namespace: NNF_NAMESPACE, labels: LABELS },
      spec: { nodeName: name, tolerations: TOLERATIONS },
      status: { phase: "Running", conditions: readiness(true) },
    });
  }

  /** A pod outside the managed namespaces. It tolerates NoExecute, and Warren must never evict it. */
  #startBystander(name: string) {
    this.world.store.put("pods", {
      metadata: { name: `agent-${name}`, namespace: "monitoring" },
      spec: { nodeName: name, tolerations: [...TOLERATIONS, { effect: "NoExecute", operator: "Exists" }] },
      status: { phase: "Running", conditions: readiness(true) },
    });
  }

  #putNnfNode(name: string, status: string) {
    const { store } = this.world;
    this.#restarted.delete(name);
    store.put("nnfnodes", {
      metadata: { name: "nnf-nlc", namespace: name },
      spec: { pod: this.manager(name).metadata.name },
      status: {
        status,
        ...this.world.hardwareOf(name).report.inNnfNode,
        fenced: store.raw("nnfnodes", name)?.status.fenced,
      },
    });
  }
}
