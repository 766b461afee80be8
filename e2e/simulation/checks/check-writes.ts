// Judges each of Warren's writes at the moment at which the API server applies it.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import { type Author, withTool } from "../people/acts";
import { TAKES_OUT } from "./check-plans";
import type { History } from "../history";
import { READ_LASTS, REACTS_WITHIN } from "./holdups";
import type { Witness } from "../world/network";
import type { Json } from "../world/objects";
import { NNF_NAMESPACE } from "../world/pods";
import type { Site } from "../site";
import { DRAIN, isPlacedAnywhere, type Job, type Past } from "../world/world";

/** When a rabbit was last out in a way that lets this write go with no slot. Flux ignores a cordon. */
const freeUntil = (past: Past, what: string) => (what === "cordon" ? past.outUntil : past.lostToFluxUntil);

export interface Applied {
  site: Site;
  step: number;
  what: string;
  rabbit: string;
  at: number;
  limited: boolean;
  /** A fault had taken the rabbit out already. */
  wasOut: boolean;
}

interface Sent {
  site: Site;
  step: Step;
  what: string;
  at: number;
  /** When it last began to count who is out. */
  countedAt: number;
  readAt: number;
  /** The jobs that its own page showed on the rabbit. */
  showed: string[];
  /** Its own page showed the rabbit as disabled or drained. */
  showedHeld: boolean;
}

export class WriteChecks {
  readonly applied: Applied[] = [];
  readonly byOthers: { what: string; rabbit: string; at: number }[] = [];
  onSent = () => {};
  readonly #beganOut = new Set<string>();
  readonly #firstSentAt = new Map<string, number>();
  readonly #confirmedAt = new Map<string, number>();
  readonly #notedAt = new Map<string, number>();
  readonly #unanswered = new Set<string>();
  /** Each time that a rabbit took a slot, and who was out beside it. */
  readonly #slots: { rabbit: string; countedAt: number; names: string[]; most: number; others: string[] }[] = [];
  /** By rabbit, for as long as Warren keeps it evicted: whether jobs that land now were provided for. */
  readonly #lateJobsExpected = new Map<string, { timeAdded: string; expected: boolean; step: Step }>();

  constructor(private readonly history: History) {
    history.world.onJob = (job) => this.#jobLanded(job);
  }

  /** A rule sees a rabbit as the watches show it, which may be some time ago. */
  stepBegan(site: Site, { id, rabbit, operation }: Step) {
    const { world, time } = this.history;
    this.#confirmedAt.set(`${site.name} ${id}`, time.now);
    if (
      world.past.has(rabbit) &&
      site.holdups.watchedFor(freeUntil(world.look(rabbit), operation.request.action)) < 100
    )
      this.#beganOut.add(`${site.name} ${id}`);
  }

  rememberUnanswered(site: Site, step: number) {
    this.#unanswered.add(`${site.name} ${step}`);
  }

  /** Whether a fault or a crash kept the outcome of one of this step's writes from Warren. */
  wentUnanswered(site: Site, step: number) {
    return this.#unanswered.has(`${site.name} ${step}`);
  }

