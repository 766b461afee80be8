// The simulated machine room: the rabbits, with NNF's and Kubernetes' controllers. It holds the truth that the checks
// go by, and works that out with none of Warren's code.
import { Acts, type Author, withTool } from "../people/acts";
import { Hardware, type Report } from "./hardware";
import { type Json, ObjectStore } from "./objects";
import { FOREIGN_TAINT, OWN_TAINT, Pods } from "./pods";
import { RabbitFaults } from "./rabbit-faults";
import type { Dice, Time } from "./time";

export const DRAIN = "cray.nnf.node.drain";
/** For this long after a rabbit stops reading Ready, Flux may still place a job on it. */
export const FLUX_NOTICES_WITHIN = 5000;

/**
 * How a job depends on a rabbit:
 * - "storage": it has space there.
 * - "cores": it runs on the rabbit's own cores.
 * - "container": it runs on the rabbit's computes, and asks for no space.
 * - "mgs", "persistentdw": it uses the persistent file system there, as its Lustre MGS or as a file system.
 * - "creates", "destroys": it creates or destroys a persistent file system there.
 */
export type JobKind = "storage" | "cores" | "mgs" | "container" | "persistentdw" | "creates" | "destroys";
export interface Job {
  name: string;
  kind: JobKind;
  landedAt: number;
  /** The rabbits that it still depends on. */
  rabbits: Set<string>;
}

/**
 * A rabbit's past. `xUntil` is the last time at which x was true, or -Infinity if it never was. `xSince` is when x last
 * became true, or null if it is false now. Both are current only after `World.updatePast`. The states are those of
 * `World`'s predicates, such as `isOut` and `isSafe`.
 */
export interface Past {
  readyUntil: number;
  outSince: number | null;
  outUntil: number;
  lostToFluxUntil: number;
  lostToFluxSince: number | null;
  cordonedUntil: number;
  /** Free is neither disabled nor drained. */
  freeUntil: number;
  undrainedUntil: number;
  bootedAt: number;
  servingSince: number | null;
  safeUntil: number;
  /** When it was last enabled, undrained or uncordoned. */
  putBackAt: number;
  enabledAt: number;
  /** When it was last disabled or drained. */
  takenOutAt: number;
  jobsChangedAt: number;
  servingUntil: number;
  /** When its Storage last had the annotation `drain_reason`. */
  drainReasonUntil: number;
  testingUntil: number;
  fencedAt: number;
  /** When its Storage last began to say that a reboot is required. */
  flaggedAt: number;
  changedAt: number;
  /** When its node manager last reported a change in its drives, links or firmware. */
  reportedAt: number;
}

const emptyPast = (): Past => ({
  readyUntil: -Infinity,
  outSince: null,
  outUntil: -Infinity,
  safeUntil: -Infinity,
  putBackAt: -Infinity,
  enabledAt: -Infinity,
  takenOutAt: -Infinity,
  jobsChangedAt: -Infinity,
  servingUntil: -Infinity,
  lostToFluxUntil: -Infinity,
  lostToFluxSince: null,
  cordonedUntil: -Infinity,
  freeUntil: -Infinity,
  undrainedUntil: -Infinity,
  bootedAt: -Infinity,
  servingSince: null,
  drainReasonUntil: -Infinity,
  testingUntil: -Infinity,
  fencedAt: -Infinity,
  flaggedAt: -Infinity,
  changedAt: -Infinity,
  reportedAt: -Infinity,
});

/** A stretch of time in which a Node had a condition that a rule can act on. */
export type Spell = { rabbit: string; condition: "hot" | "unreachable"; from: number; until: number | null };

/** Whether Flux places the job whatever the rabbit's status. It consults that only for a job that asks for space. */
export const isPlacedAnywhere = ({ kind }: Job) => ["container", "persistentdw", "destroys"].includes(kind);

