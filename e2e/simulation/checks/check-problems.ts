// Checks 11, 12 and 14 to 16, on the list of problems: it has every lasting fault, closes none that is still there,
// keeps none that is mended, and hides nothing under the acknowledgement of something milder.
import type { Problem } from "@/lib/model/problems/problem";
import type { Step } from "@/lib/maintenance/operations/operation";
import { isListedAs, LISTED_AS } from "./fault-words";
import type { History } from "../history";
import { READ_LASTS, REACTS_WITHIN } from "./holdups";
import { type Fault, stopsJobs } from "../world/rabbit-faults";
import type { Site } from "../site";

/** A rabbit is judged when it has not changed for this long. */
const CATCHES_UP_IN = 1500;
/** How long Warren gives a pod to come back, or a rabbit to come up, before it calls that a problem. */
const PATIENCE = 60_000;
/** How long a pod must run without a crash before it counts as mended. The kubelet resets its back-off then too. */
const CRASHES_COUNT_FOR = 600_000;
const CODES_OF_FAULTS = Object.values(LISTED_AS).flatMap(({ codes }) => codes);

/**
 * A rabbit's state at a moment when Warren's watches were current. `listed` has the codes of its problems, `isPlain`
 * means that nothing hid a fault, and `isOpen` that it was neither disabled nor drained.
 */
type Sample = { at: number; faults: Fault[]; listed: string[]; isPlain: boolean; hasJobs: boolean; isOpen: boolean };

const named = ({ kind, part, rabbit }: Fault) => `The fault "${kind}${part && ` ${part}`}" of ${rabbit}`;

export class ProblemChecks {
  /** The faults that have been visible for so long that this Warren must list them, unless a person has closed them. */
  readonly #knownSince = new Map<Fault, number>();
  /** By problem: when a person last closed it. */
  readonly #closedAt = new Map<string, number>();
  readonly #samples = new Map<string, Sample[]>();
  readonly #timers = new Map<string, () => void>();
  /** By rabbit: when its step last began to wait for something different. */
  readonly #awaitedSince = new Map<string, number>();

  constructor(
    private readonly history: History,
    private readonly site: Site,
  ) {}

  judgeSoon(rabbit: string, after = CATCHES_UP_IN) {
    this.#timers.get(rabbit)?.();
    this.#timers.set(
      rabbit,
      this.history.time.after(after, () => this.#judge(rabbit)),
    );
  }

  /** A restore and a recovery check give the pods time to come, counted from when the step begins to wait for them. */
  stepChanged({ rabbit, waiting }: Step, before: Step | null) {
    if (waiting?.on === before?.waiting?.on || !this.history.world.past.has(rabbit)) return;
    this.#awaitedSince.set(rabbit, this.history.time.now);
    this.judgeSoon(rabbit);
  }

  /** Check 11: Warren may close a problem by itself only if the fault is gone, or a delayed watch still hides it. */
  changed({ id, code, rabbit, text, closed }: Problem) {
    const { world, time, checks } = this.history;
    if (!rabbit) return;
    this.judgeSoon(rabbit);
    if (!closed) return;
    const faults = world.faults.on(rabbit).filter((fault) => isListedAs(fault, code));
    if (closed.by) {
      for (const fault of faults) this.#knownSince.delete(fault);
      this.#closedAt.set(id, time.now);
    }
    const { holdups } = this.site;
    const isFalse =
      code === "not-back"
        ? holdups.watchedFor(world.updatePast(rabbit).servingUntil) > REACTS_WITHIN
        : faults.some(({ shownAt }) => shownAt !== null && holdups.watchedFor(shownAt) > REACTS_WITHIN);
    if (isFalse && !closed.by)
      checks.fail(11, `${this.site.name} saw this mended on ${rabbit}, and it is not: ${text}.`);
  }

  knowsOf = (fault: Fault) => this.#knownSince.has(fault);

  isUrgent(fault: Fault) {
    const { world } = this.history;
    const jobs = world.jobsOn(fault.rabbit);
    if (fault.kind === "link")
      return fault.part.endsWith("-compute") && jobs.some(({ kind }) => kind === "storage" || kind === "container");
    return stopsJobs(fault) && (jobs.length > 0 || !world.isWithheld(fault.rabbit));
  }

