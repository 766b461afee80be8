// Planned maintenance in a history: what people ask for and steer, and the technician who does a roll's work.
import type { Ask } from "@/lib/maintenance/planning/ask";
import { takesOut } from "@/lib/maintenance/actions/actions";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Action } from "@/lib/model/actions/names";
import { hasOpenWork, type Operation, type Step } from "@/lib/maintenance/operations/operation";
import { viewOperation } from "@/lib/maintenance/operations/views";
import { tryForbidden } from "./forbidden";
import type { History } from "../history";
import { COMMAND, RollClient } from "./roll-client";
import type { Site } from "../site";
import { EPOCH } from "../world/time";

/** Histories start on a Monday at noon, UTC. `opens` and `closes` give the window in milliseconds from that start. */
export const WINDOWS = [
  { text: "Mon 12:01-12:02 UTC", opens: 60_000, closes: 120_000 },
  { text: "mon-fri 03:00-04:01 America/Los_Angeles", opens: -3_600_000, closes: 60_000 },
];
export const NEW_FIRMWARE = "105";

export class Planning {
  /** By operation: the client that does the roll's work, or null if a technician does it. */
  readonly clients = new Map<string, RollClient | null>();
  /** The sites that have a worker. */
  readonly #workers = new Map<Site, RollClient>();
  readonly #worked = new Set<string>();
  readonly #cameUp = new Set<Step["id"]>();
  #spoilsNextWork = false;

  constructor(private readonly history: History) {}

  startWorkers() {
    const { dice, sites } = this.history;
    for (const site of sites.filter(() => dice.chance(0.35))) {
      const worker = new RollClient(this.history, site, null, (...given) => this.#work(...given));
      this.#workers.set(site, worker);
      worker.start(dice.pick([120_000, 20_000, 35_000]));
    }
  }

  atRest() {
    for (const client of new Set(this.clients.values())) client?.atRest();
  }

  spoilNextWork() {
    this.#spoilsNextWork = true;
  }

  request(focus: string) {
    const { dice, people, sites, time } = this.history;
    const site = dice.pick(sites);
    const action = dice.weighted<Action>([
      [6, "roll"],
      [3, "drain"],
      [2, "disable"],
      [1.5, "restore"],
      [0.5, "enable"],
      [1, "set-reason"],
    ]);
    const inSeconds = (least: number, most: number) =>
      new Date(EPOCH + site.clockError + time.now + dice.between(least, most) * 1000).toISOString();
    const maybe = (chance: number, fields: Partial<Ask>) => (dice.chance(chance) ? fields : {});
    const ask: Ask = {
      action,
      targets: dice.pick([focus, focus, "r[1-2]", "r[1-3]", "r[2-4]", "r[1-5]"]),
      ...maybe(action === "roll" ? 0.2 : 0.6, { notBefore: inSeconds(2, 30) }),
      ...maybe(takesOut(action) ? 0.2 : 0, { window: dice.pick(WINDOWS).text }),
      ...maybe(0.2, { dueBy: inSeconds(31, 60) }),
      ...maybe(takesOut(action) ? 0.5 : 0, { atOnce: dice.between(1, 2) }),
      ...(action === "roll" && {
        ...maybe(0.3, { workEnds: "reboot" }),
        ...maybe(0.6, { expectFirmware: NEW_FIRMWARE }),
        ...maybe(0.3, { stopAfter: 2 }),
        ...maybe(0.2, { firstWave: 1 }),
        ...maybe(this.#workers.has(site) ? 0.8 : 0, { run: COMMAND }),
      }),
    };
    people.request(site, dice.pick(["alice", "alice", "bob"]), ask, dice.pick([5, 300]));
  }

  /** Someone pauses, resumes, approves or rejects a random operation. */
  steer() {
    const { dice, people, sites } = this.history;
    const site = dice.pick(sites);
    const step = dice.pick(site.life?.operations.active().filter(isUnfinished) ?? []);
    const how =
      step?.waiting?.on === "approval"
        ? dice.pick(["approve", "approve", "reject"] as const)
        : dice.pick(["pause", "resume"] as const);
    if (!step) return;
    people.steer(site, dice.pick(["alice", "bob", "bob", "viewer"]), how, step.operation);
    if (dice.chance(0.3)) this.#trespassSoon(site, step);
  }

  /** Tries all that is forbidden on the step, a little later. */
  #trespassSoon(site: Site, { id }: Step) {
    this.history.time.after(2500, () => {
      const step = site.life?.operations.current(id);
      if (step && isUnfinished(step)) tryForbidden(this.history, site, step);
    });
  }

  #powerCycle(rabbit: string, after: number) {
    const { dice, time, world, tell } = this.history;
    time.after(after, () => {
      tell(`${rabbit} is powered off`);
      world.setUp(rabbit, false);
      time.after(dice.between(500, 6000), () => world.setUp(rabbit, true, true));
    });
  }

