// Chooses what happens. Races need things to happen close together, so much of it is aimed at one rabbit, and at the
// moments at which Warren is about to act.
import { KINDS } from "@/lib/cluster/kinds";
import { isUnfinished } from "@/lib/maintenance/progress";
import type { Action } from "@/lib/maintenance/situation";
import type { History } from "./history";
import { Faults } from "./network";
import { scenesOf } from "./scenes";
import type { Site } from "./site";
import { DRAIN, FLUX_NOTICES_WITHIN, type JobKind } from "./world";

const ACTIONS: [number, Action][] = [
  [10, "drain"],
  [4, "disable"],
  [5, "restore"],
  [2, "enable"],
  [1.5, "undrain"],
  [1, "cordon"],
  [0.7, "uncordon"],
  [0.4, "clear-pods"],
];
const JOBS: [number, JobKind][] = [
  [6, "storage"],
  [1, "cores"],
  [1, "mgs"],
  [1, "container"],
  [0.5, "persistentdw"],
];

export class Director {
  calm = false;
  /** Happens once, when Warren next sends a write. */
  whenSent: (() => void) | undefined;
  readonly #focus: string;

  constructor(private readonly history: History) {
    const { dice, world, time } = history;
    this.#focus = dice.pick(["r1", "r2"]);
    history.checks.writes.onSent = () => {
      const happen = this.whenSent;
      this.whenSent = undefined;
      if (!this.calm) happen?.();
    };
    world.onLeftReady = (name) => {
      if (dice.chance(0.25)) time.after(dice.between(0, FLUX_NOTICES_WITHIN - 1), () => this.placeJob([name]));
    };
  }