  #judge(rabbit: string) {
    const { world, time, checks } = this.history;
    const { site } = this;
    // Nothing is judged while a restart or a watch fault may keep this Warren's view out of date.
    const blindLeft = site.seesFrom() - time.now;
    if (blindLeft > 0) return this.judgeSoon(rabbit, blindLeft);
    const problems = site.life.problems.ofRabbit(rabbit);
    const faults = world.faults.on(rabbit);
    const sample = {
      at: time.now,
      faults,
      listed: problems.map(({ code }) => code),
      isPlain: world.isInPlainSight(rabbit),
      hasJobs: world.jobsOn(rabbit).length > 0,
      isOpen: !world.isWithheld(rabbit),
    };
    const waits = faults.map((fault) => {
      const left = this.#patienceLeft(fault);
      if (left <= 0 && !this.#knownSince.has(fault)) this.#knownSince.set(fault, time.now);
      if (!this.#knownSince.has(fault)) return left;
      const listed = problems.filter(({ code }) => isListedAs(fault, code));
      if (listed.length === 0) checks.fail(12, `${named(fault)} is on no list of ${site.name}.`);
      else if (listed.every(({ ack }) => ack)) for (const problem of listed) this.#checkCovered(fault, problem, sample);
      if (this.isUrgent(fault) && !listed.some(({ urgent }) => urgent))
        checks.fail(12, `${named(fault)} is urgent, and ${site.name} does not list it so.`);
      return site.checks.chat.sawFault(fault, this.isUrgent(fault) && listed.every(({ ack }) => !ack));
    });
    if (sample.isPlain) for (const problem of problems) this.#checkStillThere(problem, faults);
    this.#samples.set(rabbit, [...(this.#samples.get(rabbit) ?? []), sample]);
    const next = Math.min(...waits, this.#checkRestore(rabbit, problems));
    if (next < Infinity) this.judgeSoon(rabbit, next);
  }

  /** How much longer Warren may leave the fault off its list. Infinity while the cluster's objects do not show it. */
  #patienceLeft({ kind, rabbit, inSightSince }: Fault) {
    const { time } = this.history;
    if (inSightSince === null) return Infinity;
    if (kind !== "no-manager") return 0;
    const since = [
      this.site.seesFrom(),
      this.#awaitedSince.get(rabbit),
      this.#closedAt.get(`${rabbit}:nnf-not-running`),
    ];
    return Math.max(inSightSince, ...since.map((at) => at ?? 0)) + PATIENCE + CATCHES_UP_IN - time.now;
  }

  /**
   * A rabbit that is out and switched off is no problem until a restore waits for it in vain. Returns the milliseconds
   * after which to call again.
   */
  #checkRestore(rabbit: string, problems: Problem[]) {
    const { world, time, checks } = this.history;
    const { site } = this;
    const isAwaited = site.life.operations
      .unfinishedOn(rabbit)
      .some(({ operation, waiting }) => operation.request.action === "restore" && waiting?.on === "software");
    if (!isAwaited || world.isUp(rabbit) || world.hasDrain(rabbit)) return Infinity;
    const since = Math.max(this.#awaitedSince.get(rabbit) ?? 0, world.pastOf(rabbit).changedAt, site.seesFrom());
    const left = since + PATIENCE + CATCHES_UP_IN - time.now;
    if (left <= 0 && !problems.some(({ code }) => code === "not-back"))
      checks.fail(12, `${rabbit} was restored and never came up, and is on no list of ${site.name}.`);
    return left > 0 ? left : Infinity;
  }

  /** Check 16: a rabbit that has no fault, and on which nothing could hide one, must have no such problem listed. */
  #checkStillThere({ code, rabbit, text }: Problem, faults: Fault[]) {
    const { world, time, checks } = this.history;
    if (!CODES_OF_FAULTS.includes(code) || faults.length > 0) return;
    const crashed = world.faults.all.findLast((fault) => fault.rabbit === rabbit && fault.kind === "crash-loop");
    // Excuse: after a crash loop, no client can tell a mended pod from one that is between two crashes. A clock that
    // has stepped back makes the last crash look recent for that much longer.
    const mayCrashAgain = time.now + Math.min(0, this.site.clockError) < crashed?.until + CRASHES_COUNT_FOR + 90_000;
    if ((code === "crash-loop" || code === "not-back") && mayCrashAgain) return;
    checks.fail(16, `${rabbit} is mended, and ${this.site.name} still lists: ${text}.`);
  }

