// The simulated machine room: rabbits, with NNF's and Kubernetes' controllers. It holds the truth that the checks go by,
// and works that out with none of Warren's code.
import { type Json, ObjectStore } from "./objects";
import type { Dice, Time } from "./time";

export const DRAIN = "cray.nnf.node.drain";
export const FLUX_NOTICES_WITHIN = 5000;
const OWN_TAINT = { key: "cray.nnf.node", value: "true", effect: "NoSchedule" };

export type JobKind = "storage" | "cores" | "mgs" | "container" | "persistentdw";
export interface Job {
  name: string;
  kind: JobKind;
  landedAt: number;
  /** The rabbits that it still depends on. */
  rabbits: Set<string>;
}

/** When each fact about a rabbit last held or began to. */
interface Past {
  readyUntil: number;
  outSince: number | null;
  outUntil: number;
  safeUntil: number;
  putBackAt: number;
  jobsChangedAt: number;
  servingUntil: number;
}

/** What is in the rabbit, and what its node manager found when it last started. */
type Hardware = { drives: number; firmware: string; shownDrives: number; shownFirmware: string };

export const isPlacedAnywhere = ({ kind }: Job) => kind === "container" || kind === "persistentdw";

export class World {
  readonly store: ObjectStore;
  readonly jobs = new Set<Job>();
  readonly past = new Map<string, Past>();
  /** How long NNF's controller takes to carry a change over to the status. */
  statusLag = () => this.dice.between(5, 80);
  onJob = (_job: Job) => {};
  onLeftReady = (_rabbit: string) => {};
  readonly #hardware = new Map<string, Hardware>();
  readonly #pending = new Set<string>();

  constructor(
    private readonly time: Time,
    private readonly dice: Dice,
    private readonly tell: (words: string) => void,
    readonly names: string[],
  ) {
    this.store = new ObjectStore(time);
    for (const name of names) {
      const long = -Infinity;
      this.#hardware.set(name, { drives: 3, firmware: "104", shownDrives: 3, shownFirmware: "104" });
      this.past.set(name, {
        readyUntil: long,
        outSince: null,
        outUntil: long,
        safeUntil: long,
        putBackAt: long,
        jobsChangedAt: long,
        servingUntil: long,
      });
      this.store.put("storages", {
        metadata: { name, namespace: "default" },
        spec: { state: "Enabled", mode: "Live" },
        status: {
          status: "Ready",
          access: { computes: [{ name: `${name}-compute`, status: "Ready" }] },
          devices: this.#drivesOf(name),
        },
      });
      this.register(name);
      this.#startManager(name, "Ready");
    }
  }

  rackOf = (name: string) => (this.names.indexOf(name) < 3 ? "a" : "b");
  storage = (name: string) => this.store.raw("storages", name);
  node = (name: string) => this.store.raw("nodes", name);
  taints = (name: string): Json[] => this.node(name)?.spec.taints ?? [];
  hasDrain = (name: string, effect?: string) =>
    this.taints(name).some((taint) => taint.key === DRAIN && (!effect || taint.effect === effect));
  isDisabled = (name: string) => this.storage(name).spec.state === "Disabled";
  isUp = (name: string) => this.node(name)?.status.conditions[0].status === "True";
  isHeld = (name: string) =>
    this.isDisabled(name) || this.hasDrain(name) || this.node(name)?.spec.unschedulable === true;
  readsReady = (name: string) => this.storage(name).status.status === "Ready";
  isOut = (name: string) => this.isHeld(name) || !this.isUp(name) || !this.readsReady(name);
  jobsOn = (name: string) => [...this.jobs].filter(({ rabbits }) => rabbits.has(name));
  manager = (name: string) =>
    this.store.slim("pods").flatMap((pod: Json) => (pod.node === name ? this.store.raw("pods", pod.key) : []))[0];
  hardwareOf = (name: string) => this.#hardware.get(name) as Hardware;
  pastOf = (name: string) => this.past.get(name) as Past;
  fluxMayPlaceOn = (name: string) =>
    this.readsReady(name) || this.time.now - this.pastOf(name).readyUntil < FLUX_NOTICES_WITHIN;
  isSafe = (name: string) =>
    this.hasDrain(name) &&
    this.isUp(name) &&
    !this.fluxMayPlaceOn(name) &&
    !this.manager(name) &&
    this.jobsOn(name).length === 0;

  isServing(name: string) {
    const [pod, nnf] = [this.manager(name), this.store.raw("nnfnodes", name)];
    return this.isUp(name) && pod && nnf.spec.pod === pod.metadata.name && nnf.status.status === "Ready";
  }

  /** Brings the times in a rabbit's past up to now. */
  look(name: string) {
    const [past, { now }] = [this.pastOf(name), this.time];
    if (this.readsReady(name)) past.readyUntil = now;
    if (this.isSafe(name)) past.safeUntil = now;
    if (this.isServing(name)) past.servingUntil = now;
    if (this.isOut(name)) past.outUntil = now;
    past.outSince = this.isOut(name) ? (past.outSince ?? now) : null;
    return past;
  }

