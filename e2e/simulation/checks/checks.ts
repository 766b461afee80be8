// The checks. They go by the world's truth and by what people were shown, and not by Warren's view of either.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Problem } from "@/lib/model/problems/problem";
import type { Step } from "@/lib/maintenance/operations/operation";
import { describeStep } from "@/lib/maintenance/operations/step-words";
import { checkRabbitsInLine } from "./check-line";
import { checkEndOf, checkWaits } from "./check-steps";
import { PlanChecks } from "./check-plans";
import { checkRecord } from "./check-record";
import { RequestChecks } from "./check-requests";
import { RuleChecks } from "./check-rules";
import { WriteChecks } from "./check-writes";
import { REACTS_WITHIN } from "./holdups";
import type { History } from "../history";
import type { Life, Site } from "../site";

export const CHECKS = {
  1: "No job meets Warren's NoExecute taint or eviction unless a person accepted it",
  2: "No limit is passed without an override",
  3: '"Safe to power off" is true, and is taken back',
  4: "Nothing is written that its requester was not shown, or has no right to",
  5: "Every write is on record once, and no other",
  6: "Every step ends, or waits for a true reason",
  7: "A step begins only after its start time and approval, inside its window, and not while it is paused",
  8: "A roll keeps to its own limit, and puts back only what it took out and has come back well",
  9: "A rule acts once its condition has lasted, once for each occurrence, and not while it is paused",
  10: "What is forbidden is refused",
  11: "Nothing is called mended, on the list or in the chat, that is not",
  12: "Every fault that lasts is on the list, and as urgent if it is",
  13: "What is urgent is posted, and a failing chat is not flooded",
  14: "Nothing hides under an acknowledgement of something less",
  15: "No rabbit with a fault is given to Flux unless a person accepted that",
  16: "Following the remedies mends the fault, and closes its problem",
  17: "No note is lost",
  18: "Each outage has the right person, time and origin",
  19: "The report books time to faults, to planned work or to service as it truly was",
  20: "Computes are drained only where that was asked for, and no sooner than is needed",
  21: "No compute is stranded, or comes back with a fault or ahead of its rabbit",
};

const progressOf = ({ closed, seen, urgent, ack, text }: Problem) =>
  closed
    ? `closed by ${closed.by ?? "itself"}`
    : `${seen ? "seen" : "unseen"}${urgent ? ", urgent" : ""}${ack ? `, known ("${ack.note}")` : ""}: ${text}`;

export class Checks {
  readonly failures: string[] = [];
  readonly writes: WriteChecks;
  readonly requests: RequestChecks;
  readonly plans: PlanChecks;
  readonly rules: RuleChecks;
  readonly damaged = new Set<string>();
  readonly fluxReasons = new Set<string>();

  constructor(private readonly history: History) {
    history.world.faults.onChange = (rabbit) => history.sites.forEach((site) => site.checks.problems.judgeSoon(rabbit));
    history.world.acts.onAct = (act) => history.sites.forEach((site) => site.checks.outages.happened(act));
    history.world.acts.onUndone = (act) => history.sites.forEach((site) => site.checks.outages.undone(act));
    history.world.acts.onLogged = () => history.sites.forEach((site) => site.onLogged());
    this.writes = new WriteChecks(history);
    this.plans = new PlanChecks(history);
    this.rules = new RuleChecks(history);
    this.requests = new RequestChecks(history);
  }

  fail(check: keyof typeof CHECKS, what: string) {
    this.history.tell(`CHECK ${check} FAILS: ${what}`);
    this.failures.push(`Check ${check}: ${what}`);
  }

