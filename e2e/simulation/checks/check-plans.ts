// Judges planned maintenance: when a step may begin, and what a roll may put back.
import type { Operation, Step } from "@/lib/maintenance/operations/operation";
import type { History } from "../history";
import { READ_LASTS, REACTS_WITHIN } from "./holdups";
import { WINDOWS } from "../people/planning";
import type { Site } from "../site";
import { EPOCH, HOUR } from "../world/time";

export const TAKES_OUT = ["disable", "stop-jobs", "drain", "cordon"];
export const HEALTHY_FOR = 10_000;
export const APPROVAL_LASTS = 2 * HOUR;
const MARKS = ["mark-waiting", "unmark-waiting"];

type Taken = {
  at: number;
  drives: number;
  lostLinks: number;
  disabled: boolean;
  drained: boolean;
  foundDrained: boolean;
};

export class PlanChecks {
  readonly approved = new Set<string>();
  /** By operation. */
  readonly pausedAt = new Map<string, number>();
  readonly failures = new Map<string, number>();
  /** These two are by operation and rabbit. A person has said how its work ended, or let its roll go on without it. */
  readonly reportedByHand = new Set<string>();
  readonly leftOut = new Set<string>();
  /** By operation and rabbit: what it has taken out and not put back. */
  readonly #taken = new Map<string, Map<string, Taken>>();
  /** By operation: how many of its rabbits surely had something to be done when it was confirmed. */
  readonly #sizes = new Map<string, number>();
  readonly #workEnded = new Set<string>();
  /** By operation and rabbit: the boot that it was on when its work was offered. */
  readonly #offered = new Map<string, string>();
  readonly #ended = new Set<string>();
  /** A roll's steps that were cancelled. Each counts until its rabbit is as the roll found it. */
  readonly #cancelled = new Set<string>();
  /** By operation: the rabbits that a roll has worked on, checked and finished with. */
  readonly #proven = new Map<string, number>();

  constructor(private readonly history: History) {}

  #takenBy(id: string) {
    if (!this.#taken.has(id)) this.#taken.set(id, new Map());
    return this.#taken.get(id) as Map<string, Taken>;
  }

  #timeOfDay = (site: Site) => this.history.time.now + site.clockError;

  #isEarly = (site: Site, { request }: Operation) =>
    this.#timeOfDay(site) < Date.parse(request.notBefore ?? "") - EPOCH;

  #isClosed(site: Site, { request }: Operation) {
    const window = WINDOWS.find(({ text }) => text === request.window);
    return window !== undefined && !(this.#timeOfDay(site) >= window.opens && this.#timeOfDay(site) < window.closes);
  }