  sent(site: Site, rabbit: string, patch: Json): Witness {
    const { checks, world, time, tell } = this.history;
    const { life } = site;
    const step = life?.operations.activeOn(rabbit).find(({ pending }) => pending);
    if (!step?.pending) {
      checks.fail(5, `${site.name} writes to ${rabbit} with no intent on record.`);
      return { applying: (apply) => apply(), unanswered() {} };
    }
    const cached = life?.cache.rabbit(rabbit);
    const what = step.pending.change.kind;
    if (!this.#firstSentAt.has(`${site.name} ${step.id}`) && TAKES_OUT.includes(what))
      this.#firstSentAt.set(`${site.name} ${step.id}`, time.now);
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

    const applying = (apply: () => Json) => {
      const before = {
        storage: world.storage(rabbit),
        taints: world.taints(rabbit),
        held: world.isDisabled(rabbit) || world.hasDrain(rabbit),
        cordoned: world.isCordoned(rabbit),
        drained: world.hasDrain(rabbit),
        evicts: world.hasDrain(rabbit, "NoExecute"),
      };
      const past = { ...world.look(rabbit) };
      // A job has run into half a drain. Disabling the rabbit, so as to lift that, takes no more out than were.
      const isInTheWay = before.drained && !before.evicts && world.jobsOn(rabbit).length > 0;
      const makesWay = isInTheWay && (what === "disable" || what === "lift");
      const judgePlan = checks.plans.applying(site, step, what, sent.at, makesWay);
      const reply = apply();
      tell(`${what} is applied to ${rabbit}`);
      judgePlan();
      if (before.held && !world.isWithheld(rabbit)) {
        site.checks.problems.givenToFlux(step, sent.at);
        site.checks.notes.givenToFlux(step, sent.at);
      }
      const { action, override } = step.operation.request;
      const limited = TAKES_OUT.includes(what) && action !== "restore" && !override;
      const tainted = !before.evicts && world.hasDrain(rabbit, "NoExecute");
      if (tainted || what === "evict") this.#checkJobs(sent, past.putBackAt);
      if (world.scoped && (tainted || (patch.pod && !patch.pod.startsWith(`${NNF_NAMESPACE}/`))))
        checks.fail(4, `The ${action} of ${rabbit} reached beyond the managed namespaces.`);
      if (limited && !makesWay) this.#checkLimits(sent, past, before.held || (before.cordoned && what === "cordon"));
      if (limited && past.outSince === null) this.#checkSlotWasKept(sent);
      if (!before.drained && world.hasDrain(rabbit) && !site.holdups.tooLateToKnow(past.drainNotedUntil, sent.at))
        checks.fail(5, `${rabbit} was drained with no reason on it.`);
      if (what === "enable" && before.storage.spec.state === "Disabled") this.#checkFence(sent);
      if (limited && !before.drained && world.hasDrain(rabbit)) this.#checkBuffer(sent);
      this.#checkShown(sent, before, patch);
      if (
        what === "enable" &&
        action === "restore" &&
        before.storage.spec.state === "Disabled" &&
        !site.holdups.tooLateToKnow(past.servingUntil, sent.at)
      ) {
        checks.fail(6, `The restore of ${rabbit} gave it back before NNF was ready.`);
      }
      this.applied.push({
        site,
        step: step.id,
        what: !before.drained && world.hasDrain(rabbit) ? `${what} first` : what,
        rabbit,
        at: time.now,
        limited,
        wasOut:
          past.outSince !== null &&
          !this.applied.some((write) => write.rabbit === rabbit && write.at === past.outSince),
      });
      return reply;
    };
    return { author: this.#authorOf(sent), applying, unanswered: () => this.rememberUnanswered(site, step.id) };
  }

  #authorOf({ site, step, what, at, readAt }: Sent): Author {
    const { actor, source } = step.operation.request;
    // A drain is dated by its note, which comes before its taint.
    const key = `${site.name} ${step.id}`;
    const decidedAt = site.holdups.anySince(at - READ_LASTS) ? Math.min(at, readAt) : at;
    if (what === "note-drain" && !this.#notedAt.has(key)) this.#notedAt.set(key, decidedAt);
    return {
      ...withTool("warren", "system:serviceaccount:warren:warren", "Warren"),
      by: actor,
      origin: source === "rule" ? "rule" : "person",
      beganAt: Math.min(decidedAt, this.#notedAt.get(key) ?? at),
      asked: { of: site.name, at: this.#confirmedAt.get(key) ?? at },
      carriesOnDrain: what === "keep-disabled",
    };
  }

  #checkFence({ site, step: { rabbit, operation }, at }: Sent) {
    const { world, people, checks } = this.history;
    const accepted = people.seenBy(operation.reason, rabbit).some(({ code }) => code === "clears-fence");
    if (world.isFenced(rabbit) && !accepted && !site.holdups.tooLateToKnow(world.pastOf(rabbit).fencedAt, at))
      checks.fail(4, `The ${operation.request.action} of ${rabbit} cleared a fence, which nobody accepted.`);
  }

  #checkJobs({ site, step, what, at, showed, showedHeld, readAt }: Sent, putBackAt: number) {
    const { world, people, checks } = this.history;
    const { rabbit, operation } = step;
    const seen = people.seenBy(operation.reason, rabbit);
    const tooLateToKnow = (time: number) => site.holdups.tooLateToKnow(time, at);
    // Two objects cannot be written as one: an enable at the last moment leaves the Node's version as it was.
    const enabledUnseen = tooLateToKnow(putBackAt) && showedHeld && putBackAt >= readAt;
    // Nor can an eviction be made to depend on the Node.
    const undrainedUnseen = what === "evict" && tooLateToKnow(putBackAt) && putBackAt >= readAt;
    const isShown = (wanted: string) => seen.some(({ code }) => code === wanted);
    const deafAccepted = isShown("testing-mode") && tooLateToKnow(world.look(rabbit).testingUntil);
    const expected = isShown("late-jobs") || deafAccepted || enabledUnseen || undrainedUnseen;
    for (const job of world.jobsOn(rabbit)) {
      const accepted = seen.some(({ code, subjects }) => code === "jobs-running" && subjects?.includes(job.name));
      const unknowable =
        tooLateToKnow(job.landedAt) && !showed.includes(job.name) && (expected || this.#landsRegardless(job, step));
      if (!accepted && !unknowable) checks.fail(1, `${rabbit} lost its pods under ${job.name}, which nobody accepted.`);
    }
    this.#lateJobsExpected.set(rabbit, { timeAdded: this.#evictingSince(rabbit), expected, step });
  }

  #landsRegardless(job: Job, step: Step) {
    return isPlacedAnywhere(job) && !this.history.computes?.checks.wasToKeepOff(job, step);
  }

  #evictingSince(rabbit: string) {
    const { world } = this.history;
    const evicting = world.scoped ? "NoSchedule" : "NoExecute";
    return world.taints(rabbit).find(({ key, effect }) => key === DRAIN && effect === evicting)?.timeAdded;
  }

  #jobLanded(job: Job) {
    this.history.computes?.checks.jobLanded(job);
    for (const rabbit of job.rabbits) {
      const late = this.#lateJobsExpected.get(rabbit);
      if (
        late &&
        !late.expected &&
        !this.#landsRegardless(job, late.step) &&
        late.timeAdded === this.#evictingSince(rabbit)
      ) {
        this.history.checks.fail(1, `${job.name} landed on ${rabbit}, which lost its pods before Flux could know.`);
      }
    }
  }