  /** Every change to a rabbit goes through here, so that its past is kept and the controllers follow. */
  change<Result>(name: string, make: () => Result): Result {
    const held = () => [this.isDisabled(name), this.hasDrain(name), this.node(name)?.spec.unschedulable === true];
    this.look(name);
    const before = held();
    const result = make();
    if (held().some((is, at) => before[at] && !is)) this.pastOf(name).putBackAt = this.time.now;
    this.look(name);
    if (this.#statusFor(name) !== this.storage(name).status.status)
      this.#soon(`status ${name}`, this.statusLag(), () => this.#followStatus(name));
    if (this.#podMove(name))
      this.#soon(`pods ${name}`, this.dice.between(20, 2500), () => this.change(name, () => this.#podMove(name)?.()));
    return result;
  }

  patch(kind: "storages" | "nodes", name: string, patch: Json, manager?: string) {
    return this.change(name, () => this.store.patch(kind, name, patch, manager));
  }

  register(name: string) {
    this.store.put("nodes", {
      metadata: { name, labels: { rack: this.rackOf(name), "kubernetes.io/hostname": name } },
      spec: { taints: [OWN_TAINT] },
      status: {
        conditions: [{ type: "Ready", status: "True", lastTransitionTime: this.time.iso() }],
        nodeInfo: { bootID: this.dice.id() },
      },
    });
  }

  /** kube-controller-manager rewrites the whole taint list when a Node comes or goes. */
  setUp(name: string, up: boolean, rebooted = false) {
    const node = this.node(name);
    if (!node || this.isUp(name) === up) return;
    const conditions = [
      { type: "Ready", status: up ? "True" : "Unknown", lastTransitionTime: this.time.iso() },
      ...node.status.conditions.slice(1),
    ];
    this.patch("nodes", name, { status: { conditions, ...(rebooted && { nodeInfo: { bootID: this.dice.id() } }) } });
    const unreachable = { key: "node.kubernetes.io/unreachable", effect: "NoSchedule" };
    const taints = [...this.taints(name).filter(({ key }) => key !== unreachable.key), ...(up ? [] : [unreachable])];
    this.patch("nodes", name, { spec: { taints } }, "kube-controller-manager");
  }

  setHot(name: string, hot: boolean) {
    const [ready, was] = this.node(name)?.status.conditions ?? [];
    if (!ready || Boolean(was) === hot) return;
    const more = hot ? [{ type: "Hot", status: "True", lastTransitionTime: this.time.iso() }] : [];
    this.patch("nodes", name, { status: { conditions: [ready, ...more] } });
  }

  #soon(what: string, delay: number, run: () => void) {
    if (this.#pending.has(what)) return;
    this.#pending.add(what);
    this.time.after(delay, () => (this.#pending.delete(what), run()));
  }

  /** In the order of nnf-sos. */
  #statusFor(name: string) {
    if (this.isDisabled(name)) return "Disabled";
    if (!this.node(name)) return this.storage(name).status.status;
    if (!this.isUp(name)) return "Offline";
    return this.hasDrain(name) ? "Drained" : this.store.raw("nnfnodes", name).status.status;
  }

  #followStatus(name: string) {
    const [was, status] = [this.storage(name).status.status, this.#statusFor(name)];
    if (status === was) return;
    this.tell(`${name} now reads ${status}`);
    this.patch("storages", name, { status: { status } });
    if (was === "Ready") this.onLeftReady(name);
  }

  #startManager(name: string, status?: string) {
    const pod = `manager-${this.dice.id()}`;
    const tolerations = [{ key: OWN_TAINT.key, operator: "Exists" }];
    // One pod stands for both of NNF's daemons, which a DaemonSet of its own role declares.
    this.store.put("pods", {
      metadata: { name: pod, namespace: "nnf-system", labels: { "cray.nnf.node": "true" } },
      spec: { nodeName: name, tolerations },
      status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] },
    });
    if (!this.store.raw("daemonsets", "nnf-system/manager")) {
      const template = { metadata: { labels: { "cray.nnf.node": "true" } }, spec: { tolerations } };
      this.store.put("daemonsets", { metadata: { name: "manager", namespace: "nnf-system" }, spec: { template } });
    }
    if (status) this.#putNnfNode(name, pod, status);
  }

  #putNnfNode(name: string, pod: string, status: string) {
    const hardware = this.hardwareOf(name);
    const differs = hardware.shownDrives !== hardware.drives || hardware.shownFirmware !== hardware.firmware;
    if (status === "Ready" && differs) {
      Object.assign(hardware, { shownDrives: hardware.drives, shownFirmware: hardware.firmware });
      const copy = () => this.patch("storages", name, { status: { devices: this.#drivesOf(name) } });
      this.#soon(`drives ${name}`, this.statusLag(), copy);
    }
    const drives = this.#drivesOf(name);
    this.store.put("nnfnodes", {
      metadata: { name: "nnf-nlc", namespace: name },
      spec: { pod },
      status: { status, drives },
    });
  }

  #drivesOf(name: string) {
    const { shownDrives, shownFirmware: firmwareVersion } = this.hardwareOf(name);
    return [1, 2, 3].map((slot) => ({
      slot: String(slot),
      ...(slot <= shownDrives ? { status: "Ready", firmwareVersion } : { status: "Offline" }),
    }));
  }

  /** The next thing that the eviction controller, the kubelet, the DaemonSet or the node manager would do. */
  #podMove(name: string) {
    const pod = this.manager(name);
    const key = `nnf-system/${pod?.metadata.name}`;
    if (pod && !pod.metadata.deletionTimestamp && this.hasDrain(name, "NoExecute")) {
      return () => this.store.patch("pods", key, { metadata: { deletionTimestamp: this.time.iso() } });
    }
    if (!this.isUp(name)) return undefined;
    if (!pod) return this.hasDrain(name) ? undefined : () => this.#startManager(name);
    if (pod.metadata.deletionTimestamp) return () => this.store.remove("pods", key);
    const nnf = this.store.raw("nnfnodes", name);
    if (nnf.spec.pod !== pod.metadata.name) return () => this.#putNnfNode(name, pod.metadata.name, "Starting");
    return nnf.status.status === "Ready" ? undefined : () => this.#putNnfNode(name, pod.metadata.name, "Ready");
  }
}