  /**
   * A firmware update, which sometimes goes wrong. `ended` can be called before the power-off, or long after the boot.
   */
  #work(rabbit: string, ended: (outcome: "done" | "failed") => void) {
    const { dice, time, world, tell } = this.history;
    const luck = dice.weighted([
      [8, "well"],
      [1.5, "with the old firmware"],
      [1, "without a drive"],
      [0.7, "reported as failed"],
      [0.7, "with no power cycle"],
      [2, "after a late power-off"],
    ] as const);
    const result = this.#spoilsNextWork
      ? dice.pick(["reported as failed", "with the old firmware", "without a drive"])
      : luck;
    this.#spoilsNextWork = false;
    tell(`The work on ${rabbit} begins. It will come back ${result}`);
    const hardware = world.hardwareOf(rabbit);
    if (result !== "with the old firmware") hardware.firmware = NEW_FIRMWARE;
    if (result === "without a drive") this.history.breakdowns.killDrives(rabbit, 1);
    const takes = dice.between(0, 15_000);
    const offAfter = result === "after a late power-off" ? takes + dice.between(2000, 7000) : dice.between(0, 3000);
    if (result !== "with no power cycle") this.#powerCycle(rabbit, offAfter);
    time.after(takes, () => ended(result === "reported as failed" ? "failed" : "done"));
  }

  /** Makes some rabbits go down once more, while the roll is waiting to see that they stay healthy. */
  #mayRelapse({ id, rabbit }: Step) {
    const { dice } = this.history;
    if (this.#cameUp.has(id)) return;
    this.#cameUp.add(id);
    if (dice.chance(0.15)) this.#powerCycle(rabbit, dice.between(1000, 5000));
  }

  #chooseWorker(site: Site, operation: Operation) {
    const { dice, time } = this.history;
    if (operation.request.run) return void this.clients.set(operation.id, this.#workers.get(site));
    const client = dice.chance(0.3)
      ? new RollClient(this.history, site, operation, (...given) => this.#work(...given))
      : null;
    this.clients.set(operation.id, client);
    time.after(0, () => client?.start(dice.pick([120_000, 120_000, 3000, 25_000])));
  }

  /**
   * Called when a step changes. The technician starts work whenever Warren says so, and checks nothing, like a script.
   */
  see(site: Site, step: Step) {
    const { people, checks } = this.history;
    const { rabbit, operation, waiting } = step;
    if (step.roll && !this.clients.has(operation.id)) this.#chooseWorker(site, operation);
    if (waiting?.on === "healthy") this.#mayRelapse(step);
    if (waiting?.on !== "work" || this.#worked.has(`${site.name} ${step.id}`)) return;
    this.#worked.add(`${site.name} ${step.id}`);
    checks.rolls.workOffered(site, step);
    if (this.history.dice.chance(0.2)) this.#trespassSoon(site, step);
    if (this.clients.get(operation.id)) return;
    this.#work(rabbit, (outcome) => {
      if (operation.request.workEnds === "report") people.report(site, operation, rabbit, outcome);
    });
  }

  /**
   * Does whatever a step is waiting for a person to do, and cancels the steps that wait for a window or a start time.
   */
  tidyUp(site: Site) {
    const { people } = this.history;
    for (const { rabbit, operation } of site.life?.operations.active().filter(hasOpenWork) ?? []) {
      const isAsked = site.life.problems.ofRabbit(rabbit).some(({ code }) => code.startsWith("work-un"));
      if (isAsked && !this.clients.get(operation.id)?.running.has(rabbit))
        people.report(site, operation, rabbit, "failed");
    }
    for (const step of site.life?.operations.active().filter(isUnfinished) ?? []) {
      const { operation, waiting, rabbit } = step;
      const other = operation.request.actor === "alice" ? "carol" : "alice";
      if (waiting?.on === "approval") people.steer(site, other, "approve", operation);
      if (operation.paused) people.steer(site, "alice", "resume", operation);
      const client = this.clients.get(operation.id);
      client?.start();
      const { heldUpBy } = viewOperation(site.life, operation.id);
      if (heldUpBy.length > 0) people.leaveOut(site, operation.id, heldUpBy);
      if (waiting?.on === "work" && !client) {
        if (operation.request.expectReboot) this.#powerCycle(rabbit, 0);
        people.report(site, operation, rabbit, "done");
      }
      if (waiting?.on === "window" || waiting?.on === "start") people.cancel(site, "alice", step);
    }
  }
}
