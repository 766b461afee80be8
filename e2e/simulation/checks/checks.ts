// Connects the checks to a history, and collects their failures. check-list.ts says what each numbered check demands.
// The checks go by the simulated world's truth and by what people were shown, never by Warren's view of either.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Problem } from "@/lib/model/problems/problem";
import type { Step } from "@/lib/maintenance/operations/operation";
import { describeStep } from "@/lib/maintenance/operations/step-words";
import { type CheckNumber, CHECKS } from "./check-list";
import { checkRabbitsInLine } from "./check-line";
import { checkEndOf, checkWaits } from "./check-steps";
import { PlanChecks } from "./check-plans";
import { checkRecord } from "./check-record";
import { RequestChecks } from "./check-requests";
import { RollChecks } from "./check-rolls";
import { RuleChecks } from "./check-rules";
import { WriteChecks } from "./check-writes";
import { REACTS_WITHIN } from "./holdups";
import type { History } from "../history";
import type { Life, Site } from "../site";

const progressOf = ({ closed, seen, urgent, ack, text }: Problem) =>
  closed
    ? `closed by ${closed.by ?? "itself"}`
    : `${seen ? "seen" : "unseen"}${urgent ? ", urgent" : ""}${ack ? `, known ("${ack.note}")` : ""}: ${text}`;

export class Checks {
  readonly failures: string[] = [];
  readonly writes: WriteChecks;
  readonly requests: RequestChecks;
  readonly plans: PlanChecks;
  readonly rolls: RollChecks;
  readonly rules: RuleChecks;
  /** By site and step: the steps whose stored text a crash has cut short. */
  readonly damaged = new Set<string>();
  /** The reasons with which Flux has disabled rabbits that no other tool has enabled since. */
  readonly fluxReasons = new Set<string>();

  constructor(private readonly history: History) {
    history.world.faults.onChange = (rabbit) => history.sites.forEach((site) => site.checks.problems.judgeSoon(rabbit));
    history.world.acts.onAct = (act) => history.sites.forEach((site) => site.checks.outages.happened(act));
    history.world.acts.onUndone = (act) => history.sites.forEach((site) => site.checks.outages.undone(act));
    history.world.acts.onLogged = () => history.sites.forEach((site) => site.onLogged());
    this.writes = new WriteChecks(history);
    this.plans = new PlanChecks(history);
    this.rolls = new RollChecks(history);
    this.rules = new RuleChecks(history);
    this.requests = new RequestChecks(history);
  }

  fail(check: CheckNumber, what: string) {
    this.history.tell(`CHECK ${check} FAILS: ${what}`);
    this.failures.push(`Check ${check} (${CHECKS[check]}): ${what}`);
  }

  /** Subscribes the checks to a Warren process that has just started. */
  follow(site: Site, life: Life) {
    const { operations, record, problems, feed } = life;
    const { tell, world } = this.history;
    for (const name of world.names) site.checks.problems.judgeSoon(name);
    problems.on("changed", (problem, before) => {
      const state = progressOf(problem);
      if (!before || state !== progressOf(before)) tell(`${site.name} has ${problem.id} as ${state}`);
      for (const check of [site.checks.problems, site.checks.chat, site.checks.notes]) check.changed(problem);
    });
    record.on("entry", ({ action, outcome, operation = "" }) => {
      if (action === "resume" && outcome === "done") this.plans.failures.delete(operation);
      if (action === "pause-rules" && outcome === "done") this.rules.paused.add(site);
      if (action === "resume-rules" && outcome === "done") this.rules.paused.delete(site);
    });
    operations.on("step", (step, before) => this.#stepChanged(site, step, before));
    checkRabbitsInLine(feed, operations, (words) => this.fail(3, words));
    feed.on("row", ({ name, powerOff }, before) => {
      if (powerOff && operations.activeOn(name).some(({ workStarted, report }) => workStarted && !report))
        this.fail(3, `${name} is called safe to power off while a script works on it.`);
      if (before?.powerOff) this.#checkStillSafe(site, name);
      else if (powerOff) this.#checkNewlySafe(site, name);
    });
  }

  #stepChanged(site: Site, step: Step, before: Step | null) {
    const { tell, computes, planning } = this.history;
    const { action, actor, expectReboot } = step.operation.request;
    if (!before) {
      this.writes.stepBegan(site, step);
      this.plans.confirmed(step.operation);
      this.rules.stepBegan(site, step);
    }
    if (step.state === "needs-answer" && before?.state !== step.state) this.plans.asked(site, step);
    site.checks.problems.stepChanged(step, before);
    computes?.checks.stepChanged(site, step, before);
    if (step.roll?.phase === "failed" && before?.roll?.phase === "checking")
      site.checks.notes.workFailed(step.rabbit, true);
    if (step.report === "failed" && before?.report !== "failed")
      site.checks.notes.workFailed(step.rabbit, expectReboot);

    const words = describeStep(step);
    if (before?.state === step.state && describeStep(before) === words) return;
    tell(`${site.name}: the ${action} of ${step.rabbit} by ${actor} is ${step.state}. ${words ?? ""}`);
    const [, broken] = /(r\d) cannot be read/.exec(words ?? "") ?? [];
    if (broken && broken !== step.rabbit) this.fail(6, `${step.rabbit} waits because ${broken} cannot be read.`);
    if (before?.state !== step.state) checkEndOf(this.history, site, step);
    if (before && isUnfinished(before) && !isUnfinished(step)) this.stepEnded(site, step);
    const hasFailed = ({ state, roll }: Step) => state === "failed" || roll?.phase === "failed";
    if (before && !hasFailed(before) && hasFailed(step)) this.plans.failed(step);
    planning?.see(site, step);
  }