  async makeMischief() {
    const { dice, time, checks, sites, world, planning } = this.history;
    // Each history leans its own way, and a third have no fault at all, where the checks can be strictest.
    const lean = () => dice.pick([0, 0.5, 1, 1, 3]);
    const faulty = dice.chance(0.67);
    checks.faultFree = !faulty;
    const events: [number, () => void][] = [
      [8, () => this.#request()],
      [4 * lean(), () => this.placeJob(dice.chance(0.3) ? [this.#rabbit(), dice.pick(world.names)] : [this.#rabbit()])],
      [1 * lean(), () => this.history.people.cancel(dice.pick(sites), this.#person())],
      [2, () => this.history.people.answer(dice.pick(sites), this.#person(), dice.pick([10, 3000]))],
      [2 * lean(), () => this.#otherTool()],
      [1.5 * lean(), () => this.#hardware()],
      [this.history.hasRules ? 3 : 0, () => this.#rules()],
      [planning ? 5 : 0, () => planning?.request(this.#focus)],
      [planning ? 3 : 0, () => planning?.steer()],
      [faulty ? 4 : 0, () => this.#fault(dice.pick(sites))],
    ];
    if (faulty && dice.chance(0.2)) for (const site of sites) site.fragility = 0.01;
    for (const name of world.names) if (dice.chance(0.2)) this.placeJob([name]);
    const scenes = scenesOf(this.history, this, this.#focus);
    const [title, play] = dice.pick(faulty && dice.chance(0.65) ? scenes.faulty : scenes.faultless);
    if (dice.chance(0.6)) {
      this.history.tell(`A scene: ${title}`);
      play();
      await time.pass(dice.pick([0, 5000, 20_000]));
    }
    planning?.request(this.#focus);
    for (let left = dice.between(2, 18); left > 0; left--) {
      dice.weighted(events)();
      await time.pass(dice.pick([0, 30, 300, 1500, 4000, 9000, 13_000]));
      checks.asItGoes();
    }
  }

  /** A rabbit that cannot be read and a refusal to unmark stay: neither may hold anything else up. */
  calmDown() {
    const { sites, world, dice } = this.history;
    this.calm = true;
    world.statusLag = () => dice.between(5, 80);
    for (const site of sites) {
      Object.assign(site.faults, {
        failing: 0,
        slow: 0,
        slowPods: false,
        slowWrites: false,
        down: false,
        tooManyRequests: false,
        watchLag: {},
      });
      Object.assign(site, { fragility: 0, slowDisk: false, webhookFails: false });
    }
  }

  tidyUp() {
    const { sites, world, people, tell, hasRules, planning } = this.history;
    tell("Someone tidies up");
    for (const job of world.jobs) world.endJob(job);
    const active = sites.flatMap(({ life }) => life?.engine.services.operations.active().filter(isUnfinished) ?? []);
    for (const site of sites) {
      site.faults.brokenRabbit = null;
      if (hasRules) people.setRules(site, "resume");
      people.answer(site, "alice", 0);
      planning?.tidyUp(site);
    }
    for (const name of world.names) {
      if (!world.node(name)) world.change(name, () => world.register(name));
      world.setUp(name, true);
      // Putting back a rabbit that has a step cancels that, so it is done only where they block each other.
      const own = active.filter(({ rabbit }) => rabbit === name);
      if (world.isHeld(name) && own.every(({ waiting }) => waiting?.on === "slot" || waiting?.on === "operation"))
        this.#putBack(name);
    }
  }

  #rabbit() {
    const { dice, world } = this.history;
    return dice.chance(0.55) ? this.#focus : dice.pick(world.names);
  }

  #person() {
    return this.history.dice.weighted([
      [6, "alice"],
      [3, "bob"],
      [1, "viewer"],
    ] as const);
  }

  #for(milliseconds: number, undo: () => void) {
    this.history.time.after(milliseconds, () => this.calm || undo());
  }

  #request() {
    const { dice, people, sites, time } = this.history;
    const [site, action] = [dice.pick(sites), dice.weighted(ACTIONS)];
    const targets = dice.chance(0.65) ? this.#rabbit() : dice.pick(["r[1-3]", "r[1-3]", "r[1-5]", "r[2-4]"]);
    const force = action === "drain" && dice.chance(0.25);
    people.request(
      site,
      this.#person(),
      { action, targets, force, override: dice.chance(0.07) },
      dice.pick([5, 5, 300, 2500]),
    );
    // Jobs that land around a forced drain raise questions, and change them.
    for (let count = force ? dice.between(0, 3) : 0; count > 0; count--)
      time.after(dice.between(0, 9000), () => this.placeJob([this.#focus]));
  }

  placeJob(rabbits: string[]) {
    const { dice, world, time } = this.history;
    const job = !this.calm && world.placeJob(dice.weighted(JOBS), [...new Set(rabbits)]);
    if (!job) return;
    if (dice.chance(0.6)) time.after(dice.between(500, 25_000), () => world.endJob(job));
    else time.after(dice.between(500, 15_000), () => world.jobs.has(job) && world.hangInTeardown(job));
  }

  #putBack(name: string) {
    const { world, tell } = this.history;
    tell(`Someone puts ${name} back with kubectl`);
    this.#untaint(name, DRAIN);
    if (world.node(name)?.spec.unschedulable) this.#write("uncordon", "nodes", name, { spec: { unschedulable: null } });
    if (world.isDisabled(name)) this.#write("enable", "storages", name, { spec: { state: "Enabled" } });
  }

  #write(what: string, kind: "storages" | "nodes", name: string, patch: object, manager = "kubectl") {
    const { world, checks } = this.history;
    if (kind === "nodes" && !world.node(name)) return;
    if (what === "enable") checks.fluxReasons.delete(world.storage(name).metadata.annotations?.disable_reason);
    checks.writes.byOthers.push({ what, rabbit: name, at: this.history.time.now });
    world.patch(kind, name, patch, manager);
  }

  #untaint(name: string, key: string) {
    const taints = this.history.world.taints(name);
    if (taints.some((taint) => taint.key === key))
      this.#write("undrain", "nodes", name, { spec: { taints: taints.filter((taint) => taint.key !== key) } });
  }

  #taint(name: string, key: string, effects: string[]) {
    const taints = [...this.history.world.taints(name), ...effects.map((effect) => ({ key, value: "true", effect }))];
    this.#write(key === DRAIN ? "drain" : "taint", "nodes", name, { spec: { taints } });
  }

  addOwnTaint(name: string) {
    this.history.tell(`Someone adds a taint of their own to ${name}`);
    this.#taint(name, `example.com/${this.history.dice.id()}`, ["PreferNoSchedule"]);
  }

  enableForAMoment(name: string) {
    const { world, tell, time, dice } = this.history;
    if (!world.isDisabled(name)) return;
    tell(`Someone enables ${name} for a moment`);
    this.#write("enable", "storages", name, { spec: { state: "Enabled" } });
    time.after(dice.between(100, 600), () => this.#write("disable", "storages", name, { spec: { state: "Disabled" } }));
  }

  #otherTool() {
    const { dice, world, tell, checks } = this.history;
    const [name, reason] = [this.#rabbit(), `outside-${dice.id()}.`];
    const disable = (date: string) => {
      const annotations = { disable_reason: reason, disable_date: date };
      this.#write(
        "disable",
        "storages",
        name,
        { metadata: { annotations }, spec: { state: "Disabled" } },
        "OpenAPI-Generator",
      );
    };
    const [what, act] = dice.pick<[string, () => unknown]>([
      [`nnf rabbit disables ${name}, for "${reason}"`, () => disable("2026-03-02T12:00:00")],
      [
        `Flux disables ${name}, for "${reason}"`,
        () => (world.isDisabled(name) || checks.fluxReasons.add(reason), disable("2026-03-02 12:00:00.1")),
      ],
      [
        `Someone gives ${name} the reason "${reason}"`,
        () => this.#write("reason", "storages", name, { metadata: { annotations: { disable_reason: reason } } }),
      ],
      [
        `Someone drains ${name} with kubectl`,
        () => world.hasDrain(name) || this.#taint(name, DRAIN, ["NoSchedule", "NoExecute"]),
      ],
      ["", () => this.addOwnTaint(name)],
      ["", () => (this.whenSent = () => this.#otherTool())],
      [`Someone cordons ${name}`, () => this.#write("cordon", "nodes", name, { spec: { unschedulable: true } })],
      ["", () => this.#putBack(name)],
      ["", () => this.enableForAMoment(name)],
    ]);
    if (what) tell(what);
    act();
  }

  #hardware() {
    const { dice, world, tell, time } = this.history;
    const names = dice.chance(0.3) ? world.names.slice(1, 3) : [this.#rabbit()];
    const how = dice.weighted([
      [3, "is unreachable"],
      [2, "reboots"],
      [1, "registers again"],
    ] as const);
    for (const name of names) {
      tell(`${name} ${how}`);
      if (how === "registers again") world.change(name, () => world.store.remove("nodes", name));
      else world.setUp(name, false);
      this.#for(dice.pick([500, 3000, 20_000]), () => {
        tell(`${name} is up`);
        if (world.node(name)) world.setUp(name, true, how === "reboots");
        else world.change(name, () => world.register(name));
      });
    }
    if (dice.chance(0.1))
      time.after(
        dice.between(0, 5000),
        () =>
          this.history.people.lostRightsAt.has("bob") ||
          (tell("bob loses his rights"), this.history.people.lostRightsAt.set("bob", time.now)),
      );
  }

  #rules() {
    const { dice, world, tell, people, sites } = this.history;
    if (dice.chance(0.15)) return people.setRules(dice.pick(sites), dice.pick(["pause", "resume"] as const));
    const hot = dice.chance(0.75);
    for (const name of dice.chance(0.4) ? world.names : [this.#rabbit()]) {
      tell(`${name} is ${hot ? "" : "no longer "}Hot`);
      world.setHot(name, hot);
    }
  }

  setFaults(
    site: Site,
    what: string,
    changes: Partial<Faults>,
    lasts = this.history.dice.pick([2500, 10_000, 40_000]),
  ) {
    this.history.tell(`For ${lasts / 1000} s, ${what} for ${site.name}`);
    Object.assign(site.faults, changes);
    const usual = Object.entries(new Faults()).filter(([key]) => key in changes);
    this.#for(lasts, () => Object.assign(site.faults, Object.fromEntries(usual)));
  }

  breakReads(site: Site, name: string) {
    this.history.tell(`Reads of ${name} fail for ${site.name}`);
    site.faults.brokenRabbit = name;
  }

  stepClock(site: Site) {
    const step = this.history.dice.pick([60_000, -3_600_000]);
    this.history.tell(`${site.name}'s clock steps by ${step / 1000} s`);
    site.clockError += step;
  }

  lagStatus(lag: number) {
    const { tell, world, dice } = this.history;
    tell(`For 30 s, NNF's status lags by ${lag / 1000} s`);
    world.statusLag = () => lag;
    this.#for(30_000, () => (world.statusLag = () => dice.between(5, 80)));
  }

  #fault(site: Site) {
    const { dice, tell, checks, marks } = this.history;
    const set = (what: string, changes: Partial<Faults>) => () => this.setFaults(site, what, changes);
    const cut = (silently: boolean, share = 1) =>
      [...site.faults.cut].forEach((one) => dice.chance(share) && one(silently));
    const watchLag = Object.fromEntries(KINDS.map((kind) => [kind, dice.pick([0, 0, 1000, 6000, 14_000])]));
    const spoil = (what: string, part: "slowDisk" | "webhookFails") => () => {
      tell(`For 20 s, ${site.name}'s ${what}`);
      site[part] = true;
      checks.postsWereLost ||= part === "webhookFails";
      this.#for(20_000, () => (site[part] = false));
    };
    const outage = () => {
      this.setFaults(site, "the API server is down", { down: true });
      cut(false);
      checks.noteOutage(site);
    };
    dice.weighted<() => unknown>([
      [3, set("a quarter of all requests fail", { failing: 0.25 })],
      [3, set("requests are slow", { slow: 0.5 })],
      [1.5, set("pods take 8 s to list", { slowPods: true })],
      [3, set(`watches lag by ${JSON.stringify(watchLag)}`, { watchLag })],
      [1, set("every request is told to wait 30 s", { tooManyRequests: true })],
      [marks ? 1.5 : 0, set("removing the waiting mark is refused", { refusesUnmarking: true })],
      [1.5, outage],
      [1.5, () => (tell(`Some of ${site.name}'s watches go silent`), cut(true, 0.5))],
      // Not in this very turn, as a request that has just begun would outlive it.
      [2, () => this.history.time.after(1, () => site.crash())],
      [0.7, () => this.breakReads(site, this.#rabbit())],
      [1, spoil("disk is slow", "slowDisk")],
      [0.5, spoil("webhook fails", "webhookFails")],
      [1.5, () => this.stepClock(site)],
      [2, () => this.lagStatus(dice.pick([3000, 12_000, 25_000]))],
    ])();
  }
}
