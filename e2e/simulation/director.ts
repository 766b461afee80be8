// Chooses the random events of a history. Races need events close together, so many are aimed at one rabbit (the focus)
// and at the moments when Warren is about to act.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Action } from "@/lib/model/actions/names";
import { breakdownScenes } from "./breakdown-scenes";
import { tryAnythingForbidden } from "./people/forbidden";
import type { History } from "./history";
import { Mishaps } from "./world/mishaps";
import { OtherTools } from "./people/other-tools";
import { scenesOf } from "./scenes";
import type { Site } from "./site";
import { THEMES } from "./themes";
import { FLUX_NOTICES_WITHIN, type JobKind } from "./world/world";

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
  [1, "creates"],
  [0.5, "destroys"],
];

export class Director {
  /** True once the faults have stopped. From then on nothing new goes wrong. */
  calm = false;
  /** Runs once, when Warren next sends a write. */
  whenSent: (() => void) | undefined;
  readonly mishaps: Mishaps;
  readonly otherTools: OtherTools;
  /** Chosen before Warren starts, so that a seed keeps its scene however Warren's code changes. */
  readonly scene: { title: string; play: () => void } | null;
  readonly #focus: string;
  /** Whether Warren's network, disk, clock and process get faults. In a third of the histories they do not. */
  readonly isFaulty: boolean;

  constructor(private readonly history: History) {
    const { dice, world, time } = history;
    this.mishaps = new Mishaps(history, this);
    this.otherTools = new OtherTools(history, this);
    this.#focus = dice.pick(["r1", "r2"]);
    this.isFaulty = dice.chance(0.67);
    this.scene = dice.chance(0.75) ? this.#chooseScene() : null;
    history.checks.writes.onSent = () => {
      const happen = this.whenSent;
      this.whenSent = undefined;
      if (!this.calm) happen?.();
    };
    world.onLeftReady = (name) => {
      if (dice.chance(0.25)) time.after(dice.between(0, FLUX_NOTICES_WITHIN - 1), () => this.placeJob([name]));
    };
  }

