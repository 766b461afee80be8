// Check 18: compares the causes of Warren's outages with the true acts (see people/acts.ts), by person, time and
// origin. Warren may answer "unknown" only for an act that happened while it was down or its watches were failing.
import type { Cause } from "@/lib/model/outages/outage";
import type { Act, Author, Flag, Words } from "../people/acts";
import type { History } from "../history";
import { READ_LASTS, REACTS_WITHIN } from "./holdups";
import type { Site } from "../site";
import { EPOCH } from "../world/time";

const FLAG_OF: Record<string, Flag> = { disabled: "disable", flux: "disable", drained: "drain", offline: "offline" };
/** Two times this close count as the same: Kubernetes rounds down to the second, and Warren takes a moment to react. */
const SAME_TIME = 1000 + REACTS_WITHIN;

/** What one Warren could know of an act. */
type Sight = {
  /** "logged": Warren was stopped, but can read the act in the API server's audit log. */
  how: "watched" | "logged" | "missed";
  /** If the act is going offline: the origins that Warren may give it. */
  origins: string[];
  /** When Warren's watches had certainly caught up with it. */
  foundBy: number;
  /** The bounds for the end of its cause, if Warren was watching when it was undone. */
  endsWithin?: [earliest: number, latest: number];
};

const actText = ({ flag, rabbit, author, at }: Act) =>
  `the ${flag} of ${rabbit} at ${at / 1000} s${author ? ` by ${author.by} with ${author.via}` : ""}`;
const causeText = ({ kind, by, via, origin, beganAt }: Cause) =>
  `${kind} by ${by} with ${via} at ${beganAt && (beganAt - EPOCH) / 1000} s, of origin ${origin}`;

export class OutageChecks {
  readonly #sights = new Map<Act, Sight>();

  constructor(
    private readonly history: History,
    private readonly site: Site,
  ) {}

  happened(act: Act) {
    const { time, hasApiLog, sites } = this.history;
    const { site } = this;
    const sight: Sight = { how: "missed", origins: this.#originsOfOffline(act), foundBy: Infinity };
    const isStopped = sites.every(({ life }) => !life) && site.staysDownUntil > time.now;
    if (isStopped && hasApiLog && act.author && act.author.via !== "Warren") sight.how = "logged";
    this.#sights.set(act, sight);
    const waitForSight = () => {
      const seesFrom = site.seesFrom();
      if (seesFrom > time.now) return void time.after(seesFrom - time.now, waitForSight);
      sight.foundBy = time.now;
      if (seesFrom <= act.at) sight.how = "watched";
    };
    time.after(SAME_TIME, waitForSight);
  }

  /** Whether the act must begin a cause: this Warren saw it, and it is no repeated disable, except for one by Flux. */
  beginsCause = (act: Act) =>
    this.#sights.get(act)?.how === "watched" && (!act.isRepeat || act.author.origin === "flux");

  /** Whether this Warren saw the rabbit go offline while it was clearly out of service and had no job. */
  isPowerOff(act: Act) {
    const sight = this.#sights.get(act);
    return act.flag === "offline" && sight?.how === "watched" && sight.origins.join() === "person";
  }

  /**
   * Sets the bounds for the end of the act's cause. A cause lasts until NNF's status has caught up, so there is an
   * upper bound only if the rabbit is clearly back in service.
   */
  undone(act: Act) {
    const { time, world } = this.history;
    time.after(SAME_TIME, () => {
      if (this.site.seesFrom() > act.until) return;
      const { lostToFluxUntil } = world.updatePast(act.rabbit);
      const isBack = lostToFluxUntil < time.now - REACTS_WITHIN && world.faults.on(act.rabbit).length === 0;
      const isListed = this.site.life.problems.ofRabbit(act.rabbit).length > 0;
      this.#sights.get(act).endsWithin = [act.until, isBack && !isListed ? time.now : Infinity];
    });
  }

  /**
   * Going offline counts as a person's act if the rabbit was out of service and had no job, and otherwise as a fault.
   * Separate watches bring those facts in no set order, so either is accepted if one has just changed or is delayed.
   */
  #originsOfOffline({ rabbit }: Act) {
    const { world } = this.history;
    const { takenOutAt, putBackAt, jobsChangedAt } = world.pastOf(rabbit);
    if (this.site.holdups.watchedFor(Math.max(takenOutAt, putBackAt, jobsChangedAt)) <= REACTS_WITHIN)
      return ["person", "fault"];
    return world.isWithheld(rabbit) && world.jobsOn(rabbit).length === 0 ? ["person"] : ["fault"];
  }

