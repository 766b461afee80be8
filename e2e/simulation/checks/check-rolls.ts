// Check 8: an operation keeps to its own limit (`atOnce`), and a roll puts back only what it took out, once the work
// has ended and the rabbit is well.
import type { Operation, Step } from "@/lib/maintenance/operations/operation";
import type { History } from "../history";
import { READ_LASTS, REACTS_WITHIN } from "./holdups";
import type { Site } from "../site";

/** The kinds of write that take a rabbit out of service. */
export const TAKES_OUT = ["disable", "stop-jobs", "drain", "cordon"];
export const HEALTHY_FOR = 10_000;

/** What one operation has done to take one rabbit out. */
type Taken = {
  /** The time of its latest such write. */
  at: number;
  /** These two are what the rabbit reported before the operation's first such write. */
  drives: number;
  lostLinks: number;
  /** Whether this operation, and not someone before it, disabled or drained the rabbit. */
  disabled: boolean;
  drained: boolean;
  /** The rabbit was drained already when the operation came to it. */
  foundDrained: boolean;
};

/** A write of Warren's, with what was true of its rabbit just before the API server applied it. */
type Write = { site: Site; step: Step; what: string; sentAt: number; wasDrained: boolean; own: Taken };

export class RollChecks {
  /** By operation and rabbit: a person has said how the work on the rabbit ended. */
  readonly reportedByHand = new Set<string>();
  /** By operation and rabbit: a person has let the roll go on without the rabbit. */
  readonly leftOut = new Set<string>();
  /** By operation and rabbit: what the operation has taken out and not put back. */
  readonly #taken = new Map<string, Map<string, Taken>>();
  readonly #workEnded = new Set<string>();
  /** By operation and rabbit: the rabbit's boot ID when Warren said that the work on it could begin. */
  readonly #offered = new Map<string, string>();
  readonly #ended = new Set<string>();
  /** A roll's cancelled steps. Each counts against `atOnce` until what the roll did to its rabbit is undone. */
  readonly #cancelled = new Set<string>();
  /** By operation: how many rabbits a roll has worked on and put back after a passed recovery check. */
  readonly #proven = new Map<string, number>();

  constructor(private readonly history: History) {}

  #takenBy(id: string) {
    if (!this.#taken.has(id)) this.#taken.set(id, new Map());
    return this.#taken.get(id) as Map<string, Taken>;
  }

  /** Whether Warren has said that the work on the step's rabbit can begin. */
  wasOffered = ({ operation, rabbit }: Step) => this.#offered.has(`${operation.id} ${rabbit}`);

  /** The rabbits that the operation has taken out and that are still out, less those that a roll has finished with. */
  keptOutBy({ id, request }: Operation) {
    const isFinished = (name: string) => request.action === "roll" && this.#ended.has(`${id} ${name}`);
    return [...this.#takenBy(id).keys()].filter((name) => this.history.world.isHeld(name) && !isFinished(name));
  }

  /**
   * Called just before the write is applied, and returns what to call if it succeeds. `makesWay` marks a write with
   * which Warren backs a half-done drain out of a job's way: that takes no further rabbit out.
   */
  applying(site: Site, step: Step, what: string, sentAt: number, makesWay: boolean) {
    const { world, time } = this.history;
    const { rabbit, operation } = step;
    const { action } = operation.request;
    const taken = this.#takenBy(operation.id);
    const hardware = world.hardwareOf(rabbit);
    const [wasDisabled, wasDrained] = [world.isDisabled(rabbit), world.hasDrain(rabbit)];
    const own = taken.get(rabbit) ?? {
      at: 0,
      drives: hardware.shownDrives,
      lostLinks: hardware.report.lostLinks.size,
      disabled: false,
      drained: false,
      foundDrained: wasDrained,
    };

    return () => {
      // An eviction counts too: if another request began the drain, it can be this step's only write.
      const takesOut = [...TAKES_OUT, "evict"].includes(what) && action !== "restore";
      if (takesOut || makesWay) {
        const others = this.#othersOut(step);
        if (!taken.has(rabbit) && !makesWay) this.#checkRoom(step, others);
        own.disabled ||= what === "disable" && !wasDisabled;
        own.drained ||= !wasDrained && world.hasDrain(rabbit);
        taken.set(rabbit, { ...own, at: time.now });
      }
      if (action === "roll" && (what === "enable" || what === "undrain"))
        this.#checkPutBack({ site, step, what, sentAt, wasDrained, own });
    };
  }

  #fail({ operation }: Step, words: string) {
    this.history.checks.fail(8, `The ${operation.request.action} ${words}.`);
  }

  /** The other rabbits that count against the operation's own limit. */
  #othersOut({ rabbit, operation: { id } }: Step) {
    const { world } = this.history;
    const taken = this.#takenBy(id);
    // A rabbit that has been back in service since the operation took it out is now out because of someone else.
    const isStillOut = (name: string) => {
      const past = world.updatePast(name);
      const { at, disabled } = taken.get(name);
      if (this.#cancelled.has(`${id} ${name}`)) return (disabled ? past.freeUntil : past.undrainedUntil) <= at;
      return world.isHeld(name) && past.outSince <= at;
    };
    return [...taken.keys()].filter(
      (name) =>
        name !== rabbit && isStillOut(name) && !this.#ended.has(`${id} ${name}`) && !this.leftOut.has(`${id} ${name}`),
    );
  }

