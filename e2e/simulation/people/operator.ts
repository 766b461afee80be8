// Check 16: an operator who knows only what Warren's remedies say, and does that to the letter. A fault gets mended
// only if its remedy leads there.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Action } from "@/lib/model/actions/names";
import type { Problem } from "@/lib/model/problems/problem";
import type { History } from "../history";
import type { OtherTools } from "./other-tools";
import type { Site } from "../site";

const ROUND = 20_000;
/** Enough to mend several faults in a row, and then to wait the ten minutes in which a pod must not crash again. */
const MOST_ROUNDS = 70;

/** Words in a remedy that the operator understands, whether what they ask for is done already, and how to do it. */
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

  /** Ends the jobs, steps, rules and leftover faults that would keep the operator from following a remedy. */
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
    // Wait for the pause to take effect. Until then a rule would act again on each rabbit whose step is cancelled.
    if (rule) await time.pass(1000);
    for (const site of sites) {
      for (const step of site.life.operations.active().filter(isUnfinished)) people.cancel(site, "alice", step);
    }
  }

  /** Leaves out "flapping", which ends only after a day without a crash: far longer than a history. */
  #problemsOf = (name: string) =>
    this.history.sites.flatMap((site) =>
      site.life.problems.ofRabbit(name).flatMap((problem) => (problem.code === "flapping" ? [] : { site, problem })),
    );

  #isFinished(name: string) {
    const { world } = this.history;
    const isBack = world.isServing(name) && world.readsReady(name) && !world.isWithheld(name);
    return isBack && world.faults.on(name).length === 0 && this.#problemsOf(name).length === 0;
  }

  /** Takes one step towards mending the rabbit. */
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
    // While a restore is under way, leave alone a problem that Warren cannot see: the restore will show if it is
    // mended.
    const pressing = problems.filter(({ problem }) => problem.seen || step?.operation.request.action !== "restore");
    const due = pressing.flatMap((found) => [this.#nextInstruction(found.site, found.problem, ask)].filter(Boolean));
    // Do everything else that the remedies ask for before putting the rabbit back.
    const [, , carryOut] = due.find(([words]) => !words.test("restore it")) ?? due[0] ?? [];
    if (carryOut) carryOut();
    else if (problems.length === 0 && world.isWithheld(name)) ask("restore")();
  }

  /** The first instruction in the problem's remedy that has not been carried out yet. */
  #nextInstruction(site: Site, problem: Problem, ask: (action: Action) => () => void) {
    const { world, breakdowns, people, triage, tell } = this.history;
    const { rabbit: name, remedy } = problem;
    const hardware = world.hardwareOf(name);
    const past = world.pastOf(name);
    const isDrained = world.hasDrain(name) && (!world.manager(name) || !world.isUp(name));
    const reboot = () => {
      tell(`${name} is rebooted`);
      world.setUp(name, false);
      breakdowns.powerOn(name);
    };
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