  follow(site: Site, { operations, record, problems, feed }: Life) {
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
    operations.on("step", (step, before) => {
      if (!before) this.writes.stepBegan(site, step);
      if (!before) this.plans.confirmed(step.operation);
      if (!before) this.rules.stepBegan(site, step);
      if (step.state === "needs-answer" && before?.state !== step.state) this.plans.asked(site, step);
      site.checks.problems.stepChanged(step, before);
      this.history.computes?.checks.stepChanged(site, step, before);
      if (step.roll?.phase === "failed" && before?.roll?.phase === "checking")
        site.checks.notes.workFailed(step.rabbit, true);
      if (step.report === "failed" && before?.report !== "failed")
        site.checks.notes.workFailed(step.rabbit, step.operation.request.expectReboot);
      const words = describeStep(step);
      if (before?.state === step.state && describeStep(before) === words) return;
      tell(
        `${site.name}: the ${step.operation.request.action} of ${step.rabbit} by ${step.operation.request.actor} is ${step.state}. ${words ?? ""}`,
      );
      const [, broken] = /(r\d) cannot be read/.exec(words ?? "") ?? [];
      if (broken && broken !== step.rabbit) this.fail(6, `${step.rabbit} waits because ${broken} cannot be read.`);
      if (before?.state !== step.state) checkEndOf(this.history, site, step);
      if (before && isUnfinished(before) && !isUnfinished(step)) this.plans.stepEnded(site, step);
      const hasFailed = ({ state, roll }: Step) => state === "failed" || roll?.phase === "failed";
      if (before && !hasFailed(before) && hasFailed(step)) this.plans.failed(step);
      this.history.planning?.see(site, step);
    });
    checkRabbitsInLine(feed, operations, (words) => this.fail(3, words));
    feed.on("row", ({ name, powerOff }, before) => {
      if (powerOff && operations.activeOn(name).some(({ workStarted, report }) => workStarted && !report))
        this.fail(3, `${name} is called safe to power off while a script works on it.`);
      if (before?.powerOff) return this.#checkStillSafe(site, name);
      if (!powerOff) return;
      tell(`${site.name} shows ${name} as safe to power off`);
      if (site.checks.notes.hasUnreadFailure(name))
        this.fail(3, `${name} is called safe to power off just after failed work.`);
      // It takes a fresh read, and the watches can speak against it, so both must have been held up.
      const { safeUntil } = world.look(name);
      if (Math.max(site.holdups.readableFor(safeUntil), site.holdups.watchedFor(safeUntil)) > REACTS_WITHIN)
        this.fail(3, `${name} is called safe to power off, and is not.`);
    });
  }

  noteOutage(site: Site) {
    const { time, world } = this.history;
    const { life } = site;
    time.after(2000, () => {
      if (!site.faults.down || site.life !== life || site.faults.cut.size > 0) return;
      const said = world.names.find((name) => life?.feed.row(name)?.powerOff);
      // A watch that was being opened may take a slow request's time to fail.
      if (said && site.faults.slow === 0)
        this.fail(3, `${said} is called safe to power off while the API server is down.`);
    });
  }

  asItGoes() {
    const { sites, world } = this.history;
    for (const site of sites) {
      site.checks.report.noteMoment();
      for (const name of world.names) if (site.life?.feed.row(name)?.powerOff) this.#checkStillSafe(site, name);
    }
  }

  #checkStillSafe({ holdups }: Site, name: string) {
    if (holdups.watchedFor(this.history.world.look(name).safeUntil) > REACTS_WITHIN)
      this.fail(3, `${name} was called safe to power off for too long.`);
  }

  /** The faults have been over for a while. Jobs may be running, and rabbits down. */
  atRest() {
    const { sites, world } = this.history;
    for (const site of sites) {
      if (!site.life) return this.fail(6, `${site.name} did not start again.`);
      checkWaits(this.history, site);
      this.rules.atRest(site);
      site.checks.chat.atRest();
      site.checks.report.noteMoment();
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

  #checkRow({ life, chat, faults, checks }: Site, name: string) {
    const { world } = this.history;
    const row = life?.feed.row(name);
    const about = chat.about(name).map(({ text }) => text);
    const told = about.findLast((line) => /safe to power off/i.test(line))?.includes(": Safe to power off");
    const hasStep = life?.operations.activeOn(name).length;
    if (!world.isSafe(name) && (row?.powerOff || told))
      this.fail(3, `The ${told ? "webhook" : "page"} has not taken back that ${name} is safe.`);
    if (
      world.isSafe(name) &&
      !row?.powerOff &&
      !hasStep &&
      faults.brokenRabbit !== name &&
      !checks.notes.hasFailedWork(name)
    )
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