export class World {
  readonly store: ObjectStore;
  readonly pods: Pods;
  readonly faults: RabbitFaults;
  readonly acts: Acts;
  readonly jobs = new Set<Job>();
  readonly past = new Map<string, Past>();
  readonly spells: Spell[] = [];
  /** How long NNF's controller takes to bring a Storage's status up to date. */
  statusLag = () => this.dice.between(5, 80);
  onJob = (_job: Job) => {};
  onLeftReady = (_rabbit: string) => {};
  /** The rabbits whose pods a disruption budget lets nobody evict. */
  readonly budgetsSpent = new Set<string>();
  readonly #copied = new Map<string, Report>();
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
    this.pods = new Pods(this, time, dice.id);
    this.acts = new Acts(this, time);
    this.faults = new RabbitFaults(this, time);
    for (const name of names) {
      const hardware = new Hardware(name, [dice.between(1, 9), dice.between(10, 18)]);
      this.#hardware.set(name, hardware);
      this.#copied.set(name, hardware.report);
      this.past.set(name, emptyPast());
      this.store.put("storages", {
        metadata: { name, namespace: "default" },
        spec: { state: "Enabled", mode: "Live" },
        status: { status: "Ready", ...hardware.report.inStorage },
      });
      this.register(name);
      this.pods.populate(name);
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
  hasForeignTaint = (name: string) => this.taints(name).some(({ key }) => key === FOREIGN_TAINT.key);
  /** A person, a rule or Flux has kept it from Flux. */
  isWithheld = (name: string) => this.isDisabled(name) || this.hasDrain(name);
  /** Someone has taken it out in any way, which includes a cordon. */
  isHeld = (name: string) => this.isWithheld(name) || this.isCordoned(name);
  isFenced = (name: string) => this.store.raw("nnfnodes", name).status.fenced === true;
  isTesting = (name: string) => this.storage(name).spec.mode === "Testing";
  /** It is enabled, but Testing mode has frozen its status at Disabled. */
  isStuckAtDisabled = (name: string) =>
    this.isTesting(name) && !this.isDisabled(name) && this.storage(name).status.status === "Disabled";
  /** A drain has removed NNF's pods, or is removing them. */
  isEvicted = (name: string) =>
    this.hasDrain(name, "NoExecute") ||
    (this.scoped && this.hasDrain(name) && (!this.manager(name) || "deletionTimestamp" in this.manager(name).metadata));
  readsReady = (name: string) => this.storage(name).status.status === "Ready";
  /** Flux cannot use it, whether because of someone's act or of a fault. Flux ignores a cordon. */
  isLostToFlux = (name: string) =>
    this.isDisabled(name) || this.hasDrain(name) || !this.isUp(name) || !this.readsReady(name);
  /** It counts against the limits. */
  isOut = (name: string) => this.isLostToFlux(name) || this.isCordoned(name);
  jobsOn = (name: string) => [...this.jobs].filter(({ rabbits }) => rabbits.has(name));
  manager = (name: string) => this.pods.manager(name);
  hardwareOf = (name: string) => this.#hardware.get(name) as Hardware;
  /** The node manager's report as NNF's controller last copied it to the Storage. */
  copiedReport = (name: string) => this.#copied.get(name) as Report;
  pastOf = (name: string) => this.past.get(name) as Past;
  fluxMayPlaceOn = (name: string) =>
    this.readsReady(name) || this.time.now - this.pastOf(name).readyUntil < FLUX_NOTICES_WITHIN;
  /** Safe to power off. */
  isSafe = (name: string) =>
    this.hasDrain(name) &&
    this.isUp(name) &&
    !this.fluxMayPlaceOn(name) &&
    !this.manager(name) &&
    this.jobsOn(name).length === 0;

  /** A node manager is running, and the NnfNode's status is from that one and not from an earlier one. */
  isReporting = (name: string) => this.isUp(name) && this.pods.hasStarted(name);
  /** Nothing could hide a fault, and the Storage is up to date with all that the node manager knows. */
  isInPlainSight = (name: string) =>
    this.isReporting(name) &&
    !this.hasDrain(name) &&
    !this.isTesting(name) &&
    !this.pods.nextMove(name) &&
    !this.#statusFor(name) &&
    !this.#isCopyDue(name);
  isServing = (name: string) => this.isReporting(name) && this.store.raw("nnfnodes", name).status.status === "Ready";

  /** Brings the times in a rabbit's past up to now, and returns it. */
  updatePast(name: string) {
    const past = this.pastOf(name);
    const { now } = this.time;
    if (this.readsReady(name)) past.readyUntil = now;
    if (this.isSafe(name)) past.safeUntil = now;
    if (this.isServing(name)) past.servingUntil = now;
    past.servingSince = this.isServing(name) ? (past.servingSince ?? now) : null;
    if (this.isTesting(name)) past.testingUntil = now;
    if (this.storage(name).metadata.annotations?.drain_reason) past.drainReasonUntil = now;
    if (this.isLostToFlux(name)) past.lostToFluxUntil = now;
    past.lostToFluxSince = this.isLostToFlux(name) ? (past.lostToFluxSince ?? now) : null;
    if (this.isCordoned(name)) past.cordonedUntil = now;
    if (!this.isWithheld(name)) past.freeUntil = now;
    if (!this.hasDrain(name)) past.undrainedUntil = now;
    if (this.isOut(name)) past.outUntil = now;
    past.outSince = this.isOut(name) ? (past.outSince ?? now) : null;
    return past;
  }

  /** Every change to a rabbit must go through here, so that its past is kept and the controllers react. */
  change<Result>(name: string, make: () => Result): Result {
    const flags = () => ({
      disabled: this.isDisabled(name),
      drained: this.hasDrain(name),
      cordoned: this.isCordoned(name),
    });
    const past = this.updatePast(name);
    const was = flags();
    const { report } = this.hardwareOf(name);
    const result = make();
    const is = flags();
    const { now } = this.time;
    if (report !== this.hardwareOf(name).report) past.reportedAt = now;
    const enabled = was.disabled && !is.disabled;
    if (enabled || (was.drained && !is.drained) || (was.cordoned && !is.cordoned)) past.putBackAt = now;
    if ((is.disabled && !was.disabled) || (is.drained && !was.drained)) past.takenOutAt = now;
    if (enabled) past.enabledAt = now;
    this.#keepSpell(name, "hot", this.node(name)?.status.conditions.length > 1);
    this.#keepSpell(name, "unreachable", Boolean(this.node(name)) && !this.isUp(name));
    this.updatePast(name).changedAt = this.time.now;
    this.acts.update(name);
    this.faults.update(name);
    if (this.#statusFor(name) || this.#isCopyDue(name))
      this.#soon(`status ${name}`, this.statusLag(), () => this.#followStatus(name));
    if (this.pods.nextMove(name))
      this.#soon(`pods ${name}`, this.dice.between(20, 2500), () =>
        this.change(name, () => this.pods.nextMove(name)?.()),
      );
    return result;
  }

  /** With no `author` it stands for a controller's write to the status. */
  patch(kind: "storages" | "nodes", name: string, patch: Json, author?: Author) {
    return this.change(name, () => {
      const reply = this.store.patch(kind, name, patch, author?.manager);
      this.acts.update(name, author, patch);
      if (author) this.acts.logRequest(kind, name, patch, author);
      return reply;
    });
  }

  /** Creates the rabbit's Node, as its kubelet does after a boot. */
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

  /**
   * Sets the Node's Ready condition. kube-controller-manager then rewrites the whole list of taints, as it really does.
   */
  setUp(name: string, up: boolean, rebooted = false) {
    const node = this.node(name);
    if (!node || this.isUp(name) === up || (up && !this.hardwareOf(name).boots)) return;
    if (rebooted) this.pastOf(name).bootedAt = this.time.now;
    const conditions = [
      { type: "Ready", status: up ? "True" : "Unknown", lastTransitionTime: this.time.iso() },
      ...node.status.conditions.slice(1),
    ];
    this.patch("nodes", name, { status: { conditions, ...(rebooted && { nodeInfo: { bootID: this.dice.id() } }) } });
    const unreachable = { key: "node.kubernetes.io/unreachable", effect: "NoSchedule" };
    const taints = [...this.taints(name).filter(({ key }) => key !== unreachable.key), ...(up ? [] : [unreachable])];
    this.patch("nodes", name, { spec: { taints } }, withTool("kube-controller-manager", "system:node-controller"));
  }

  setHot(name: string, hot: boolean) {
    const [ready, was] = this.node(name)?.status.conditions ?? [];
    if (!ready || Boolean(was) === hot) return;
    const more = hot ? [{ type: "Hot", status: "True", lastTransitionTime: this.time.iso() }] : [];
    this.patch("nodes", name, { status: { conditions: [ready, ...more] } });
  }

  /** Sets the fence on the NnfNode. Clearing it this way leaves `rebootRequired` set on the Storage. */
  setFenced(name: string, fenced: boolean) {
    if (fenced === this.isFenced(name)) return;
    if (fenced) this.pastOf(name).fencedAt = this.time.now;
    this.change(name, () => this.store.patch("nnfnodes", name, { status: { fenced } }));
  }

  #keepSpell(rabbit: string, condition: Spell["condition"], holds: boolean) {
    const open = this.spells.find((one) => one.rabbit === rabbit && one.condition === condition && one.until === null);
    if (open && !holds) open.until = this.time.now;
    if (!open && holds) this.spells.push({ rabbit, condition, from: this.time.now, until: null });
  }