  #checkLimits({ site, step, what, at, countedAt }: Sent, past: Past, wasHeld: boolean) {
    const { world, people, checks, groups } = this.history;
    const { rabbit, operation } = step;
    const shown = people.asked.get(operation.reason ?? "")?.plan.rabbits.find(({ name }) => name === rabbit);
    const tookItOut =
      this.applied.some((write) => write.site === site && write.step === step.id && write.limited) ||
      step.made.some(({ kind, unsure }) => unsure && TAKES_OUT.includes(kind));
    const knownOut = tookItOut || (shown ? shown.out : this.#beganOut.has(`${site.name} ${step.id}`));
    const isRecent = (time: number) => time >= countedAt || site.holdups.tooLateToKnow(time, at);
    if (knownOut && isRecent(freeUntil(past, what)) && (shown || wasHeld || isRecent(world.pastOf(rabbit).putBackAt)))
      return;

    // What another tool or a fault takes out after the count cannot be held against Warren. What a Warren does can.
    const counts = (name: string) => {
      // A cordoned rabbit counts as out already, so it adds only to the number that Flux has lost.
      const outSince = world.look(name)[isRecent(past.cordonedUntil) ? "lostToFluxSince" : "outSince"];
      if (outSince === null || (knownOut && !shown && !world.isHeld(name))) return false;
      // Nor can this write be called back for a fault that came after it was counted, whoever then marks that rabbit.
      const isTooLate = (write: Applied) => write.wasOut && write.at > at && outSince >= countedAt;
      const byWarren = this.applied.some(
        (write) =>
          write.rabbit === name &&
          write.limited &&
          !isTooLate(write) &&
          write.at >= outSince &&
          write.at > world.pastOf(name).putBackAt,
      );
      return byWarren || (outSince < Math.min(countedAt, at) && !(knownOut && !shown));
    };
    for (const { names, most } of groups.filter((group) => group.names.includes(rabbit))) {
      const others = names.filter((name) => name !== rabbit && counts(name));
      this.#slots.push({ rabbit, countedAt, names, most, others });
      if (others.length >= most)
        checks.fail(2, `${rabbit} went out beside ${others.join(" and ")}, under a limit of ${most}.`);
      else if (at - past.outUntil > 1000 && !knownOut) this.#checkIdleFirst(site, step);
    }
  }

