// A job's timeline, with one step for each phase of its Workflow. (These are not the steps of an operation.) It is
// built from the states in which Warren saw the job, and a time that Warren did not see is null, never a guess.
import type * as z from "zod";
import { isoTime } from "@/lib/common/clock";
import type { JobEnd, JobStory, Stay } from "./job-story";
import { JOB_STATES, phaseOf } from "./job-words";
import type { jobStepSchema } from "./job-schemas";

export type JobStep = z.infer<typeof jobStepSchema>;

/**
 * One step for each state, but two for PreRun: mounting until it is ready, and running from then on. Proposal takes the
 * name of its ready phase, "Queued".
 */
const STEPS = JOB_STATES.flatMap((state) =>
  (state === "PreRun" ? [false, true] : [state === "Proposal"]).map((ready) => ({
    state,
    phase: phaseOf({ state, ready }),
    isRun: state === "PreRun" && ready,
  })),
);

export const isRun = ({ phase }: Pick<JobStep, "phase">) => STEPS.some((step) => step.isRun && step.phase === phase);

/** A step whose start Warren saw. `at` is its index in `STEPS`, and `since` the time of that start. */
type Begun = { at: number; since: number; stay: Stay };

const stepsBegun = (stays: Stay[]) =>
  STEPS.flatMap((step, at): Begun[] => {
    const stay = stays.find(({ state }) => state === step.state);
    const since = step.isRun ? stay?.readyAt : stay?.since;
    return stay && since !== undefined ? [{ at, since, stay }] : [];
  });

/**
 * Whether the job went to this step directly from the last one seen, skipping any in between. DWS lets a Workflow go
 * only to the next state or straight to Teardown. After a gap in watching, those steps may have happened unseen.
 */
const isLeap = ({ stay }: Begun) => stay.state === "Teardown" && !stay.afterGap;

export function stepsOf({ stays, hits, lastError }: JobStory, end: JobEnd | null): JobStep[] {
  const begun = stepsBegun(stays);
  const seenEnd = end?.endedAfter === null ? end.endedAt : null;
  const troubles = [...hits.map(({ stuckIn, since }) => ({ state: stuckIn, at: since })), lastError];

  return STEPS.map(({ state, phase }, at): JobStep => {
    const own = begun.find((step) => step.at === at);
    const next = begun.find((step) => step.at > at);
    // The start of the next step that was seen is this step's end only if no unseen step can lie between them.
    const after = next && (next.at === at + 1 || isLeap(next)) ? next.since : null;
    if (!own) {
      const isSkipped = next ? isLeap(next) : seenEnd !== null;
      const ifPast = isSkipped ? "skipped" : "unseen";
      const status = next || end ? ifPast : "ahead";
      const until = status === "unseen" && after !== null ? isoTime(after) : null;
      return { state, phase, status, since: null, until, trouble: false };
    }
    const tornDownAt = state === "Teardown" ? own.stay.readyAt : null;
    const until = next ? after : (tornDownAt ?? seenEnd);
    const ofState = begun.filter(({ stay }) => stay.state === state);
    const stepAt = (time: number) => ofState.findLast(({ since }) => since <= time) ?? ofState[0];
    const isNow = !next && !end && until === null;
    return {
      state,
      phase: isNow ? phaseOf({ state, ready: own.stay.readyAt !== undefined }) : phase,
      status: isNow ? "now" : "done",
      since: isoTime(own.since),
      until: until === null ? null : isoTime(Math.max(until, own.since)),
      trouble: troubles.some((trouble) => trouble?.state === state && stepAt(trouble.at) === own),
    };
  });
}

/** In milliseconds. Null unless Warren saw both ends. */
export const timeIn = ({ since, until }: JobStep) => (since && until ? Date.parse(until) - Date.parse(since) : null);

/**
 * Divides the time from the job's first step to `end` into stretches. `step` is null where its step then is unknown.
 */
export function stretchesOf(steps: JobStep[], end: number): { step: JobStep | null; lasts: number }[] {
  const begun = steps.flatMap((step) => (step.since ? { step, since: Date.parse(step.since) } : []));
  return begun.map(({ step, since }, at) => {
    const untilNext = Math.max(0, (begun[at + 1]?.since ?? end) - since);
    const lasts = step.status === "now" ? untilNext : timeIn(step);
    return lasts === null ? { step: null, lasts: untilNext } : { step, lasts };
  });
}
