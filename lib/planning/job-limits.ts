// What the jobs' time limits in Flux say of a request.
import { type Finding, info, warning } from "@/lib/actions/findings";
import type { Situation } from "@/lib/actions/situation";
import { present } from "@/lib/common/collections";
import { duration, listed } from "@/lib/common/words";
import { fluxJobOf, freeAtOf } from "@/lib/model/flux/flux-view";
import { utc } from "@/lib/scheduling/timing";

export const byTheLimits = (freeAt: string) =>
  `By their time limits its jobs end by ${utc(Date.parse(freeAt))}, and copying out comes after that.`;

/** For a request that takes the rabbit out, and leaves its jobs to finish. */
export function findingsOnLimits({ rabbit, request, flux, now }: Situation): Finding[] {
  const [freeAt, due] = [freeAtOf(flux, rabbit.jobs), Date.parse(request.dueBy ?? "")];
  const late = (rabbit.jobs ?? []).flatMap((job) => {
    const { endsAt = null, userName } = fluxJobOf(flux, job) ?? {};
    return endsAt !== null && endsAt > due
      ? { ...job, words: `${job.jobId} of ${userName ?? job.user} (until ${utc(endsAt)})` }
      : [];
  });
  const limit = flux?.longestLimit;
  const startBy = due - (limit ?? NaN);
  return present([
    freeAt && info("free-at", byTheLimits(freeAt)),
    late.length > 0 &&
      warning(
        "job-past-due",
        `The time limit of ${listed(
          late.map(({ words }) => words),
          Infinity,
        )} lies past the due time.`,
        late.map(({ workflow }) => workflow),
      ),
    startBy > 0 &&
      info(
        "start-by",
        `The longest time limit of Flux's jobs is ${duration(due - startBy)}, so to be sure of the due time this must start ${startBy > now ? `by ${utc(startBy)}` : "now"}.`,
      ),
  ]);
}
