// What goes wrong around one Warren: its network, its disk, its clock and its process.
import { KINDS } from "@/lib/cluster/kinds/kinds";
import { CHAT_TROUBLES } from "./chat";
import type { Director } from "../director";
import type { History } from "../history";
import { Faults } from "./network";
import type { Site } from "../site";
import { HOUR } from "./time";

export class Mishaps {
  constructor(
    private readonly history: History,
    private readonly director: Director,
  ) {}

  setFaults(
    site: Site,
    what: string,
    changes: Partial<Faults>,
    lasts = this.history.dice.pick([2500, 10_000, 40_000]),
  ) {
    this.history.tell(`For ${lasts / 1000} s, ${what} for ${site.name}`);
    Object.assign(site.faults, changes);
    const usual = Object.entries(new Faults()).filter(([key]) => key in changes);
    this.director.undoAfter(lasts, () => Object.assign(site.faults, Object.fromEntries(usual)));
  }

  stopApiServer(site: Site) {
    this.setFaults(site, "the API server is down", { down: true });
    this.#cutWatches(site, false);
    this.history.checks.apiServerWentDown(site);
  }

  #cutWatches(site: Site, silently: boolean, share = 1) {
    site.watchesCutAt = this.history.time.now;
    for (const cut of Array.from(site.faults.cut)) if (this.history.dice.chance(share)) cut(silently);
  }

  breakReads(site: Site, name: string) {
    this.history.tell(`Reads of ${name} fail for ${site.name}`);
    site.faults.brokenRabbit = name;
  }

  stallDisk(site: Site) {
    site.diskStall = this.history.dice.between(7000, 12_000);
    this.history.tell(`${site.name}'s disk will stall for ${site.diskStall / 1000} s`);
  }

  slowDownDisk(site: Site) {
    this.history.tell(`For 20 s, ${site.name}'s disk is slow`);
    site.slowDisk = true;
    this.director.undoAfter(20_000, () => (site.slowDisk = false));
  }

  delayWrites(site: Site) {
    this.setFaults(site, "writes fail, and are applied later", { lateWrites: true }, 10_000);
  }

  stepClock(site: Site) {
    const step = this.history.dice.pick([60_000, -HOUR]);
    this.history.tell(`${site.name}'s clock steps by ${step / 1000} s`);
    site.clockError += step;
    site.hasStepped = true;
  }

  /** Three hours is long enough for a start time to count as missed, and for an approval to expire. */
  stopForHours() {
    const { tell, time, sites } = this.history;
    tell("The management nodes go down for three hours");
    for (const site of sites) {
      site.staysDownUntil = time.now + 3 * HOUR;
      site.holdups.add("other", 3 * HOUR);
      time.after(1, () => site.crash());
    }
  }

  spoilChat(
    { chat, name }: Site,
    lasts = this.history.dice.pick([5000, 20_000, 40_000]),
    trouble = this.history.dice.pick(CHAT_TROUBLES),
  ) {
    chat.trouble = trouble;
    this.history.tell(`For ${lasts / 1000} s, the chat of ${name} ${chat.trouble}`);
    this.director.undoAfter(lasts, () => (chat.trouble = null));
  }

  lagStatus(lag: number) {
    const { tell, world, dice, sites } = this.history;
    tell(`For 30 s, NNF's status lags by ${lag / 1000} s`);
    world.statusLag = () => lag;
    for (const { holdups } of sites) holdups.add("other", 30_000 + lag);
    this.director.undoAfter(30_000, () => (world.statusLag = () => dice.between(5, 80)));
  }

  /** Injects one random fault. */
  strike(site: Site) {
    const { dice, tell, marks } = this.history;
    const set = (what: string, changes: Partial<Faults>) => () => this.setFaults(site, what, changes);
    const watchLag = Object.fromEntries(KINDS.map((kind) => [kind, dice.pick([0, 0, 1000, 6000, 14_000])]));
    const silenceWatches = () => {
      tell(`Some of ${site.name}'s watches go silent`);
      this.#cutWatches(site, true, 0.5);
    };
    dice.weighted<() => unknown>([
      [3, set("a quarter of all requests fail", { failing: 0.25 })],
      [3, set("requests are slow", { slow: 0.5 })],
      [1.5, set("pods take 8 s to list", { slowPods: true })],
      [3, set(`watches lag by ${JSON.stringify(watchLag)}`, { watchLag })],
      [1, set("every request is told to wait 30 s", { tooManyRequests: true })],
      [marks ? 1.5 : 0, set("removing the waiting mark is refused", { refusesUnmarking: true })],
      [1.5, () => this.stopApiServer(site)],
      [1.5, silenceWatches],
      // A millisecond later. A request to Warren that has only just begun would otherwise run on after the crash.
      [2, () => this.history.time.after(1, () => site.crash())],
      [0.7, () => this.stopForHours()],
      [0.7, () => this.breakReads(site, this.director.pickRabbit())],
      [0.5, () => this.stallDisk(site)],
      [1, () => this.delayWrites(site)],
      [1, () => this.slowDownDisk(site)],
      [1.5, () => this.spoilChat(site)],
      [1.5, () => this.stepClock(site)],
      [2, () => this.lagStatus(dice.pick([3000, 12_000, 25_000]))],
    ])();
  }

  /**
   * Ends the faults, except `brokenRabbit` and `refusesUnmarking`: Warren's other work must go on in spite of those.
   */
  end() {
    const { sites, world, dice } = this.history;
    world.statusLag = () => dice.between(5, 80);
    for (const site of sites) {
      Object.assign(site.faults, {
        failing: 0,
        slow: 0,
        slowPods: false,
        slowWrites: false,
        lateWrites: false,
        down: false,
        tooManyRequests: false,
        watchLag: {},
      });
      Object.assign(site, { fragility: 0, slowDisk: false, diskStall: 0 });
      site.chat.trouble = null;
    }
  }
}
