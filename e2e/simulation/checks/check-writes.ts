// Judges each of Warren's writes at the moment when the API server applies it (mainly checks 1, 4 and 5).
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import { type Author, withTool } from "../people/acts";
import { LimitChecks } from "./check-limits";
import { TAKES_OUT } from "./check-rolls";
import type { History } from "../history";
import { READ_LASTS, REACTS_WITHIN } from "./holdups";
import type { Witness } from "../world/network";
import type { Json } from "../world/objects";
import { NNF_NAMESPACE } from "../world/pods";
import type { Site } from "../site";
import { DRAIN, isPlacedAnywhere, type Job } from "../world/world";

/** A write of Warren's that took effect. */
export interface Applied {
  site: Site;
  step: number;
  /** The kind of change, with " first" added if it put the first drain taint on the Node. */
  what: string;
  rabbit: string;
  at: number;
  /** It takes the rabbit out, and the limits apply to it. */
  limited: boolean;
  /** The rabbit was out already, and not through a write of Warren's: through a fault or another tool. */
  wasOut: boolean;
}

/** A write, with what its Warren knew when it sent it. */
export interface Sent {
  site: Site;
  step: Step;
  what: string;
  at: number;
  /** When that Warren last began to count the rabbits that are out, which it does under the Lease. */
  countedAt: number;
  /** When its engine last made a fresh read of the rabbit. */
  readAt: number;
  /** The jobs that its cache had on the rabbit. */
  showed: string[];
  /** Its cache had the rabbit as disabled or drained. */
  showedHeld: boolean;
}

/** The rabbit just before a write is applied. */
type Before = {
  storage: Json;
  taints: Json[];
  withheld: boolean;
  cordoned: boolean;
  drained: boolean;
  evicts: boolean;
};

export class WriteChecks {
  readonly applied: Applied[] = [];
  /** The writes of kubectl, `nnf rabbit` and Flux. */
  readonly byOthers: { what: string; rabbit: string; at: number }[] = [];
  onSent = () => {};
  readonly #limits: LimitChecks;
  /** These three are by site and step. */
  readonly #confirmedAt = new Map<string, number>();
  readonly #drainReasonAt = new Map<string, number>();
  readonly #unanswered = new Set<string>();
  /** By rabbit, for the drain whose taint has this `timeAdded`: whether a job that still lands there is excused. */
  readonly #lateJobsExpected = new Map<string, { timeAdded: string; expected: boolean; step: Step }>();

  constructor(private readonly history: History) {
    this.#limits = new LimitChecks(history, this.applied);
    history.world.onJob = (job) => this.#jobLanded(job);
  }

  stepBegan(site: Site, step: Step) {
    this.#confirmedAt.set(`${site.name} ${step.id}`, this.history.time.now);
    this.#limits.stepBegan(site, step);
  }

  rememberUnanswered(site: Site, step: number) {
    this.#unanswered.add(`${site.name} ${step}`);
  }

  /** Whether a network fault or a crash kept Warren from learning the outcome of one of this step's writes. */
  wentUnanswered(site: Site, step: number) {
    return this.#unanswered.has(`${site.name} ${step}`);
  }

  /** Called as Warren sends a write. The network tells the returned witness what becomes of it. */
  sent(site: Site, rabbit: string, patch: Json): Witness {
    const { checks, time, tell } = this.history;
    const { life } = site;
    const step = life?.operations.activeOn(rabbit).find(({ pending }) => pending);
    if (!step?.pending) {
      checks.fail(5, `${site.name} writes to ${rabbit} with no intent on record.`);
      return { applying: (apply) => apply(), unanswered() {} };
    }
    const cached = life?.cache.rabbit(rabbit);
    const what = step.pending.change.kind;
    this.#limits.sent(site, step, what);
    const showed = cached?.jobs?.map(({ workflow }) => workflow) ?? [];
    const sent = {
      site,
      step,
      what,
      at: time.now,
      countedAt: checks.requests.countedAt(site),
      readAt: checks.requests.readAt(site, rabbit),
      showed,
      showedHeld: Boolean(cached?.disabled || cached?.drained),
    };
    if (!isUnfinished(step) && what !== "unmark-waiting")
      checks.fail(4, `${site.name} writes to ${rabbit} for a step that has ended.`);
    tell(`${site.name} sends ${what} for ${rabbit}`);
    checks.plans.sent(site, step, what);
    checks.rules.sent(site, step, what);
    time.after(0, this.onSent);

    return {
      author: this.#authorOf(sent),
      applying: (apply) => this.#applyAndJudge(sent, patch, apply),
      unanswered: () => this.rememberUnanswered(site, step.id),
    };
  }

