// Check 19: how the report books the fleet's time. The truth is sampled at moments during the history. The report is
// asked about each moment only at the end, which also shows that later events have not changed its account of the past.
import { WATCH_DEADLINE } from "@/lib/cluster/cluster";
import { reportOn } from "@/lib/record/history/report";
import type { History } from "../history";
import { type Fault, stopsJobs } from "../world/rabbit-faults";
import type { Site } from "../site";
import { EPOCH } from "../world/time";

/** A rabbit is judged when it has not changed for this long. */
const CATCHES_UP_IN = 3000;
/** Kubernetes rounds its timestamps down to the second, so the next event can be dated up to this much too early. */
const DATED_EARLIER = 1000;

type Booking = "inService" | "planned" | "faults";
/** The rabbits that clearly belong under each heading. Doubtful ones are left out. */
type Moment = { at: number; rabbits: Record<Booking, string[]> };

export class ReportChecks {
  readonly #moments: Moment[] = [];

  constructor(
    private readonly history: History,
    private readonly site: Site,
  ) {}

  sampleMoment() {
    const { world, time } = this.history;
    if (this.site.faults.down || this.site.seesFrom() + CATCHES_UP_IN > time.now) return;
    const rabbits = { inService: [], planned: [], faults: [] };
    for (const name of world.names) rabbits[this.#bookingOf(name)]?.push(name);
    this.#moments.push({ at: time.now - DATED_EARLIER, rabbits });
  }

  /** Where the rabbit's time belongs right now. Undefined where the cluster's objects leave room for doubt. */
  #bookingOf(name: string): Booking | undefined {
    const { world, time } = this.history;
    const { problems, outages, notes } = this.site.checks;
    const { changedAt, jobsChangedAt } = world.pastOf(name);
    if (Math.max(changedAt, jobsChangedAt) + CATCHES_UP_IN > time.now) return undefined;
    const takeOuts = [...world.acts.inForce(name, "disable"), ...world.acts.inForce(name, "drain")];
    const isOutByFluxOrRule = takeOuts.some((act) => act.author.origin !== "person" && outages.beginsCause(act));
    if (isOutByFluxOrRule || world.faults.on(name).some((fault) => stopsJobs(fault) && problems.knowsOf(fault)))
      return "faults";

    // Warren rightly books a fault until it sees it mended, which can be long after the repair if a drain hides that.
    // So "planned" and "inService" are certain only for a rabbit that has never had a fault.
    const counts = ({ kind, hasBeenInSight }: Fault) => kind !== "link" && (kind !== "down" || hasBeenInSight);
    const hasHadFault = world.faults.all.some((fault) => fault.rabbit === name && counts(fault));
    const acts = world.acts.all.filter((act) => act.rabbit === name);
    const mayHaveCrashed = acts.some((act) => act.flag === "offline" && !outages.isPowerOff(act));
    // If a restored rabbit fails to come up in time, Warren later books a fault from when the restore began to wait.
    const { operations } = this.site.life;
    const isAwaited = operations.unfinishedOn(name).some(({ operation }) => operation.request.action === "restore");
    const isDoubtful = hasHadFault || mayHaveCrashed || isAwaited || notes.everFailed.has(name) || !world.node(name);
    if (isDoubtful) return undefined;
    if (takeOuts.length === 0) return world.isInPlainSight(name) && !world.isLostToFlux(name) ? "inService" : undefined;
    return acts.every(({ author }) => !author || author.origin === "person") ? "planned" : undefined;
  }

  check() {
    const { name, life, hasStepped, holdups, watchesCutAt } = this.site;
    // A clock step excuses the whole report: it shifts every time that Warren stores, and Warren cannot detect that.
    if (hasStepped) return;
    const { history, problems } = life;
    for (const { at, rabbits } of this.#moments) {
      const millisecond = { since: EPOCH + at - 1, until: EPOCH + at };
      const { seconds } = reportOn(history, millisecond, problems.stoppagesIn(millisecond));
      // A later holdup or broken watch excuses booking this moment as unknown. Warren dates a gap in its watching from
      // the last sign of life before it, and notices a silent watch only at the watch's deadline.
      const mayBeInGap = holdups.anySince(at) || watchesCutAt + WATCH_DEADLINE + CATCHES_UP_IN >= at;
      if (seconds.unknown > 0 && mayBeInGap) continue;
      for (const [booking, names] of Object.entries(rabbits)) {
        const booked = Math.round(seconds[booking] * 1000);
        if (booked < names.length)
          this.history.checks.fail(
            19,
            `${name} books ${booked} rabbits as "${booking}" at ${at / 1000} s, and ${names.join(", ")} belong there.`,
          );
      }
    }
  }
}