  /** Whoever was counted while this write was on its way had to leave room for it. */
  #checkSlotWasKept({ step: { rabbit }, at }: Sent) {
    const { world, checks } = this.history;
    for (const slot of this.#slots) {
      if (slot.countedAt <= at || slot.rabbit === rabbit || !slot.names.includes(rabbit)) continue;
      const others = slot.others.filter((name) => name !== rabbit);
      if (others.length + 1 >= slot.most && [slot.rabbit, ...others].every(world.isOut))
        checks.fail(2, `${slot.rabbit} took the slot of ${rabbit}, whose write was on its way.`);
    }
  }

  #checkIdleFirst(site: Site, { id, rabbit, operation }: Step) {
    const { world, time, checks } = this.history;
    // A write that has been sent may land at any time, so its slot cannot be taken back for a job that came later.
    const chosenAt = this.#firstSentAt.get(`${site.name} ${id}`) ?? time.now;
    const steady = (name: string) =>
      chosenAt - world.pastOf(name).jobsChangedAt > 1000 && world.rackOf(name) === world.rackOf(rabbit);
    const isAlone = site.life?.operations.activeOn(rabbit).length === 1;
    if (world.jobsOn(rabbit).length === 0 || !steady(rabbit) || !isAlone) return;
    const idle = site.life?.operations
      .active()
      .find(
        (other) =>
          other.operation.id === operation.id &&
          other.waiting?.on === "slot" &&
          steady(other.rabbit) &&
          world.jobsOn(other.rabbit).length === 0 &&
          time.now - world.look(other.rabbit).outUntil > 1000,
      );
    if (!idle) return;
    // A slot may have come free for both, so it is judged once that has had time to show.
    time.after(1000, () => {
      const stillWaits = site.life?.operations.current(idle.id)?.waiting?.on === "slot";
      const undisturbed = world.names.every(
        (name) => name === rabbit || time.now - (world.look(name).outSince ?? -Infinity) > 1500,
      );
      if (stillWaits && undisturbed && !site.holdups.anySince(time.now - 2000))
        checks.fail(2, `The busy ${rabbit} took the slot that the idle ${idle.rabbit} waits for.`);
    });
  }

  #checkBuffer({ site, step, at }: Sent) {
    const { drainBuffer, checks, time } = this.history;
    const last = this.applied.findLast(
      (write) => write.site === site && write.what.endsWith("first") && write.limited && write.at <= at,
    );
    // Only the time of day outlives a restart.
    const knowable = last && (site.clockError === 0 || last.at > (site.life?.startedAt ?? Infinity));
    if (knowable && time.now - last.at < drainBuffer)
      checks.fail(2, `The drain of ${step.rabbit} started within the drain buffer.`);
  }

  #checkShown(
    { site, step, what, at }: Sent,
    before: { storage: Json; taints: Json[]; drained: boolean },
    patch: Json,
  ) {
    const { world, people, checks } = this.history;
    const { rabbit, operation } = step;
    const { actor, action } = operation.request;
    const fail = (words: string) => checks.fail(4, `The ${action} of ${rabbit} by ${actor} ${words}.`);
    if (what !== "unmark-waiting" && at - (people.lostRightsAt.get(actor) ?? Infinity) > READ_LASTS + REACTS_WITHIN)
      fail("wrote without the right to");

    const foreign = before.taints.filter(({ key }) => key !== DRAIN && key !== "warren.nnf/waiting");
    const lost = foreign.find(({ key }) => !world.taints(rabbit).some((taint) => taint.key === key));
    if (lost) fail(`removed the taint ${lost.key}`);

    const seen = people.seenBy(operation.reason, rabbit);
    // Backing out of a job's way waits for no answer, and leaves no drain for the reason to be about.
    const backsOut = what === "clear-drain-note" && !before.drained && step.made.some(({ kind }) => kind === "lift");
    const inForce = {
      disable_reason: before.storage.spec.state === "Disabled",
      drain_reason: action !== "drain" && !backsOut,
    };
    for (const [key, applies] of Object.entries(inForce)) {
      const old = before.storage.metadata.annotations?.[key];
      if (!applies || !old || !(key in (patch.metadata?.annotations ?? {})) || old === "none") continue;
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