  /** A clock step on either Warren excuses any time: it shifts the times that Warren writes, and cannot be detected. */
  #isOnTime({ at, author }: Act, { how, foundBy }: Sight, beganAt: number) {
    if (this.history.sites.some(({ hasStepped }) => hasStepped)) return true;
    // For an act that Warren missed it may use managedFields, which give only the time of that writer's latest write.
    const latest = how === "missed" && author ? foundBy : at;
    return beganAt - EPOCH >= (author?.beganAt ?? at) - SAME_TIME && beganAt - EPOCH <= latest + SAME_TIME;
  }

  /**
   * Who may be named for the act. Excuse: a drain's reason annotations and its taint are two writes, so if two Warrens
   * drain a rabbit at the same moment, either requester may be named.
   */
  #authorsOf({ rabbit, flag, author, at }: Act) {
    const isRival = (words: Words) =>
      words.rabbit === rabbit &&
      words.flag === "drain" &&
      words.author.via === "Warren" &&
      words.at >= author.beganAt &&
      words.at < at + READ_LASTS;
    const rivals =
      flag === "drain" && author.via === "Warren" && this.history.sites.length > 1
        ? this.history.world.acts.words.filter(isRival)
        : [];
    return [author, ...rivals.map((words) => words.author)];
  }

  #matches = (cause: Cause, act: Act) =>
    this.#authorsOf(act).some((author) => this.#matchesAs(cause, { ...act, author }, this.#sights.get(act)));

  /**
   * Excuse: where another Warren's write carries no annotation that names the person, the API server's audit log shows
   * only that Warren's service account.
   */
  #isAccountOf = ({ user, asked }: Author, by: string | null) => by === user && asked?.of !== this.site.name;

  #matchesAs(cause: Cause, act: Act, sight: Sight) {
    const { author } = act;
    const mayBeUnknown = sight.how === "missed";
    const agrees = <Value>(said: Value | null, is: Value, mayLack: boolean) => (said === null ? mayLack : said === is);
    // For a missed power loss either origin will do: the cluster does not keep which jobs the rabbit had then, nor a
    // disable or drain that has been undone since.
    const originsOfOffline = mayBeUnknown ? ["person", "fault"] : sight.origins;
    const origins = author ? [author.origin] : originsOfOffline;
    if (!origins.includes(cause.origin)) return false;
    const hasRightTime = cause.beganAt === null ? mayBeUnknown : this.#isOnTime(act, sight, cause.beganAt);
    if (!hasRightTime) return false;
    if (!author) return true;
    // Only Warren's own annotations and the API server's audit log can name a person.
    const canBeNamed = author.via === "Warren" || this.history.hasApiLog;
    const hasRightPerson =
      agrees(cause.by, author.by, mayBeUnknown || !canBeNamed) || (mayBeUnknown && this.#isAccountOf(author, cause.by));
    return hasRightPerson && agrees(cause.via, author.via, mayBeUnknown);
  }

  check() {
    const { world, checks } = this.history;
    const { name, life } = this.site;
    for (const rabbit of world.names) {
      const fail = (words: string) => checks.fail(18, `${name} ${words}.`);
      const outages = life.history.outages(rabbit, { since: 0, until: Infinity });
      const causes = outages.flatMap((outage) => outage.causes).filter(({ kind }) => kind in FLAG_OF);
      const acts = world.acts.all.filter((act) => act.rabbit === rabbit && this.#sights.has(act));
      const allCauses = () => `It has: ${causes.map(causeText).join("; ")}`;

      // Every cause must match a true act.
      for (const cause of causes) {
        // When Flux disables a rabbit that is disabled already, that is a cause of its own. Anyone else's repeated
        // disable may be taken for the cause only if Warren missed the first.
        const candidates = acts.filter((act) => {
          const flag = FLAG_OF[cause.kind];
          const isCarriedOn =
            flag === "disable" && act.flag === "drain" && acts.some(({ author }) => author?.carriesOnDrain);
          const wasFirstMissed = acts.some(
            (first) => first.flag === flag && first.until === act.until && this.#sights.get(first).how === "missed",
          );
          return (
            (act.flag === flag || isCarriedOn) && (!act.isRepeat || act.author.origin === "flux" || wasFirstMissed)
          );
        });
        const [act] = candidates.filter((one) => this.#matches(cause, one));
        if (!act) fail(`has ${rabbit} as ${causeText(cause)}. In truth: ${candidates.map(actText).join("; ")}`);
        else this.#checkReasons(rabbit, cause, act);
      }
      // Every act that Warren could know of must have a cause, which ends when the act was undone.
      for (const act of acts) {
        const { how, endsWithin } = this.#sights.get(act);
        if (how === "missed" || act.isRepeat || act.author?.carriesOnDrain) continue;
        const own = causes.filter((cause) => FLAG_OF[cause.kind] === act.flag && this.#matches(cause, act));
        if (own.length === 0) fail(`does not tell of ${actText(act)}. ${allCauses()}`);
        // A clock step excuses the end time. When a clock steps back, Warren takes it to have been ahead before, and
        // dates earlier events anew.
        const [earliest, latest] = (!this.site.hasStepped && endsWithin) || [-Infinity, Infinity];
        const ends = own.map(({ endedAt }) => (endedAt ?? Infinity) - EPOCH);
        if (own.length > 0 && !ends.some((end) => end >= earliest && end <= latest))
          fail(`ends ${actText(act)} at ${ends[0] / 1000} s, and it was undone at ${act.until / 1000} s`);
      }
      // The causes that are still open must be exactly those in force.
      for (const flag of ["disable", "drain", "offline"] as const) {
        const isOpen = causes.some((cause) => FLAG_OF[cause.kind] === flag && !cause.undone && cause.endedAt === null);
        const acts = world.acts.inForce(rabbit, flag);
        if (isOpen !== acts.length > 0 && world.pastOf(rabbit).changedAt + SAME_TIME < this.history.time.now)
          fail(`has the ${flag} of ${rabbit} as ${isOpen ? "in force" : "over"}, which it is not`);
      }
    }
  }

  #checkReasons(rabbit: string, { reasons, kind }: Cause, act: Act) {
    const { world, checks } = this.history;
    for (const { text, by, via, maybeOlder } of reasons) {
      if (text === null || maybeOlder) continue;
      const given = world.acts.words.filter((words) => words.rabbit === rabbit && words.text === text);
      const fail = (words: string) =>
        checks.fail(18, `${this.site.name} has the reason "${text}" of ${rabbit} (${kind}) ${words}.`);
      if (given.length === 0) continue;
      // A drain can take over a reason that someone else wrote. It must then credit that person, or else their tool.
      const { author } = given[0];
      const isRight =
        ([null, author.by, author.via].includes(by) || this.#isAccountOf(author, by)) &&
        (!via || given.some((words) => words.author.via === via));
      if (!isRight) fail(`as by ${by} with ${via}, and ${author.by} gave it with ${author.via}`);
      const earlier = world.acts.all.findLast(
        (other) => other.rabbit === rabbit && other.flag === act.flag && other.until !== null && other.until <= act.at,
      );
      const isOld = (words: Words) =>
        words.at <= earlier.until && words.author !== act.author && words.author.via !== "Warren";
      const isLeftOver = earlier && given.every(isOld);
      if (isLeftOver && [earlier, act].every((one) => this.#sights.get(one)?.how === "watched"))
        fail("as this outage's own, and it was left from an earlier one");
    }
  }
}