  /** Runs `run` after the delay, unless something with the same name is scheduled already. */
  #soon(what: string, delay: number, run: () => void) {
    if (this.#pending.has(what)) return;
    this.#pending.add(what);
    this.time.after(delay, () => {
      this.#pending.delete(what);
      run();
    });
  }

  /** What nnf-sos would write to the Storage's status, with its tests in its order. Undefined if that is up to date. */
  #statusFor(name: string): { status: string; rebootRequired?: boolean } | undefined {
    const { status: was, rebootRequired } = this.storage(name).status;
    const changeTo = (status: string) => (status === was ? undefined : { status });
    if (this.isDisabled(name)) return changeTo("Disabled");
    if (this.isTesting(name)) return undefined;
    // Enabling a rabbit clears its fence, whether or not it was rebooted.
    const isJustEnabled = was === "Disabled";
    if (this.isFenced(name) && !isJustEnabled)
      return was === "Degraded" && rebootRequired ? undefined : { status: "Degraded", rebootRequired: true };
    const whileUp = this.hasDrain(name) ? "Drained" : this.store.raw("nnfnodes", name).status.status;
    const withNode = this.isUp(name) ? whileUp : "Offline";
    // With no Node, nnf-sos leaves the status as it is.
    const status = this.node(name) ? withNode : was;
    const clearsFence = isJustEnabled && (rebootRequired || this.isFenced(name));
    return clearsFence ? { status, rebootRequired: false } : changeTo(status);
  }

  /** Whether the Storage's drives and links lag behind the node manager's report. Testing mode freezes them. */
  #isCopyDue = (name: string) => !this.isTesting(name) && this.copiedReport(name) !== this.hardwareOf(name).report;

  #followStatus(name: string) {
    const wasReady = this.readsReady(name);
    const status = this.#statusFor(name);

    const report = this.#isCopyDue(name) ? this.hardwareOf(name).report : undefined;
    if (!status && !report) return;
    if (status) this.tell(`${name} now reads ${status.status}`);
    if (status?.rebootRequired === false) this.setFenced(name, false);
    if (status?.rebootRequired) this.pastOf(name).flaggedAt = this.time.now;
    if (report) this.#copied.set(name, report);
    this.patch("storages", name, { status: { ...status, ...report?.inStorage } });
    if (status && wasReady) this.onLeftReady(name);
  }
}
