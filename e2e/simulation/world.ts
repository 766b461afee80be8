// The simulated machine room: rabbits, with NNF's and Kubernetes' controllers. It holds the truth that the checks go by,
// and works that out with none of Warren's code.
import { type Json, ObjectStore } from "./objects";
import type { Dice, Time } from "./time";

export const DRAIN = "cray.nnf.node.drain";
export const FLUX_NOTICES_WITHIN = 5000;
export const NNF_NAMESPACE = "nnf-system";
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
export interface Past {
  readyUntil: number;
  outSince: number | null;
  outUntil: number;
  /** As `outUntil`, but a cordon does not count. */
  lostToFluxUntil: number;
  lostToFluxSince: number | null;
  cordonedUntil: number;
  bootedAt: number;
  servingSince: number | null;
  safeUntil: number;
  putBackAt: number;
  /** When it was last enabled. */
  enabledAt: number;
  jobsChangedAt: number;
  servingUntil: number;
  drainNotedUntil: number;
  testingUntil: number;
  fencedAt: number;
  changedAt: number;
}

/** A stretch in which a Node had a bad condition. */
export type Spell = { rabbit: string; condition: "hot" | "unreachable"; from: number; until: number | null };

/** What is in the rabbit, and what its node manager found when it last started. */
type Hardware = { drives: number; firmware: string; shownDrives: number; shownFirmware: string };

export const isPlacedAnywhere = ({ kind }: Job) => kind === "container" || kind === "persistentdw";

export class World {
  readonly store: ObjectStore;
  readonly jobs = new Set<Job>();
  readonly past = new Map<string, Past>();
  readonly spells: Spell[] = [];
  /** How long NNF's controller takes to carry a change over to the status. */
  statusLag = () => this.dice.between(5, 80);
  onJob = (_job: Job) => {};
  onLeftReady = (_rabbit: string) => {};
  /** The rabbits whose pods a disruption budget lets nobody evict. */
  readonly budgetsSpent = new Set<string>();
  readonly #managers = new Map<string, string>();
  readonly #hardware = new Map<string, Hardware>();
  readonly #pending = new Set<string>();

