// The simulated machine room: rabbits, with NNF's and Kubernetes' controllers. It holds the truth that the checks go by,
// and works that out with none of Warren's code.
import { Acts, type Author, withTool } from "../people/acts";
import { Hardware, type Report } from "./hardware";
import { type Json, ObjectStore } from "./objects";
import { FOREIGN_TAINT, OWN_TAINT, Pods } from "./pods";
import { RabbitFaults } from "./rabbit-faults";
import type { Dice, Time } from "./time";

export const DRAIN = "cray.nnf.node.drain";
export const FLUX_NOTICES_WITHIN = 5000;

export type JobKind = "storage" | "cores" | "mgs" | "container" | "persistentdw" | "creates" | "destroys";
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
  /** When it was last neither disabled nor drained, and when last not drained. */
  freeUntil: number;
  undrainedUntil: number;
  bootedAt: number;
  servingSince: number | null;
  safeUntil: number;
  putBackAt: number;
  /** When it was last enabled. */
  enabledAt: number;
  /** When it was last disabled or drained. */
  takenOutAt: number;
  jobsChangedAt: number;
  servingUntil: number;
  drainNotedUntil: number;
  testingUntil: number;
  fencedAt: number;
  /** When its Storage last began to say that a reboot is required. */
  flaggedAt: number;
  changedAt: number;
  /** When its node manager last told of a change in its drives or links. */
  reportedAt: number;
}

/** A stretch in which a Node had a bad condition. */
export type Spell = { rabbit: string; condition: "hot" | "unreachable"; from: number; until: number | null };

/** Flux goes by a rabbit's status only for a job that asks it for space. */
export const isPlacedAnywhere = ({ kind }: Job) => ["container", "persistentdw", "destroys"].includes(kind);

export class World {
  readonly store: ObjectStore;
  readonly pods: Pods;
  readonly faults: RabbitFaults;
  readonly acts: Acts;
  readonly jobs = new Set<Job>();
  readonly past = new Map<string, Past>();
  readonly spells: Spell[] = [];
  /** How long NNF's controller takes to carry a change over to the status. */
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
      const long = -Infinity;
      const hardware = new Hardware(name, [dice.between(1, 9), dice.between(10, 18)]);
      this.#hardware.set(name, hardware);
      this.#copied.set(name, hardware.report);
      this.past.set(name, {
        readyUntil: long,
        outSince: null,
        outUntil: long,
        safeUntil: long,
        putBackAt: long,
        enabledAt: long,
        takenOutAt: long,
        jobsChangedAt: long,
        servingUntil: long,
        lostToFluxUntil: long,
        lostToFluxSince: null,
        cordonedUntil: long,
        freeUntil: long,
        undrainedUntil: long,
        bootedAt: long,
        servingSince: null,
        drainNotedUntil: long,
        testingUntil: long,
        fencedAt: long,
        flaggedAt: long,
        changedAt: long,
        reportedAt: long,
      });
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
  isWithheld = (name: string) => this.isDisabled(name) || this.hasDrain(name);
  isHeld = (name: string) => this.isWithheld(name) || this.isCordoned(name);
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
  manager = (name: string) => this.pods.manager(name);
  hardwareOf = (name: string) => this.#hardware.get(name) as Hardware;
  /** The report of the node manager that the Storage has. */
  copiedReport = (name: string) => this.#copied.get(name) as Report;
  pastOf = (name: string) => this.past.get(name) as Past;
  fluxMayPlaceOn = (name: string) =>
    this.readsReady(name) || this.time.now - this.pastOf(name).readyUntil < FLUX_NOTICES_WITHIN;
  isSafe = (name: string) =>
    this.hasDrain(name) &&
    this.isUp(name) &&
    !this.fluxMayPlaceOn(name) &&
    !this.manager(name) &&
    this.jobsOn(name).length === 0;

  /** A node manager runs, and what it has written is its own. */
  isReporting = (name: string) => this.isUp(name) && this.pods.hasStarted(name);
  /** Nothing hides a fault, and the Storage has all that the node manager knows. */
  isInPlainSight = (name: string) =>
    this.isReporting(name) &&
    !this.hasDrain(name) &&
    !this.isTesting(name) &&
    !this.pods.nextMove(name) &&
    !this.#statusFor(name) &&
    !this.#isCopyDue(name);
  isServing = (name: string) => this.isReporting(name) && this.store.raw("nnfnodes", name).status.status === "Ready";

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
    if (!this.isWithheld(name)) past.freeUntil = now;
    if (!this.hasDrain(name)) past.undrainedUntil = now;
    if (this.isOut(name)) past.outUntil = now;
    past.outSince = this.isOut(name) ? (past.outSince ?? now) : null;
    return past;
  }

  /** Every change to a rabbit goes through here, so that its past is kept and the controllers follow. */
  change<Result>(name: string, make: () => Result): Result {
    const held = () => [this.isDisabled(name), this.hasDrain(name), this.isCordoned(name)];
    this.look(name);
    const [before, { report }] = [held(), this.hardwareOf(name)];
    const result = make();
    if (report !== this.hardwareOf(name).report) this.pastOf(name).reportedAt = this.time.now;
    const [enabled, undrained, uncordoned] = held().map((is, at) => before[at] && !is);
    if (enabled || undrained || uncordoned) this.pastOf(name).putBackAt = this.time.now;
    if (held().some((is, at) => at < 2 && is && !before[at])) this.pastOf(name).takenOutAt = this.time.now;
    if (enabled) this.pastOf(name).enabledAt = this.time.now;
    this.#keepSpell(name, "hot", this.node(name)?.status.conditions.length > 1);
    this.#keepSpell(name, "unreachable", Boolean(this.node(name)) && !this.isUp(name));
    this.look(name).changedAt = this.time.now;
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

  /** With no author it is a write to the status. */
  patch(kind: "storages" | "nodes", name: string, patch: Json, author?: Author) {
    return this.change(name, () => {
      const reply = this.store.patch(kind, name, patch, author?.manager);
      this.acts.update(name, author, patch);
      if (author) this.acts.logRequest(kind, name, patch, author);
      return reply;
    });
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

  /** Cleared directly, it leaves the Storage's `rebootRequired` behind. */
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

  /** In Testing mode the drives and links are frozen too. */
  #isCopyDue = (name: string) => !this.isTesting(name) && this.copiedReport(name) !== this.hardwareOf(name).report;

  #followStatus(name: string) {
    const [wasReady, status] = [this.readsReady(name), this.#statusFor(name)];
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
