// An operator who knows only what Warren's remedies say, and does it to the letter. A fault is mended only where a
// remedy leads to it.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Action } from "@/lib/model/actions/names";
import type { Problem } from "@/lib/model/problems/problem";
import type { History } from "../history";
import type { OtherTools } from "./other-tools";
import type { Site } from "../site";

const ROUND = 20_000;
/** Enough for one fault after another, and for the ten minutes in which a pod must not crash again. */
const MOST_ROUNDS = 70;

type Instruction = [words: RegExp, isDone: boolean, carryOut: () => void];

export class Operator {
  constructor(
    private readonly history: History,
    private readonly otherTools: OtherTools,
  ) {}

  async followRemedies() {
    const { time, tell, world, checks } = this.history;
    tell("An operator takes over, and follows Warren's advice");
    await this.#clearTheDesk();
    for (let round = 0; round < MOST_ROUNDS && checks.failures.length === 0; round++) {
      await time.pass(ROUND);
      const left = world.names.filter((name) => !this.#isFinished(name));
      if (left.length === 0) return;
      for (const name of left) this.#seeTo(name);
    }
    for (const name of world.names.filter((one) => !this.#isFinished(one))) {
      const faults = world.faults.on(name).map(({ kind }) => kind);
      const advice = this.#problemsOf(name).map(({ problem }) => `${problem.text}. ${problem.remedy}`);
      checks.fail(16, `The advice for ${name} leads nowhere. Its faults: [${faults.join()}]. ${advice.join(" ")}`);
    }
  }

  async #clearTheDesk() {
    const { sites, world, flux, people, rule, time } = this.history;
    for (const job of world.jobs) flux.endJob(job);
    for (const name of world.names) this.otherTools.setMode(name, "Live");
    for (const site of sites) {
      Object.assign(site.faults, { brokenRabbit: null, refusesUnmarking: false });
      // A clock that is behind makes every crash look recent for that much longer.
      site.clockError = 0;
      if (rule) people.setRules(site, "pause");
    }
    // Until the pause holds, a rule takes on each rabbit whose step is cancelled.
    if (rule) await time.pass(1000);
    for (const site of sites) {
      for (const step of site.life.operations.active().filter(isUnfinished)) people.cancel(site, "alice", step);
    }
  }

  /** Only a day without a crash ends "flapping", and it asks for nothing but that. */
  #problemsOf = (name: string) =>
    this.history.sites.flatMap((site) =>
      site.life.problems.ofRabbit(name).flatMap((problem) => (problem.code === "flapping" ? [] : { site, problem })),
    );

  #isFinished(name: string) {
    const { world } = this.history;
    const isBack = world.isServing(name) && world.readsReady(name) && !world.isWithheld(name);
    return isBack && world.faults.on(name).length === 0 && this.#problemsOf(name).length === 0;
  }

  #seeTo(name: string) {
    const { sites, people, world } = this.history;
    const [site] = sites;
    const step = site.life.operations.unfinishedOn(name).find(({ operation }) => operation.request.source !== "rule");
    const problems = this.#problemsOf(name).filter(({ problem }) => problem.code !== "needs-answer");
    if (step?.state === "needs-answer")
      return problems.length > 0 ? people.cancel(site, "alice", step) : people.answer(site, "alice", 0, step);

    const ask = (action: Action) => () => {
      const override = action === "disable" || action === "drain";
      if (step?.operation.request.action !== action)
        people.request(site, "alice", { action, targets: name, override }, 5);
    };
    // What is out of sight may be mended, which a restore that is under way will show.
    const pressing = problems.filter(({ problem }) => problem.seen || step?.operation.request.action !== "restore");
    const due = pressing.flatMap((found) => [this.#nextInstruction(found.site, found.problem, ask)].filter(Boolean));
    // Whatever else a remedy asks for comes before the rabbit goes back.
    const next = due.find(([words]) => !words.test("restore it")) ?? due[0];
    if (next) next[2]();
    else if (problems.length === 0 && world.isWithheld(name)) ask("restore")();
  }

  /** The first thing that the remedy says which has not been done. */
  #nextInstruction(site: Site, problem: Problem, ask: (action: Action) => () => void) {
    const { world, breakdowns, people, triage, tell } = this.history;
    const { rabbit: name, remedy } = problem;
    const [hardware, past] = [world.hardwareOf(name), world.pastOf(name)];
    const isDrained = world.hasDrain(name) && (!world.manager(name) || !world.isUp(name));
    const reboot = () => (tell(`${name} is rebooted`), world.setUp(name, false), breakdowns.powerOn(name));
    const understood: Instruction[] = [
      [/Disable it/, world.isDisabled(name), ask("disable")],
      [/\bdrain it/i, isDrained, ask("drain")],
      [/restore it/i, !world.isWithheld(name), ask("restore")],
      [
        /replace the drive|look for the missing/,
        hardware.dead.size === 0,
        () => isDrained && breakdowns.replaceDrives(name),
      ],
      [/powered on and seated/, hardware.lostLinks.size === 0, () => breakdowns.reseat(name)],
      [/Check its power|at power-on|until the Node registers/, world.isUp(name), () => breakdowns.powerOn(name)],
      [/reboot it/, past.bootedAt > past.fencedAt, reboot],
      [/says? why|say what keeps NNF/, hardware.manager === "well", () => breakdowns.setManager(name, "well")],
      [/nnf-node-manager log/, hardware.status === "Ready", () => breakdowns.setStatus(name, "Ready")],
      [/Remove the taint/, !world.hasForeignTaint(name), () => breakdowns.setTainted(name, false)],
      [
        /kubectl taint nodes \S+ warren.nnf\/waiting-/,
        false,
        () => this.otherTools.untaint(name, "warren.nnf/waiting"),
      ],
      [
        /warren work \S+ \S+ --outcome failed/,
        false,
        () => people.report(site, { id: /warren work (\S+)/.exec(remedy)[1] }, name, "failed"),
      ],
      [/close this|Close it/, false, () => triage.act(site, "alice", "close", problem)],
    ];
    const [next] = understood
      .filter(([words, isDone]) => !isDone && words.test(remedy))
      .sort(([a], [b]) => remedy.search(a) - remedy.search(b));
    return next;
  }
}