  #applyAndJudge(sent: Sent, patch: Json, apply: () => Json) {
    const { checks, world, time, tell } = this.history;
    const { site, step, what } = sent;
    const { rabbit } = step;
    const before: Before = {
      storage: world.storage(rabbit),
      taints: world.taints(rabbit),
      withheld: world.isWithheld(rabbit),
      cordoned: world.isCordoned(rabbit),
      drained: world.hasDrain(rabbit),
      evicts: world.hasDrain(rabbit, "NoExecute"),
    };
    const past = { ...world.updatePast(rabbit) };
    // A job has landed on a rabbit that has only the NoSchedule taint so far. Warren then disables the rabbit and lifts
    // that taint. This takes no further rabbit out, so the limits do not apply.
    const isInTheWay = before.drained && !before.evicts && world.jobsOn(rabbit).length > 0;
    const makesWay = isInTheWay && (what === "disable" || what === "lift");
    const judgePlan = checks.rolls.applying(site, step, what, sent.at, makesWay);
    const reply = apply();
    tell(`${what} is applied to ${rabbit}`);
    judgePlan();
    if (before.withheld && !world.isWithheld(rabbit)) {
      site.checks.problems.givenToFlux(step, sent.at);
      site.checks.notes.givenToFlux(step, sent.at);
    }

    const { action, override } = step.operation.request;
    const limited = TAKES_OUT.includes(what) && action !== "restore" && !override;
    const addsNoExecute = !before.evicts && world.hasDrain(rabbit, "NoExecute");
    const beginsDrain = !before.drained && world.hasDrain(rabbit);
    const enables = what === "enable" && before.storage.spec.state === "Disabled";
    const removesForeignPod = patch.pod && !patch.pod.startsWith(`${NNF_NAMESPACE}/`);
    const wasHeld = before.withheld || (before.cordoned && what === "cordon");
    if (addsNoExecute || what === "evict") this.#checkJobs(sent, past.putBackAt);
    if (world.scoped && (addsNoExecute || removesForeignPod))
      checks.fail(4, `The ${action} of ${rabbit} reached beyond the managed namespaces.`);
    if (limited && !makesWay) this.#limits.checkLimits(sent, past, wasHeld);
    if (limited && past.outSince === null) this.#limits.checkSlotWasKept(sent);
    // Excused if another tool removed the reason annotation after Warren's last read.
    if (beginsDrain && !site.holdups.tooLateToKnow(past.drainReasonUntil, sent.at))
      checks.fail(5, `${rabbit} was drained with no reason on it.`);
    if (enables) this.#checkFence(sent);
    if (limited && beginsDrain) this.#limits.checkBuffer(sent);
    this.#checkShown(sent, before, patch);
    // Excused if NNF stopped serving only after Warren's last read.
    if (enables && action === "restore" && !site.holdups.tooLateToKnow(past.servingUntil, sent.at))
      checks.fail(6, `The restore of ${rabbit} gave it back before NNF was ready.`);

