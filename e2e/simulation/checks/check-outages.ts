// Judges each outage's person, time and origin. Warren may say that it does not know only of what it was not watching.
import type { Cause } from "@/lib/model/outages/outage";
import type { Act, Author, Flag, Words } from "../people/acts";
import type { History } from "../history";
import { READ_LASTS, REACTS_WITHIN } from "./holdups";
import type { Site } from "../site";
import { EPOCH } from "../world/time";

const FLAG_OF: Record<string, Flag> = { disabled: "disable", flux: "disable", drained: "drain", offline: "offline" };
/** Kubernetes cuts its times to the second. */
const SAME_TIME = 1000 + REACTS_WITHIN;

/** What one Warren could know of an act. `origins` are those that it may give to going offline. */
type Sight = {
  how: "watched" | "logged" | "missed";
  origins: string[];
  foundBy: number;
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

  /** Whether this Warren saw the act, and it was more than a second disable that left no trace. */
  beginsCause = (act: Act) =>
    this.#sights.get(act)?.how === "watched" && (!act.isRepeat || act.author.origin === "flux");

  /** Whether this Warren saw it go off while it was plainly out, and idle. */
  isPowerOff(act: Act) {
    const sight = this.#sights.get(act);
    return act.flag === "offline" && sight?.how === "watched" && sight.origins.join() === "person";
  }

  /** A cause lasts until NNF's status has followed, so only a rabbit that is plainly back says when it must be over. */
  undone(act: Act) {
    const { time, world } = this.history;
    time.after(SAME_TIME, () => {
      if (this.site.seesFrom() > act.until) return;
      const { lostToFluxUntil } = world.look(act.rabbit);
      const isBack = lostToFluxUntil < time.now - REACTS_WITHIN && world.faults.on(act.rabbit).length === 0;
      const isListed = this.site.life.problems.ofRabbit(act.rabbit).length > 0;
      this.#sights.get(act).endsWithin = [act.until, isBack && !isListed ? time.now : Infinity];
    });
  }

  /** Going off is a person's act if the rabbit was out and had no job. Two kinds of object tell that, in no set order. */
  #originsOfOffline({ rabbit }: Act) {
    const { world } = this.history;
    const { takenOutAt, putBackAt, jobsChangedAt } = world.pastOf(rabbit);
    if (this.site.holdups.watchedFor(Math.max(takenOutAt, putBackAt, jobsChangedAt)) <= REACTS_WITHIN)
      return ["person", "fault"];
    return world.isWithheld(rabbit) && world.jobsOn(rabbit).length === 0 ? ["person"] : ["fault"];
  }

  /** A clock that is off dates all that Warren signs, and nothing tells it so. */
  #isOnTime({ at, author }: Act, { how, foundBy }: Sight, beganAt: number) {
    if (this.history.sites.some(({ hasStepped }) => hasStepped)) return true;
    // The time of a field is that of its writer's last write, so of what was missed it may be later.
    const latest = how === "missed" && author ? foundBy : at;
    return beganAt - EPOCH >= (author?.beganAt ?? at) - SAME_TIME && beganAt - EPOCH <= latest + SAME_TIME;
  }

  /** A note and its taint are two writes, so of two Warrens that drain at the same moment either may be named. */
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

  #tells = (cause: Cause, act: Act) =>
    this.#authorsOf(act).some((author) => this.#tellsAs(cause, { ...act, author }, this.#sights.get(act)));

  /** Of another Warren's write that comes with no stamp, the API server's log has only that Warren's account. */
  #isAccountOf = ({ user, asked }: Author, by: string | null) => by === user && asked?.of !== this.site.name;

  #tellsAs(cause: Cause, act: Act, sight: Sight) {
    const { author } = act;
    const mayBeUnknown = sight.how === "missed";
    const agrees = <Value>(said: Value | null, is: Value, mayLack: boolean) => (said === null ? mayLack : said === is);
    // Nothing keeps the jobs that a rabbit had, nor a hold that has been undone.
    const origins = author ? [author.origin] : mayBeUnknown ? ["person", "fault"] : sight.origins;
    const isNamed = author?.via === "Warren" || this.history.hasApiLog;
    return (
      origins.includes(cause.origin) &&
      (cause.beganAt === null ? mayBeUnknown : this.#isOnTime(act, sight, cause.beganAt)) &&
      (!author ||
        ((agrees(cause.by, author.by, mayBeUnknown || !isNamed) ||
          (mayBeUnknown && this.#isAccountOf(author, cause.by))) &&
          agrees(cause.via, author.via, mayBeUnknown)))
    );
  }

  check() {
    const { world, checks } = this.history;
    const { name, life } = this.site;
    for (const rabbit of world.names) {
      const fail = (words: string) => checks.fail(18, `${name} ${words}.`);
      const outages = life.history.outages(rabbit, { since: 0, until: Infinity });
      const causes = outages.flatMap((outage) => outage.causes).filter(({ kind }) => kind in FLAG_OF);
      const acts = world.acts.all.filter((act) => act.rabbit === rabbit && this.#sights.has(act));
      const told = () => `It has: ${causes.map(causeText).join("; ")}`;

      for (const cause of causes) {
        // Flux's disable of a disabled rabbit is a cause of its own. Anyone else's can be taken for the first only unseen.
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
        const [act] = candidates.filter((one) => this.#tells(cause, one));
        if (!act) fail(`has ${rabbit} as ${causeText(cause)}. In truth: ${candidates.map(actText).join("; ")}`);
        else this.#checkReasons(rabbit, cause, act);
      }
      for (const act of acts) {
        const { how, endsWithin } = this.#sights.get(act);
        if (how === "missed" || act.isRepeat || act.author?.carriesOnDrain) continue;
        const own = causes.filter((cause) => FLAG_OF[cause.kind] === act.flag && this.#tells(cause, act));
        if (own.length === 0) fail(`does not tell of ${actText(act)}. ${told()}`);
        // A clock that steps back into a gap looks like one that had jumped ahead, so what came before is dated anew.
        const [earliest, latest] = (!this.site.hasStepped && endsWithin) || [-Infinity, Infinity];
        const ends = own.map(({ endedAt }) => (endedAt ?? Infinity) - EPOCH);
        if (own.length > 0 && !ends.some((end) => end >= earliest && end <= latest))
          fail(`ends ${actText(act)} at ${ends[0] / 1000} s, and it was undone at ${act.until / 1000} s`);
      }
      for (const flag of ["disable", "drain", "offline"] as const) {
        const isTold = causes.some((cause) => FLAG_OF[cause.kind] === flag && !cause.undone && cause.endedAt === null);
        const acts = world.acts.inForce(rabbit, flag);
        if (isTold !== acts.length > 0 && world.pastOf(rabbit).changedAt + SAME_TIME < this.history.time.now)
          fail(`has the ${flag} of ${rabbit} as ${isTold ? "in force" : "over"}, which it is not`);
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
      // A drain carries on the words that someone else has given, under their name or else their tool's.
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