  constructor(
    private readonly time: Time,
    private readonly dice: Dice,
    private readonly tell: (words: string) => void,
    readonly names: string[],
    /** Whether Warren runs with `--drain-scope namespaces`. */
    readonly scoped: boolean,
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
        enabledAt: long,
        jobsChangedAt: long,
        servingUntil: long,
        lostToFluxUntil: long,
        lostToFluxSince: null,
        cordonedUntil: long,
        bootedAt: long,
        servingSince: null,
        drainNotedUntil: long,
        testingUntil: long,
        fencedAt: long,
        changedAt: long,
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
      if (scoped) this.#startBystander(name);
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
  isCordoned = (name: string) => this.node(name)?.spec.unschedulable === true;
  isHeld = (name: string) => this.isDisabled(name) || this.hasDrain(name) || this.isCordoned(name);
  isFenced = (name: string) => this.store.raw("nnfnodes", name).status.fenced === true;
  isTesting = (name: string) => this.storage(name).spec.mode === "Testing";
  isStuckAtDisabled = (name: string) =>
    this.isTesting(name) && !this.isDisabled(name) && this.storage(name).status.status === "Disabled";
  /** A drain has removed NNF's pods, or is removing them. */
  isEvicted = (name: string) =>
    this.hasDrain(name, "NoExecute") ||
    (this.scoped && this.hasDrain(name) && (!this.manager(name) || "deletionTimestamp" in this.manager(name).metadata));
  readsReady = (name: string) => this.storage(name).status.status === "Ready";
  isLostToFlux = (name: string) =>
    this.isDisabled(name) || this.hasDrain(name) || !this.isUp(name) || !this.readsReady(name);
  isOut = (name: string) => this.isLostToFlux(name) || this.isCordoned(name);
  jobsOn = (name: string) => [...this.jobs].filter(({ rabbits }) => rabbits.has(name));
  manager = (name: string) => this.store.raw("pods", this.#managers.get(name) ?? "");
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
    past.servingSince = this.isServing(name) ? (past.servingSince ?? now) : null;
    if (this.isTesting(name)) past.testingUntil = now;
    if (this.storage(name).metadata.annotations?.drain_reason) past.drainNotedUntil = now;
    if (this.isLostToFlux(name)) past.lostToFluxUntil = now;
    past.lostToFluxSince = this.isLostToFlux(name) ? (past.lostToFluxSince ?? now) : null;
    if (this.isCordoned(name)) past.cordonedUntil = now;
    if (this.isOut(name)) past.outUntil = now;
    past.outSince = this.isOut(name) ? (past.outSince ?? now) : null;
    return past;
  }

  /** Every change to a rabbit goes through here, so that its past is kept and the controllers follow. */
  change<Result>(name: string, make: () => Result): Result {
    const held = () => [this.isDisabled(name), this.hasDrain(name), this.isCordoned(name)];
    this.look(name);
    const before = held();
    const result = make();
    const [enabled, undrained, uncordoned] = held().map((is, at) => before[at] && !is);
    if (enabled || undrained || uncordoned) this.pastOf(name).putBackAt = this.time.now;
    if (enabled) this.pastOf(name).enabledAt = this.time.now;
    this.#keepSpell(name, "hot", this.node(name)?.status.conditions.length > 1);
    this.#keepSpell(name, "unreachable", Boolean(this.node(name)) && !this.isUp(name));
    this.look(name).changedAt = this.time.now;
    if (this.#statusFor(name)) this.#soon(`status ${name}`, this.statusLag(), () => this.#followStatus(name));
    if (this.#podMove(name))
      this.#soon(`pods ${name}`, this.dice.between(20, 2500), () => this.change(name, () => this.#podMove(name)?.()));
    return result;
  }

  patch(kind: "storages" | "nodes", name: string, patch: Json, manager?: string) {
    return this.change(name, () => this.store.patch(kind, name, patch, manager));
  }

  register(name: string) {
    if (this.past.has(name)) this.pastOf(name).bootedAt = this.time.now;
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
    if (rebooted) this.pastOf(name).bootedAt = this.time.now;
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

  /** Cleared directly, it leaves the Storage's `rebootRequired` behind. */
  setFenced(name: string, fenced: boolean) {
    if (fenced === this.isFenced(name)) return;
    if (fenced) this.pastOf(name).fencedAt = this.time.now;
    this.change(name, () => this.store.patch("nnfnodes", name, { status: { fenced } }));
  }

  terminate(pod: string) {
    this.store.patch("pods", pod, { metadata: { deletionTimestamp: this.time.iso() } });
  }

  #keepSpell(rabbit: string, condition: Spell["condition"], holds: boolean) {
    const open = this.spells.find((one) => one.rabbit === rabbit && one.condition === condition && one.until === null);
    if (open && !holds) open.until = this.time.now;
    if (!open && holds) this.spells.push({ rabbit, condition, from: this.time.now, until: null });
  }

  #soon(what: string, delay: number, run: () => void) {
    if (this.#pending.has(what)) return;
    this.#pending.add(what);
    this.time.after(delay, () => (this.#pending.delete(what), run()));
  }

  /** What nnf-sos would write to the Storage's status, decided in its order. Nothing if it is up to date. */
  #statusFor(name: string): { status: string; rebootRequired?: boolean } | undefined {
    const { status: was, rebootRequired } = this.storage(name).status;
    const changeTo = (status: string) => (status === was ? undefined : { status });
    if (this.isDisabled(name)) return changeTo("Disabled");
    if (this.isTesting(name)) return undefined;
    const isEnabled = was === "Disabled";
    if (this.isFenced(name) && !isEnabled)
      return was === "Degraded" && rebootRequired ? undefined : { status: "Degraded", rebootRequired: true };
    const own = this.hasDrain(name) ? "Drained" : this.store.raw("nnfnodes", name).status.status;
    const status = this.node(name) ? (this.isUp(name) ? own : "Offline") : was;
    const clears = isEnabled && (rebootRequired || this.isFenced(name));
    return clears ? { status, rebootRequired: false } : changeTo(status);
  }

  #followStatus(name: string) {
    const [wasReady, status] = [this.readsReady(name), this.#statusFor(name)];
    if (!status) return;
    this.tell(`${name} now reads ${status.status}`);
    if (status.rebootRequired === false) this.setFenced(name, false);
    this.patch("storages", name, { status });
    if (wasReady) this.onLeftReady(name);
  }

  /** A pod outside the managed namespaces, which only an eviction can remove. */
  #startBystander(name: string) {
    const tolerations = [
      { key: OWN_TAINT.key, operator: "Exists" },
      { effect: "NoExecute", operator: "Exists" },
    ];
    this.store.put("pods", {
      metadata: { name: `agent-${name}`, namespace: "monitoring" },
      spec: { nodeName: name, tolerations },
      status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] },
    });
  }

  #startManager(name: string, status?: string) {
    const pod = `manager-${this.dice.id()}`;
    const tolerations = [{ key: OWN_TAINT.key, operator: "Exists" }];
    this.#managers.set(name, `${NNF_NAMESPACE}/${pod}`);
    // One pod stands for both of NNF's daemons, which a DaemonSet of its own role declares.
    this.store.put("pods", {
      metadata: { name: pod, namespace: NNF_NAMESPACE, labels: { "cray.nnf.node": "true" } },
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
      status: { status, drives, fenced: this.store.raw("nnfnodes", name)?.status.fenced },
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
    const key = `${NNF_NAMESPACE}/${pod?.metadata.name}`;
    if (pod && !pod.metadata.deletionTimestamp && this.hasDrain(name, "NoExecute")) {
      return () => this.terminate(key);
    }
    if (!this.isUp(name)) return undefined;
    if (!pod) return this.hasDrain(name) ? undefined : () => this.#startManager(name);
    if (pod.metadata.deletionTimestamp) return () => this.store.remove("pods", key);
    const nnf = this.store.raw("nnfnodes", name);
    if (nnf.spec.pod !== pod.metadata.name) return () => this.#putNnfNode(name, pod.metadata.name, "Starting");
    return nnf.status.status === "Ready" ? undefined : () => this.#putNnfNode(name, pod.metadata.name, "Ready");
  }
}