  #chooseScene() {
    const { dice, planning, seed } = this.history;
    const scenes = scenesOf(this.history, this, this.#focus);
    const usual = this.isFaulty && dice.chance(0.65) ? scenes.faulty : scenes.faultless;
    const themed = [
      ...(planning ? scenes.planned : []),
      ...(THEMES.breakdowns(seed) ? breakdownScenes(this.history, this, this.#focus) : []),
    ];
    const [title, play] = dice.weighted(themed.length > 0 && dice.chance(0.42) ? themed : usual);
    return { title, play };
  }

  async makeMischief() {
    const { dice, checks, sites, world, planning } = this.history;
    // Each history draws its own weights, so that some have many jobs and others none.
    const lean = () => dice.pick([0, 0.5, 1, 1, 3]);
    const faulty = this.isFaulty;
    const breaks = THEMES.breakdowns(this.history.seed);
    const events: [number, () => void][] = [
      [8, () => this.#request()],
      [
        4 * lean(),
        () => this.placeJob(dice.chance(0.3) ? [this.pickRabbit(), dice.pick(world.names)] : [this.pickRabbit()]),
      ],
      [1 * lean(), () => this.history.people.cancel(dice.pick(sites), this.#person())],
      [2, () => this.history.people.answer(dice.pick(sites), this.#person(), dice.pick([10, 3000]))],
      [1, () => tryAnythingForbidden(this.history, dice.pick(sites))],
      [2 * lean(), () => this.otherTools.act()],
      [1.5 * lean(), () => this.#hardware()],
      [breaks ? 5 : 0, () => this.breakDown(this.pickRabbit())],
      [breaks ? 4 : 0.5, () => this.history.triage.anything(dice.pick(sites), this.#person(), this.pickRabbit())],
      [0.5 * lean(), () => this.fence(this.pickRabbit())],
      [world.scoped ? 1 : 0, () => this.#spendBudget(this.pickRabbit())],
      [this.history.rule ? 3 : 0, () => this.#rules()],
      [planning ? 5 : 0, () => planning?.request(this.#focus)],
      [planning ? 3 : 0, () => planning?.steer()],
      [this.history.computes ? 5 : 0, () => this.history.computes?.act(this.pickRabbit())],
      [faulty ? 4 : 0, () => this.mishaps.strike(dice.pick(sites))],
    ];
    if (faulty && dice.chance(0.2)) for (const site of sites) site.fragility = 0.01;
    for (const name of world.names) if (dice.chance(0.2)) this.placeJob([name]);
    if (this.scene) {
      this.history.tell(`A scene: ${this.scene.title}`);
      this.scene.play();
      await this.#pass(dice.pick([0, 5000, 20_000]));
    }
    planning?.request(this.#focus);
    for (let left = dice.between(2, 18); left > 0; left--) {
      dice.weighted(events)();
      await this.#pass(dice.pick([0, 30, 300, 1500, 4000, 9000, 13_000]));
      checks.asItGoes();
    }
  }

  /** While Warren is down for hours, other tools and the hardware go on without it. */
  async #pass(milliseconds: number) {
    const { dice, time, sites } = this.history;
    await time.pass(milliseconds);
    const left = () => (sites[0] as Site).staysDownUntil - time.now;
    if (left() <= 0) return;
    for (let events = dice.between(0, 4); events > 0; events--) {
      await time.pass(dice.between(1, left() / 2));
      if (dice.chance(0.6)) this.otherTools.act();
      else this.#hardware();
    }
    await time.pass(left() + dice.pick([0, 300, 3000]));
  }

  calmDown() {
    this.calm = true;
    this.mishaps.end();
    this.history.computes?.calmDown();
  }

  /** Removes everything that a step could rightly wait for. */
  tidyUp() {
    const { sites, world, flux, people, tell, rule, planning } = this.history;
    tell("Someone tidies up");
    for (const job of world.jobs) flux.endJob(job);
    const active = sites.flatMap(({ life }) => life?.operations.active().filter(isUnfinished) ?? []);
    for (const site of sites) {
      site.faults.brokenRabbit = null;
      if (rule) people.setRules(site, "resume");
      people.answer(site, "alice", 0);
      planning?.tidyUp(site);
    }
    for (const name of world.names) {
      if (world.node(name)) world.setUp(name, true);
      this.history.breakdowns.mendAll(name);
      world.setFenced(name, false);
      this.otherTools.setMode(name, "Live");
      // Putting a rabbit back cancels its steps, so do that only if it has none, or all of them wait for other steps.
      const own = active.filter(({ rabbit }) => rabbit === name);
      if (world.isHeld(name) && own.every(({ waiting }) => waiting?.on === "slot" || waiting?.on === "operation"))
        this.otherTools.putBack(name);
    }
  }

  pickRabbit() {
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

  /** Does nothing once the faults have stopped, as `calmDown` and `tidyUp` then undo what is left. */
  undoAfter(milliseconds: number, undo: () => void) {
    this.history.time.after(milliseconds, () => {
      if (!this.calm) undo();
    });
  }

  #request() {
    const { dice, people, sites, time } = this.history;
    const [site, action] = [dice.pick(sites), dice.weighted(ACTIONS)];
    const targets = dice.chance(0.65) ? this.pickRabbit() : dice.pick(["r[1-3]", "r[1-3]", "r[1-5]", "r[2-4]"]);
    const force = action === "drain" && dice.chance(0.25);
    people.request(
      site,
      this.#person(),
      {
        action,
        targets,
        force,
        override: dice.chance(0.07),
        ...(this.history.computes && dice.chance(0.1) && { drainComputes: false }),
      },
      dice.pick([5, 5, 300, 2500]),
    );
    // Jobs that land around a forced drain raise questions, and change them.
    for (let count = force ? dice.between(0, 3) : 0; count > 0; count--)
      time.after(dice.between(0, 9000), () => this.placeJob([this.#focus]));
  }

  placeJob(rabbits: string[], kind?: JobKind) {
    const { dice, world, flux, time } = this.history;
    const job = !this.calm && flux.placeJob(kind ?? dice.weighted(JOBS), [...new Set(rabbits)]);
    if (!job) return;
    if (dice.chance(0.6)) time.after(dice.between(500, 25_000), () => flux.endJob(job));
    else time.after(dice.between(500, 15_000), () => world.jobs.has(job) && flux.hangInTeardown(job));
  }

  breakDown(name: string) {
    const { dice, breakdowns } = this.history;
    const mend = breakdowns.strike(name);
    if (dice.chance(0.45)) this.undoAfter(dice.pick([1000, 6000, 25_000]), mend);
  }

  fence(name: string) {
    const { world, tell, dice } = this.history;
    tell(`${name} is fenced`);
    world.setFenced(name, true);
    if (dice.chance(0.3))
      this.undoAfter(dice.pick([3000, 20_000]), () => {
        tell(`${name}'s fence is cleared`);
        world.setFenced(name, false);
      });
  }

  #spendBudget(name: string) {
    const { world, tell, dice } = this.history;
    tell(`A disruption budget keeps the pods on ${name}`);
    world.budgetsSpent.add(name);
    // Not `undoAfter`: the budget must free up in the calm too, or a step's retries would take most of the run's time.
    this.history.time.after(dice.pick([2500, 20_000]), () => world.budgetsSpent.delete(name));
  }

  #hardware() {
    const { dice, world, tell, time } = this.history;
    const names = dice.chance(0.3) ? world.names.slice(1, 3) : [this.pickRabbit()];
    const how = dice.weighted([
      [3, "is unreachable"],
      [2, "reboots"],
      [1, "registers again"],
    ] as const);
    for (const name of names) {
      tell(`${name} ${how}`);
      if (how === "registers again") world.change(name, () => world.store.remove("nodes", name));
      else world.setUp(name, false);
      this.undoAfter(dice.pick([500, 3000, 20_000]), () => {
        tell(`${name} is up`);
        if (world.node(name)) world.setUp(name, true, how === "reboots");
        else world.change(name, () => world.register(name));
      });
    }
    if (dice.chance(0.1)) time.after(dice.between(0, 5000), () => this.#revokeBobsRights());
  }

  #revokeBobsRights() {
    const { people, tell, time } = this.history;
    if (people.lostRightsAt.has("bob")) return;
    tell("bob loses his rights");
    people.lostRightsAt.set("bob", time.now);
  }

  #rules() {
    const { dice, world, tell, people, sites, rule, seed, time } = this.history;
    if (dice.chance(0.3)) return people.setRules(dice.pick(sites), dice.pick(["pause", "pause", "resume"] as const));
    const hot = dice.chance(0.75);
    for (const name of dice.chance(0.4) ? world.names : [this.pickRabbit()]) {
      tell(`${name} is ${hot ? "" : "no longer "}Hot`);
      world.setHot(name, hot);
    }
    // Pause just as the rule acts, so that the pause can fall between the creation of its step and the step's write.
    if (hot && rule && seed % 3 === 0)
      time.after(rule.lastsFor + dice.between(0, 300), () => people.setRules(sites[0], "pause"));
  }
}