  #checkRoom(step: Step, others: string[]) {
    const { id, request } = step.operation;
    const tookOut = `took ${step.rabbit} out beside ${others.join(" and ")}`;
    if (others.length >= (request.atOnce ?? Infinity)) this.#fail(step, `${tookOut}, with atOnce ${request.atOnce}`);
    const leftInFirstWave = (request.firstWave ?? 0) - (this.#proven.get(id) ?? 0);
    if (leftInFirstWave > 0 && others.length >= leftInFirstWave)
      this.#fail(step, `${tookOut}, before its first wave had come back well`);
  }

  /** Judges a roll's enable or undrain. */
  #checkPutBack(write: Write) {
    const { world, planning } = this.history;
    const { step, what, wasDrained, own } = write;
    const { rabbit, operation } = step;
    const { id, request } = operation;
    const fail = (words: string) => this.#fail(step, words);
    const isOwn = what === "enable" ? own.disabled : own.drained;
    if (!isOwn) fail(`sent ${what} for ${rabbit}, which was not its own to put back`);
    if (what === "enable") this.#takenBy(id).delete(rabbit);
    if (planning?.clients.get(id)?.running.has(rabbit)) fail(`sent ${what} for ${rabbit} while its script ran`);
    const hasWorkEnded = this.#workEnded.has(`${id} ${rabbit}`);
    if (what === "undrain" && !hasWorkEnded && request.workEnds === "report")
      fail(`undrained ${rabbit} before the work had ended`);

    // An enable gives Flux nothing while the rabbit stays drained, so its health is not judged then. That happens when
    // a second Warren wrote its own drain reason just after the roll's taint, or when the rabbit was drained before the
    // roll, which only put the taint back on a Node that had lost it.
    const drainReason = world.storage(rabbit).metadata.annotations?.drain_reason;
    const isAnothersDrain = drainReason !== undefined && !drainReason.includes(operation.reason);
    const staysDrained = wasDrained && (isAnothersDrain || own.foundDrained);
    if (what === "enable" && own.drained && !staysDrained) this.#checkCameBackWell(write);
  }

  #checkCameBackWell({ site: { holdups }, step, sentAt, own }: Write) {
    const { world, time } = this.history;
    const { rabbit, operation } = step;
    const { id, request } = operation;
    const hardware = world.hardwareOf(rabbit);
    const fail = (words: string) => this.#fail(step, `gave ${rabbit} back ${words}`);
    const { servingUntil, servingSince, reportedAt } = world.updatePast(rabbit);
    // Excused if NNF stopped serving only after Warren's last read.
    if (!holdups.tooLateToKnow(servingUntil, sentAt)) fail("before NNF was ready");
    // A holdup excuses too short a spell of health, as it may have hidden the interruption from Warren.
    const isTooSoon = servingSince !== null && time.now - servingSince < HEALTHY_FOR;
    if (isTooSoon && !holdups.anySince(servingSince - READ_LASTS))
      fail(`when it had been well for only ${time.now - servingSince} ms`);
    const mustReboot = request.expectFirmware !== undefined || request.workEnds === "reboot";
    if (mustReboot && world.node(rabbit)?.status.nodeInfo.bootID === this.#offered.get(`${id} ${rabbit}`))
      fail("with no power cycle");
    // A lost drive or link is excused if NNF reported it only after Warren's last read.
    const couldKnow = !holdups.tooLateToKnow(reportedAt, sentAt);
    if (hardware.shownDrives < own.drives && couldKnow) fail("without a drive");
    if (hardware.report.lostLinks.size > own.lostLinks && couldKnow) fail("without a link");
    if (hardware.shownFirmware !== (request.expectFirmware ?? hardware.shownFirmware)) fail("with the old firmware");
  }

  /** Warren has just said that the work on the rabbit can begin. */
  workOffered({ holdups }: Site, { rabbit, operation }: Step) {
    const { world, checks } = this.history;
    // If the rabbit has just rebooted, or a delayed watch hides that it has, Warren cannot tell that reboot from the
    // work's. The empty boot ID excuses it, as no real one equals that.
    const boot =
      holdups.watchedFor(world.pastOf(rabbit).bootedAt) > REACTS_WITHIN
        ? world.node(rabbit)?.status.nodeInfo.bootID
        : "";
    this.#offered.set(`${operation.id} ${rabbit}`, boot);
    if (holdups.watchedFor(world.updatePast(rabbit).safeUntil) > REACTS_WITHIN)
      checks.fail(3, `The work on ${rabbit} is offered, and it is not safe to power off.`);
  }

  workReported(operation: string, rabbit: string) {
    this.#workEnded.add(`${operation} ${rabbit}`);
  }

  stepEnded(site: Site, { state, rabbit, operation, made, roll }: Step) {
    const { id, request } = operation;
    // A step that failed because its stored text was damaged no longer says what it took out, so Warren cannot count
    // its rabbit. Hence any failed step counts as ended.
    const isRollOver = request.action === "roll" && (state === "done" || roll?.phase === "failed");
    if (isRollOver || state === "failed") this.#ended.add(`${id} ${rabbit}`);
    if (roll && state === "cancelled") this.#cancelled.add(`${id} ${rabbit}`);
    const wasChecked = this.#offered.has(`${id} ${rabbit}`) && made.some(({ kind }) => kind === "undrain");
    if (state === "done" && wasChecked) this.#proven.set(id, (this.#proven.get(id) ?? 0) + 1);
    if (state === "done" && this.#offered.has(`${id} ${rabbit}`) && (wasChecked || !request.expectReboot))
      site.checks.notes.workPassed(rabbit, wasChecked);
  }
}