  stepEnded(site: Site, step: Step) {
    this.rolls.stepEnded(site, step);
    this.plans.stepEnded(site, step);
  }

  #checkNewlySafe(site: Site, name: string) {
    const { tell, world } = this.history;
    tell(`${site.name} shows ${name} as safe to power off`);
    if (site.checks.notes.hasUnreadFailure(name))
      this.fail(3, `${name} is called safe to power off just after failed work.`);
    // Saying "safe" takes a fresh read, and the watches can veto it. So a mistake is excused only if both the reads and
    // the watches were delayed.
    const { safeUntil } = world.updatePast(name);
    if (Math.max(site.holdups.readableFor(safeUntil), site.holdups.watchedFor(safeUntil)) > REACTS_WITHIN)
      this.fail(3, `${name} is called safe to power off, and is not.`);
  }

  /** Two seconds after the API server goes down, Warren must no longer call any rabbit safe to power off. */
  apiServerWentDown(site: Site) {
    const { time, world } = this.history;
    const { life } = site;
    time.after(2000, () => {
      if (!site.faults.down || site.life !== life || site.faults.cut.size > 0) return;
      const said = world.names.find((name) => life?.feed.row(name)?.powerOff);
      // Slow requests excuse it: a watch that was just being opened may take that long to fail.
      if (said && site.faults.slow === 0)
        this.fail(3, `${said} is called safe to power off while the API server is down.`);
    });
  }

  /** Called after each random event. */
  asItGoes() {
    const { sites, world } = this.history;
    for (const site of sites) {
      site.checks.report.sampleMoment();
      for (const name of world.names) if (site.life?.feed.row(name)?.powerOff) this.#checkStillSafe(site, name);
    }
  }

  /** A delayed watch excuses being late to take "safe to power off" back. */
  #checkStillSafe({ holdups }: Site, name: string) {
    if (holdups.watchedFor(this.history.world.updatePast(name).safeUntil) > REACTS_WITHIN)
      this.fail(3, `${name} was called safe to power off for too long.`);
  }

  /** Called when the injected faults have been over for a while. Jobs may still be running, and rabbits down. */
  atRest() {
    const { sites, world } = this.history;
    for (const site of sites) {
      if (!site.life) return this.fail(6, `${site.name} did not start again.`);
      checkWaits(this.history, site);
      this.rules.atRest(site);
      site.checks.chat.atRest();
      site.checks.report.sampleMoment();
      site.checks.notes.check();
      for (const name of world.names) this.#checkRow(site, name);
    }
    this.history.computes?.checks.atRest(sites[0]);
    this.history.planning?.atRest();
  }

  atTheEnd() {
    this.history.computes?.checks.atRest(this.history.sites[0]);
    for (const site of this.history.sites) {
      checkRecord(this.history, site);
      site.checks.outages.check();
      site.checks.report.check();
      site.checks.notes.check();
    }
  }

  /** At rest, the rabbit's row, its problems and the chat must all agree with the truth. */
  #checkRow({ life, chat, faults, checks }: Site, name: string) {
    const { world } = this.history;
    const row = life?.feed.row(name);
    const about = chat.about(name).map(({ text }) => text);
    const chatSaysSafe = about.findLast((line) => /safe to power off/i.test(line))?.includes(": Safe to power off");
    const hasStep = life?.operations.activeOn(name).length;
    if (!world.isSafe(name) && (row?.powerOff || chatSaysSafe))
      this.fail(3, `The ${chatSaysSafe ? "webhook" : "page"} has not taken back that ${name} is safe.`);
    // Warren rightly withholds "safe" during a step, while it cannot read the rabbit, and after failed work.
    const mayWithhold = hasStep || faults.brokenRabbit === name || checks.notes.hasFailedWork(name);
    if (world.isSafe(name) && !row?.powerOff && !mayWithhold)
      this.fail(3, `${name} is safe to power off, and is not called so.`);

    const codes = life.problems.ofRabbit(name).map(({ code }) => code);
    const jobs = world.jobsOn(name);
    if (world.isEvicted(name) && jobs.length > 0) {
      const posted = about.findLast((line) => line.includes("Drained with"))?.includes(": Cleared: ") === false;
      const isKnown = life.problems.get(`${name}:job-on-drained`)?.ack;
      if (!codes.includes("job-on-drained") || !(posted || isKnown))
        this.fail(1, `A job is on the drained ${name}, and no alarm was raised.`);
    }
    const isHalfDrained = world.hasDrain(name) && world.isUp(name) && world.manager(name) && jobs.length === 0;
    if (isHalfDrained && !hasStep && !codes.includes("half-drained"))
      this.fail(6, `${name} is half drained, and nothing says so.`);
  }
}
