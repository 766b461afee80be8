// Judges how the report books the fleet's time. The truth is noted at moments along the way, and the report is asked
// about each only at the end, so that nothing which happened later may have changed it.
import { WATCH_DEADLINE } from "@/lib/cluster/cluster";
import { reportOn } from "@/lib/record/history/report";
import type { History } from "../history";
import { type Fault, stopsJobs } from "../world/rabbit-faults";
import type { Site } from "../site";
import { EPOCH } from "../world/time";

/** A rabbit is judged when it has not changed for this long. */
const CATCHES_UP_IN = 3000;
/** Kubernetes cuts its times to the second, so what happens next can be dated this much earlier. */
const DATED_EARLIER = 1000;

type Booking = "inService" | "planned" | "faults";
/** The rabbits that plainly belong under each heading. */
type Moment = { at: number; rabbits: Record<Booking, string[]> };

export class ReportChecks {
  readonly #moments: Moment[] = [];

  constructor(
    private readonly history: History,
    private readonly site: Site,
  ) {}

  noteMoment() {
    const { world, time } = this.history;
    if (this.site.faults.down || this.site.seesFrom() + CATCHES_UP_IN > time.now) return;
    const rabbits = { inService: [], planned: [], faults: [] };
    for (const name of world.names) rabbits[this.#bookingOf(name)]?.push(name);
    this.#moments.push({ at: time.now - DATED_EARLIER, rabbits });
  }

  /** Undefined where the cluster's objects leave room for doubt. */
  #bookingOf(name: string): Booking | undefined {
    const { world, time } = this.history;
    const { problems, outages, notes } = this.site.checks;
    const { changedAt, jobsChangedAt } = world.pastOf(name);
    if (Math.max(changedAt, jobsChangedAt) + CATCHES_UP_IN > time.now) return undefined;
    const holds = [...world.acts.inForce(name, "disable"), ...world.acts.inForce(name, "drain")];
    const isHeldForFault = holds.some((act) => act.author.origin !== "person" && outages.beginsCause(act));
    if (isHeldForFault || world.faults.on(name).some((fault) => stopsJobs(fault) && problems.knowsOf(fault)))
      return "faults";

    // A fault that is mended out of sight counts until it is seen mended, so only a rabbit that never had one is plain.
    const counts = ({ kind, hasBeenInSight }: Fault) => kind !== "link" && (kind !== "down" || hasBeenInSight);
    const hasHadFault = world.faults.all.some((fault) => fault.rabbit === name && counts(fault));
    const acts = world.acts.all.filter((act) => act.rabbit === name);
    const mayHaveCrashed = acts.some((act) => act.flag === "offline" && !outages.isPowerOff(act));
    // If it does not come up in time, the fault counts from when the restore began to wait.
    const { operations } = this.site.life;
    const isAwaited = operations.unfinishedOn(name).some(({ operation }) => operation.request.action === "restore");
    if (hasHadFault || mayHaveCrashed || isAwaited || notes.everFailed.has(name) || !world.node(name)) return undefined;
    if (holds.length === 0) return world.isInPlainSight(name) && !world.isLostToFlux(name) ? "inService" : undefined;
    return acts.every(({ author }) => !author || author.origin === "person") ? "planned" : undefined;
  }

  check() {
    const { name, life, hasStepped, holdups, watchesCutAt } = this.site;
    // A clock that is off moves the hours with it, and nothing tells it so.
    if (hasStepped) return;
    const { history, problems } = life;
    for (const { at, rabbits } of this.#moments) {
      const millisecond = { since: EPOCH + at - 1, until: EPOCH + at };
      const { seconds } = reportOn(history, millisecond, problems.stoppagesIn(millisecond));
      // A gap reaches back to the last sign of life before it, and a silent watch is found out only at its deadline.
      if (seconds.unknown > 0 && (holdups.anySince(at) || watchesCutAt + WATCH_DEADLINE + CATCHES_UP_IN >= at))
        continue;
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