    const wasOut =
      past.outSince !== null && !this.applied.some((write) => write.rabbit === rabbit && write.at === past.outSince);
    this.applied.push({
      site,
      step: step.id,
      what: beginsDrain ? `${what} first` : what,
      rabbit,
      at: time.now,
      limited,
      wasOut,
    });
    return reply;
  }

  /** The truth about who is behind the write, with which check 18 compares Warren's outages. */
  #authorOf({ site, step, what, at, readAt }: Sent): Author {
    const { actor, source } = step.operation.request;
    const key = `${site.name} ${step.id}`;
    // A holdup, such as a stalled disk, excuses dating the write as early as the fresh read that it rests on.
    const decidedAt = site.holdups.anySince(at - READ_LASTS) ? Math.min(at, readAt) : at;
    // A drain is dated by its reason annotations, which Warren writes before the taint.
    if (what === "note-drain" && !this.#drainReasonAt.has(key)) this.#drainReasonAt.set(key, decidedAt);
    return {
      ...withTool("warren", "system:serviceaccount:warren:warren", "Warren"),
      by: actor,
      origin: source === "rule" ? "rule" : "person",
      beganAt: Math.min(decidedAt, this.#drainReasonAt.get(key) ?? at),
      asked: { of: site.name, at: this.#confirmedAt.get(key) ?? at },
      carriesOnDrain: what === "keep-disabled",
    };
  }

  /**
   * An enable makes NNF clear a fence. Excused if a person accepted that, or the fence came after Warren's last read.
   */
  #checkFence({ site, step: { rabbit, operation }, at }: Sent) {
    const { world, people, checks } = this.history;
    const accepted = people.seenBy(operation.reason, rabbit).some(({ code }) => code === "clears-fence");
    if (world.isFenced(rabbit) && !accepted && !site.holdups.tooLateToKnow(world.pastOf(rabbit).fencedAt, at))
      checks.fail(4, `The ${operation.request.action} of ${rabbit} cleared a fence, which nobody accepted.`);
  }

  /** Check 1, for a write that removes the rabbit's pods. */
  #checkJobs({ site, step, what, at, showed, showedHeld, readAt }: Sent, putBackAt: number) {
    const { world, people, checks } = this.history;
    const { rabbit, operation } = step;
    const seen = people.seenBy(operation.reason, rabbit);
    const tooLateToKnow = (time: number) => site.holdups.tooLateToKnow(time, at);
    // Excuse: someone enabled the rabbit after Warren's last read. The enable changes the Storage and the taint goes on
    // the Node, so the patch's precondition cannot catch that.
    const enabledUnseen = tooLateToKnow(putBackAt) && showedHeld && putBackAt >= readAt;
    // Excuse: someone undrained the rabbit after that read. An eviction cannot have a precondition on the Node.
    const undrainedUnseen = what === "evict" && tooLateToKnow(putBackAt) && putBackAt >= readAt;
    const isShown = (wanted: string) => seen.some(({ code }) => code === wanted);
    // Excuse: in Testing mode the Storage's status is frozen, so Flux never hears of the drain, and a person accepted
    // that.
    const testingAccepted = isShown("testing-mode") && tooLateToKnow(world.updatePast(rabbit).testingUntil);
    const expected = isShown("late-jobs") || testingAccepted || enabledUnseen || undrainedUnseen;
    for (const job of world.jobsOn(rabbit)) {
      const accepted = seen.some(({ code, subjects }) => code === "jobs-running" && subjects?.includes(job.name));
      // Any excuse also needs the job to have landed after Warren's last read, and to be missing from its cache.
      const unknowable =
        tooLateToKnow(job.landedAt) && !showed.includes(job.name) && (expected || this.#landsRegardless(job, step));
      if (!accepted && !unknowable) checks.fail(1, `${rabbit} lost its pods under ${job.name}, which nobody accepted.`);
    }
    this.#lateJobsExpected.set(rabbit, { timeAdded: this.#evictingSince(rabbit), expected, step });
  }

  /** Flux places some jobs whatever the rabbit's status says. Only draining the computes keeps those off. */
  #landsRegardless(job: Job, step: Step) {
    return isPlacedAnywhere(job) && !this.history.computes?.checks.wasToKeepOff(job, step);
  }

  #evictingSince(rabbit: string) {
    const { world } = this.history;
    const evicting = world.scoped ? "NoSchedule" : "NoExecute";
    return world.taints(rabbit).find(({ key, effect }) => key === DRAIN && effect === evicting)?.timeAdded;
  }

  /** Check 1, for a job that lands after the pods have gone: Warren should have waited until Flux knew of the drain. */
  #jobLanded(job: Job) {
    this.history.computes?.checks.jobLanded(job);
    for (const rabbit of job.rabbits) {
      const late = this.#lateJobsExpected.get(rabbit);
      if (!late || late.expected || this.#landsRegardless(job, late.step)) continue;
      if (late.timeAdded === this.#evictingSince(rabbit)) {
        this.history.checks.fail(1, `${job.name} landed on ${rabbit}, which lost its pods before Flux could know.`);
      }
    }
  }

  /** Check 4: the write does nothing that its requester was not shown, or has no right to. */
  #checkShown({ site, step, what, at }: Sent, before: Before, patch: Json) {
    const { world, people, checks } = this.history;
    const { rabbit, operation } = step;
    const { actor, action } = operation.request;
    const fail = (words: string) => checks.fail(4, `The ${action} of ${rabbit} by ${actor} ${words}.`);
    // Excused if the person lost their rights so recently that Warren's last access review still allowed the write.
    if (what !== "unmark-waiting" && at - (people.lostRightsAt.get(actor) ?? Infinity) > READ_LASTS + REACTS_WITHIN)
      fail("wrote without the right to");

    const foreign = before.taints.filter(({ key }) => key !== DRAIN && key !== "warren.nnf/waiting");
    const lost = foreign.find(({ key }) => !world.taints(rabbit).some((taint) => taint.key === key));
    if (lost) fail(`removed the taint ${lost.key}`);

    const seen = people.seenBy(operation.reason, rabbit);
    // Excuse: when Warren lifts its own half-done drain out of a job's way, it cannot wait for an answer. No drain is
    // left then, so erasing the drain's reason loses nothing.
    const backsOut = what === "clear-drain-note" && !before.drained && step.made.some(({ kind }) => kind === "lift");
    const inForce = {
      disable_reason: before.storage.spec.state === "Disabled",
      drain_reason: action !== "drain" && !backsOut,
    };
    for (const [key, applies] of Object.entries(inForce)) {
      const old = before.storage.metadata.annotations?.[key];
      if (!applies || !old || !(key in (patch.metadata?.annotations ?? {})) || old === "none") continue;
      // A person may replace their own reason unasked, and a roll may replace one that it wrote itself.
      const author = people.asked.get(/\(Roll: (.*)\)$/.exec(old)?.[1] ?? old)?.person;
      const isOwn = author === actor && action !== "enable" && action !== "restore" && action !== "undrain";
      const isItsFailure = action === "roll" && old.includes(operation.reason ?? "");
      if (!isOwn && !isItsFailure && !seen.some(({ message }) => message.includes(old)))
        fail(`erased the reason "${old}", which it never showed`);
      const warned = seen.some(({ level, message }) => level === "warning" && message.includes(old));
      if (what === "enable" && checks.fluxReasons.has(old) && !warned)
        fail("undid what Flux had done, with no warning");
    }

    const newer = site.life && checks.requests.undoneBy(site, step);
    if (newer && what !== "unmark-waiting" && what !== "mark-waiting")
      fail(`was applied after the newer ${newer} had ended as done`);
  }
}
