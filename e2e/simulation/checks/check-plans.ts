// Check 7, on planned maintenance: when a step may begin. Also says, for check 6, whether its waits are true.
import type { Operation, Step } from "@/lib/maintenance/operations/operation";
import type { History } from "../history";
import { REACTS_WITHIN } from "./holdups";
import { WINDOWS } from "../people/planning";
import type { Site } from "../site";
import { EPOCH, HOUR } from "../world/time";

export const APPROVAL_LASTS = 2 * HOUR;
/** The writes that add and remove the taint by which Warren marks a rabbit that is waiting its turn. */
const MARKS = ["mark-waiting", "unmark-waiting"];

export class PlanChecks {
  readonly approved = new Set<string>();
  /** By operation. */
  readonly pausedAt = new Map<string, number>();
  /** By operation: how many of its steps have failed since it was last resumed. */
  readonly failures = new Map<string, number>();
  /** By operation: how many of its rabbits certainly needed a change when it was confirmed. */
  readonly #sizes = new Map<string, number>();

  constructor(private readonly history: History) {}

  #timeOfDay = (site: Site) => this.history.time.now + site.clockError;

  #isEarly = (site: Site, { request }: Operation) =>
    this.#timeOfDay(site) < Date.parse(request.notBefore ?? "") - EPOCH;

  #isClosed(site: Site, { request }: Operation) {
    const window = WINDOWS.find(({ text }) => text === request.window);
    return window !== undefined && !(this.#timeOfDay(site) >= window.opens && this.#timeOfDay(site) < window.closes);
  }

  /** Warren was down from before the start time until over an hour after it, and no window applies. */
  #missedItsStart(site: Site, { request }: Operation) {
    const start = Date.parse(request.notBefore ?? "") - EPOCH;
    const wasAway = site.absences.some(({ from, until }) => from < start && until > start + HOUR);
    return wasAway && !request.window && this.#timeOfDay(site) > start + HOUR;
  }

  isExpired = (site: Site, { time }: Operation) =>
    EPOCH + this.#timeOfDay(site) > Date.parse(time) + APPROVAL_LASTS + 20_000;

  /** Asking "the start was missed, go ahead?" is right only over an hour late, and after downtime or a holdup. */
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

  /**
   * Counts the batch for the approval rule. A rabbit that has changed since the preview may need nothing, so it is left
   * out.
   */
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

  /** A write is judged when it is sent, since a pause or the end of a window cannot stop one that is on its way. */
  sent(site: Site, step: Step, what: string) {
    const { checks } = this.history;
    const { rabbit, operation } = step;
    const fail = (words: string) =>
      checks.fail(7, `The ${operation.request.action} of ${rabbit} sent ${what} ${words}.`);
    const hasWritten = step.made.some(({ kind }) => !MARKS.includes(kind) && !kind.includes("note"));
    // These conditions decide only whether a step may begin. One that has begun goes on to its end.
    const hasBegun =
      hasWritten ||
      step.askedForComputes ||
      checks.rolls.wasOffered(step) ||
      (step.roll && this.history.world.isDisabled(rabbit) && step.begunAt);
    if (what === "unmark-waiting" || hasBegun) return;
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

  failed({ operation: { id } }: Step) {
    this.failures.set(id, (this.failures.get(id) ?? 0) + 1);
  }

  stepEnded(site: Site, { state, rabbit, operation, message, made }: Step) {
    const { id, request } = operation;
    // A step that is waiting for its start time or approval must survive newer requests and outside changes.
    // A clock step excuses it as far as the start time goes, since that may have seemed to come already.
    const swept = state === "cancelled" && /^A newer |from outside Warren/.test(message ?? "") && made.length === 0;
    const wasWaiting =
      (site.clockError === 0 && this.#isEarly(site, operation)) || (operation.approval && !this.approved.has(id));
    if (swept && wasWaiting)
      this.history.checks.fail(7, `The planned ${request.action} of ${rabbit} was cancelled: ${message}`);
  }

  /** Whether the reason that a step gives for waiting is true. Undefined for the waits that check-steps.ts judges. */
  isTrue(site: Site, { id, rabbit, operation, waiting }: Step, steps: Step[]): boolean | undefined {
    const { world, checks } = this.history;
    const { action, atOnce = Infinity, firstWave } = operation.request;
    const busy = steps.filter(
      (step) =>
        step.operation.id === operation.id && step.id !== id && (step.waiting?.on !== "slot" || step.task?.part),
    );
    const out = checks.rolls.keptOutBy(operation).filter((name) => name !== rabbit);
    const withComputesOut = site.life?.operations
      .stepsOf(operation.id)
      .filter((step) => step.askedForComputes && action !== "roll" && world.isHeld(step.rabbit));
    const placesUsed = new Set([...[...busy, ...withComputesOut].map((step) => step.rabbit), ...out]).size;
    // A lost reply excuses keeping a slot for a write that may never have been applied.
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