  /** Warren was down from before the start time until over an hour after it, and it is still that late. */
  #missedItsStart(site: Site, { request }: Operation) {
    const start = Date.parse(request.notBefore ?? "") - EPOCH;
    const wasAway = site.absences.some(({ from, until }) => from < start && until > start + HOUR);
    return wasAway && !request.window && this.#timeOfDay(site) > start + HOUR;
  }

  isExpired = (site: Site, { time }: Operation) =>
    EPOCH + this.#timeOfDay(site) > Date.parse(time) + APPROVAL_LASTS + 20_000;

  /** Nobody is asked about a start time that Warren was there for. */
  asked(site: Site, { rabbit, operation, questions }: Step) {
    const start = Date.parse(operation.request.notBefore ?? "") - EPOCH;
    const couldAct = !site.absences.some(({ until }) => until > start) && !site.holdups.anySince(start);
    const isLate = this.#timeOfDay(site) > start + HOUR;
    if (questions.some(({ code }) => code === "missed-start") && (couldAct || !isLate))
      this.history.checks.fail(
        7,
        `The ${operation.request.action} of ${rabbit} asks about a start that was not missed.`,
      );
  }

  /** A rabbit may have come to need nothing since the preview, which makes the batch smaller. */
  confirmed({ id, reason, request }: Operation) {
    const { people, world } = this.history;
    const { plan, confirmedAt = 0 } = people.asked.get(reason ?? "") ?? {};
    if (!plan || this.#sizes.has(id)) return;
    const acting = plan.rabbits.filter(
      ({ name, verdict }) =>
        (verdict === "go" || verdict === "wait") &&
        world.pastOf(name).changedAt < confirmedAt &&
        !this.#needsNothing(request, name),
    );
    this.#sizes.set(id, acting.length);
  }

  #needsNothing({ action, expectFirmware }: Operation["request"], name: string) {
    const { world } = this.history;
    const [disabled, drained, cordoned] = [world.isDisabled(name), world.hasDrain(name), world.isCordoned(name)];
    const needsNothing: Record<string, boolean> = {
      disable: disabled,
      enable: !disabled,
      drain: world.isEvicted(name),
      undrain: !drained,
      restore: !disabled && !drained,
      "set-reason": !disabled && !drained,
      cordon: cordoned,
      uncordon: !cordoned,
      "clear-pods": !world.manager(name)?.metadata.deletionTimestamp,
      roll: world.hardwareOf(name).shownFirmware === expectFirmware,
    };
    return needsNothing[action];
  }

  #needsApproval({ id, reason }: Operation) {
    const { people, approvalFrom } = this.history;
    const forced = people.asked.get(reason ?? "")?.plan.force === true;
    return approvalFrom > 0 && !this.approved.has(id) && (forced || (this.#sizes.get(id) ?? 0) >= approvalFrom);
  }

  #isStopped = ({ id, request }: Operation) => (this.failures.get(id) ?? 0) >= (request.stopAfter ?? Infinity);

  /** As the write is sent: Warren's last look at the clock, and at what people have asked, comes just before. */
  sent(site: Site, step: Step, what: string) {
    const { checks } = this.history;
    const { rabbit, operation } = step;
    const fail = (words: string) =>
      checks.fail(7, `The ${operation.request.action} of ${rabbit} sent ${what} ${words}.`);
    const begun = step.made.some(({ kind }) => !MARKS.includes(kind) && !kind.includes("note"));
    if (
      what === "unmark-waiting" ||
      begun ||
      step.askedForComputes ||
      this.#offered.has(`${operation.id} ${rabbit}`) ||
      (step.roll && this.history.world.isDisabled(rabbit) && step.begunAt)
    )
      return;
    if (this.#isEarly(site, operation)) fail("before its start time");
    const accepted = this.history.people.seenBy(operation.reason, rabbit).some(({ code }) => code === "missed-start");
    if (this.#missedItsStart(site, operation) && !accepted) fail("hours after its start time, which nobody accepted");
    if (this.#isClosed(site, operation)) fail("outside its window");
    if (this.pausedAt.has(operation.id)) fail("while it was paused");
    if (this.#isStopped(operation)) fail("after too many failures");
    const heardAt = this.history.planning?.clients.get(operation.id)?.heardAt ?? Infinity;
    if (this.history.time.now - heardAt > 5000 + REACTS_WITHIN) fail("with no client there");
    if (this.#needsApproval(operation)) fail("with no approval");
  }

  /** Just before the write is applied. Returns what to call if it is. */
  applying(site: Site, { rabbit, operation }: Step, what: string, sentAt: number, makesWay: boolean) {
    const { world, time, checks } = this.history;
    const { id, request } = operation;
    const [all, hardware] = [this.#takenBy(id), world.hardwareOf(rabbit)];
    const [wasDisabled, wasDrained] = [world.isDisabled(rabbit), world.hasDrain(rabbit)];
    const own = all.get(rabbit) ?? {
      at: 0,
      drives: hardware.shownDrives,
      lostLinks: hardware.report.lostLinks.size,
      disabled: false,
      drained: false,
      foundDrained: wasDrained,
    };
    const fail = (words: string) => checks.fail(8, `The ${request.action} ${words}.`);

    return () => {
      // An eviction can be all that is left of a drain that another request began.
      if (([...TAKES_OUT, "evict"].includes(what) && request.action !== "restore") || makesWay) {
        // One that has been back in service since is out for someone else.
        const isStillOut = (name: string) => {
          const [past, { at, disabled }] = [world.look(name), all.get(name)];
          if (this.#cancelled.has(`${id} ${name}`)) return (disabled ? past.freeUntil : past.undrainedUntil) <= at;
          return world.isHeld(name) && past.outSince <= at;
        };
        const others = [...all.keys()].filter(
          (name) =>
            name !== rabbit &&
            isStillOut(name) &&
            !this.#ended.has(`${id} ${name}`) &&
            !this.leftOut.has(`${id} ${name}`),
        );
        if (!all.has(rabbit) && !makesWay && others.length >= (request.atOnce ?? Infinity))
          fail(`took ${rabbit} out beside ${others.join(" and ")}, with atOnce ${request.atOnce}`);
        const toProve = (request.firstWave ?? 0) - (this.#proven.get(id) ?? 0);
        if (!all.has(rabbit) && !makesWay && toProve > 0 && others.length >= toProve)
          fail(`took ${rabbit} out beside ${others.join(" and ")}, before its first wave had come back well`);
        own.disabled ||= what === "disable" && !wasDisabled;
        own.drained ||= !wasDrained && world.hasDrain(rabbit);
        all.set(rabbit, { ...own, at: time.now });
      }
      if (request.action !== "roll" || (what !== "enable" && what !== "undrain")) return;
      if (!(what === "enable" ? own.disabled : own.drained))
        fail(`sent ${what} for ${rabbit}, which was not its own to put back`);
      if (what === "enable") all.delete(rabbit);
      if (this.history.planning?.clients.get(id)?.running.has(rabbit))
        fail(`sent ${what} for ${rabbit} while its script ran`);
      const worked = this.#workEnded.has(`${id} ${rabbit}`);
      if (what === "undrain" && !worked && request.workEnds === "report")
        fail(`undrained ${rabbit} before the work had ended`);
      // Another Warren may note its own drain just after the roll's taint. The rabbit then stays drained, as theirs.
      const drainReason = world.storage(rabbit).metadata.annotations?.drain_reason;
      const isTheirs = drainReason !== undefined && !drainReason.includes(operation.reason);
      // So does one whose drain the roll found there, and only made again on a Node that had lost it.
      const staysDrained = wasDrained && (isTheirs || own.foundDrained);
      if (what !== "enable" || !own.drained || staysDrained) return;
      if (!site.holdups.tooLateToKnow(world.look(rabbit).servingUntil, sentAt))
        fail(`gave ${rabbit} back before NNF was ready`);
      const { servingSince } = world.look(rabbit);
      if (
        servingSince !== null &&
        time.now - servingSince < HEALTHY_FOR &&
        !site.holdups.anySince(servingSince - READ_LASTS)
      )
        fail(`gave ${rabbit} back when it had been well for only ${time.now - servingSince} ms`);
      const mustReboot = request.expectFirmware !== undefined || request.workEnds === "reboot";
      if (mustReboot && world.node(rabbit)?.status.nodeInfo.bootID === this.#offered.get(`${id} ${rabbit}`))
        fail(`gave ${rabbit} back with no power cycle`);
      const isOldNews = !site.holdups.tooLateToKnow(world.pastOf(rabbit).reportedAt, sentAt);
      if (hardware.shownDrives < own.drives && isOldNews) fail(`gave ${rabbit} back without a drive`);
      if (hardware.report.lostLinks.size > own.lostLinks && isOldNews) fail(`gave ${rabbit} back without a link`);
      if (hardware.shownFirmware !== (request.expectFirmware ?? hardware.shownFirmware))
        fail(`gave ${rabbit} back with the old firmware`);
    };
  }

  workOffered({ holdups }: Site, { rabbit, operation }: Step) {
    const { world, checks } = this.history;
    // The cache may lag a reboot that was no part of the work.
    const boot =
      holdups.watchedFor(world.pastOf(rabbit).bootedAt) > REACTS_WITHIN
        ? world.node(rabbit)?.status.nodeInfo.bootID
        : "";
    this.#offered.set(`${operation.id} ${rabbit}`, boot);
    if (holdups.watchedFor(world.look(rabbit).safeUntil) > REACTS_WITHIN)
      checks.fail(3, `The work on ${rabbit} is offered, and it is not safe to power off.`);
  }

  workReported(operation: string, rabbit: string) {
    this.#workEnded.add(`${operation} ${rabbit}`);
  }

  failed({ operation: { id } }: Step) {
    this.failures.set(id, (this.failures.get(id) ?? 0) + 1);
  }

  stepEnded(site: Site, { state, rabbit, operation, message, made, roll }: Step) {
    const { id, request } = operation;
    // A damaged step no longer tells what it took out.
    if ((request.action === "roll" && (state === "done" || roll?.phase === "failed")) || state === "failed")
      this.#ended.add(`${id} ${rabbit}`);
    if (roll && state === "cancelled") this.#cancelled.add(`${id} ${rabbit}`);
    const wasChecked = this.#offered.has(`${id} ${rabbit}`) && made.some(({ kind }) => kind === "undrain");
    if (state === "done" && wasChecked) this.#proven.set(id, (this.#proven.get(id) ?? 0) + 1);
    if (state === "done" && this.#offered.has(`${id} ${rabbit}`) && (wasChecked || !request.expectReboot))
      site.checks.notes.workPassed(rabbit, wasChecked);
    const swept = state === "cancelled" && /^A newer |from outside Warren/.test(message ?? "") && made.length === 0;
    const wasWaiting =
      (site.clockError === 0 && this.#isEarly(site, operation)) || (operation.approval && !this.approved.has(id));
    if (swept && wasWaiting)
      this.history.checks.fail(7, `The planned ${request.action} of ${rabbit} was cancelled: ${message}`);
  }

  /** Undefined for a wait that planned maintenance has no part in. */
  isTrue(site: Site, { id, rabbit, operation, waiting }: Step, steps: Step[]): boolean | undefined {
    const { world } = this.history;
    const { action, atOnce = Infinity, firstWave } = operation.request;
    const busy = steps.filter(
      (step) =>
        step.operation.id === operation.id && step.id !== id && (step.waiting?.on !== "slot" || step.task?.part),
    );
    const out = [...this.#takenBy(operation.id).keys()].filter(
      (name) =>
        name !== rabbit && world.isHeld(name) && (action !== "roll" || !this.#ended.has(`${operation.id} ${name}`)),
    );
    const withComputesOut = site.life?.operations
      .stepsOf(operation.id)
      .filter((step) => step.askedForComputes && action !== "roll" && world.isHeld(step.rabbit));
    const placesUsed = new Set([...[...busy, ...withComputesOut].map((step) => step.rabbit), ...out]).size;
    const unsure = site.life?.operations.stepsOf(operation.id).some(({ made }) => made.some((change) => change.unsure));
    switch (waiting?.on) {
      case "start":
        return this.#isEarly(site, operation);
      case "window":
        return this.#isClosed(site, operation);
      case "approval":
        return !this.approved.has(operation.id) && !this.isExpired(site, operation);
      case "paused":
        return this.pausedAt.has(operation.id) || this.#isStopped(operation) || undefined;
      case "operation":
        return steps.some((other) => other.rabbit === rabbit && other.id !== id);
      case "client":
        return !this.history.planning?.clients.get(operation.id)?.alive;
      case "safe":
        return !world.isSafe(rabbit);
      case "work":
        return world.isSafe(rabbit) || !world.isUp(rabbit);
      case "check":
        return (
          !world.isServing(rabbit) ||
          world.faults.on(rabbit).length > 0 ||
          world.copiedReport(rabbit) !== world.hardwareOf(rabbit).report
        );
      case "slot":
        if (/word that the work/.test(waiting.waitsFor)) return busy.some((step) => step.workStarted && !step.report);
        if (/to be put back/.test(waiting.waitsFor)) return out.length > 0 || unsure;
        if (/firmware check/.test(waiting.waitsFor))
          return busy.some((step) => step.waiting?.on === "check" || step.waiting?.on === "cluster");
        return /at once|first wave/.test(waiting.waitsFor)
          ? placesUsed >= Math.min(atOnce, firstWave ?? Infinity) || unsure
          : undefined;
      default:
        return undefined;
    }
  }
}