  /**
   * Check 14. An acknowledgement covers only what has been wrong without a break since it was given. It is "implied"
   * when a person took the rabbit out, which acknowledges the problems that it had then.
   */
  #checkCovered(fault: Fault, { id, code, ack }: Problem, now: Sample) {
    const { world, checks } = this.history;
    const { rabbit, kind, part } = fault;
    const takeOuts = [...world.acts.inForce(rabbit, "disable"), ...world.acts.inForce(rabbit, "drain")];
    if (ack.implied && !takeOuts.some(({ author }) => author.origin === "person"))
      checks.fail(14, `${named(fault)} counts as known on ${this.site.name}, and no person has taken it out.`);
    const givenAt = ack.implied ? world.pastOf(rabbit).takenOutAt : this.site.checks.notes.acknowledgedAt.get(id);
    const after = (time = -Infinity) => (this.#samples.get(rabbit) ?? []).filter(({ at }) => at > time + REACTS_WITHIN);
    const since = after(givenAt);
    // A person whose drain had to wait knew only the faults that were there when they asked. Only the Warren that took
    // the request knows that time, so a second Warren, or one whose clock stepped, may go by the time of the write.
    const askedAt = world.acts.all
      .filter((act) => act.rabbit === rabbit && act.author?.origin === "person")
      .map(({ at, author: { asked } }) => (asked?.of === this.site.name && !this.site.hasStepped ? asked.at : at));
    const lacksIt = ({ faults, listed, isPlain }: Sample) =>
      !listed.includes(code) || (isPlain && !faults.some((other) => other.kind === kind && other.part === part));
    const isGrave = this.isUrgent(fault) && stopsJobs(fault);
    const worse = [
      (ack.implied ? after(Math.max(...askedAt)) : since).some(lacksIt) && "is new",
      isGrave && now.hasJobs && since.some(({ hasJobs }) => !hasJobs) && "now hurts a job",
      isGrave && now.isOpen && since.some(({ isOpen }) => !isOpen) && "is now open to Flux",
    ].find(Boolean);
    if (worse) checks.fail(14, `${named(fault)} ${worse}, and hides under "${ack.note}" on ${this.site.name}.`);
  }

  /** Check 15. Called when a write of this Warren's has left the rabbit neither disabled nor drained. */
  givenToFlux({ rabbit, operation }: Step, sentAt: number) {
    const { world, people, checks } = this.history;
    const accepted = people.seenBy(operation.reason, rabbit).filter(({ code }) => code === "open-fault");
    // A fence has a finding of its own, "clears-fence", which check-writes.ts judges.
    for (const fault of world.faults.on(rabbit).filter((one) => stopsJobs(one) && one.kind !== "fenced")) {
      const { kind, inSightSince } = fault;
      const isPlain = kind !== "no-manager" && kind !== "down" && inSightSince !== null;
      const wasKnown = this.#knownSince.get(fault) < sentAt;
      // Excused if the fault showed only after Warren's last read, or a delayed watch has hidden it.
      const wasKnowable =
        isPlain &&
        !this.site.holdups.tooLateToKnow(inSightSince, sentAt) &&
        this.site.holdups.watchedFor(inSightSince) > REACTS_WITHIN;
      // No such excuse if too few drives came in the very NnfNode status whose Ready the restore was waiting for.
      const cameWithReady =
        operation.request.action === "restore" &&
        kind === "floor" &&
        fault.shownAt === world.pastOf(rabbit).servingSince &&
        fault.shownAt < sentAt &&
        !this.site.holdups.anySince(fault.shownAt - READ_LASTS);
      const shouldHaveKnown = wasKnown || wasKnowable || (isPlain && cameWithReady);
      if (shouldHaveKnown && !accepted.some(({ message }) => LISTED_AS[kind].words.test(message)))
        checks.fail(15, `${named(fault)} went to Flux with the ${operation.request.action}, which nobody accepted.`);
    }
  }
}
