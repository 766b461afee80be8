// Writes a message that an operator can send to the users whose jobs or storage a plan affects.
import { groupBy, present } from "@/lib/common/collections";
import { zonedTimeText } from "@/lib/common/time-text";
import { listed } from "@/lib/common/words";
import { takesFromFlux } from "@/lib/model/actions/traits";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { userInWords } from "@/lib/model/jobs/job-words";
import { type AffectedJob, affectedBy } from "./affected";
import { acts, type Plan, type PlanStep } from "./plan";

type Planned = Omit<Plan, "notice">;
/** `zone` is the time zone for the message's times. It defaults to that of the process. */
type Place = { cluster: string; now: number; zone?: string };

/** Null for a plan that takes nothing from any user. It leaves out the reason, which is written for operators. */
export function userNoticeOf(plan: Planned, { cluster, now, zone }: Place): string | null {
  const { action, force, startsAt, dueBy, window, computesToDrain, approval, free } = plan;
  const acting = plan.rabbits.filter(acts);
  if (!takesFromFlux(action) || acting.length === 0) return null;
  const { jobs, fileSystems } = affectedBy(plan);
  const at = (time: string) => zonedTimeText(Date.parse(time), now, zone);
  const namesOf = (steps: PlanStep[]) => compressHostlist(steps.map(({ name }) => name));
  // A rabbit that is out today may be back before a later start.
  const isOutAlready = (step: PlanStep) => step.out && !startsAt;
  const out = acting.filter(isOutAlready);
  const going = acting.filter((step) => !isOutAlready(step));
  const computes = compressHostlist(acting.flatMap(({ computeHostlist }) => expandHostlist(computeHostlist)));
  const isInTurns = free.is === "in turns";
  const when = present([
    isInTurns && "in turns",
    startsAt && `from ${at(startsAt)}`,
    window && `during ${window}`,
    approval && "once that is approved",
    !isInTurns && !startsAt && !approval && "now",
  ]);
  const storage = present([
    going.length > 0 && `on ${namesOf(going)} goes out of service ${when.join(", ")}`,
    out.length > 0 && `on ${namesOf(out)} is out of service already`,
  ]);

  function aboutJob({ jobId, endsAt, isLate, stuck }: AffectedJob): string {
    const facts = present([stuck && "stuck", endsAt && `time limit ${at(endsAt)}`, isLate && "may run into the work"]);
    return facts.length > 0 && !force ? `${jobId} (${facts.join("; ")})` : jobId;
  }
  const byUser = [...groupBy(jobs ?? [], userInWords)].map(
    ([user, own]) => `  ${user}: ${own.map(aboutJob).join(", ")}`,
  );
  return present([
    `Maintenance on ${cluster}: the rabbit storage ${storage.join(". That ")}.`,
    computes &&
      (computesToDrain > 0
        ? `${computes} will take no new jobs during the work.`
        : `New jobs on ${computes} will get no rabbit storage.`),
    fileSystems.length > 0 && `Persistent storage that may be unavailable: ${listed(fileSystems, Infinity)}.`,
    force
      ? "Jobs that are running there will stall, and cannot copy their data out until it is back."
      : "The maintenance itself stops no job that is running there.",
    dueBy && `The work is due to begin ${at(dueBy)}. Please have your jobs there finished by then.`,
    ...(byUser.length > 0 ? ["\nJobs there:", ...byUser] : []),
  ]).join("\n");
}
