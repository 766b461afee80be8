// A job's story is what Warren remembers of it: its states, rabbits, errors and problems. A Workflow shows only its
// present state, and is deleted when the job ends. These shapes are stored, and their times are in milliseconds.
import { unique } from "@/lib/common/collections";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import type { Code, Problem } from "@/lib/model/problems/problem";
import { JOB_STATES } from "./job-words";

/** A state in which the job was seen. */
export type Stay = {
  state: string;
  since: number;
  /** When NNF was done with it. */
  readyAt?: number;
  /** Warren was not watching when it began, so other states may have come between it and the stay before. */
  afterGap?: true;
};

/** A problem that hurt the job, with the text that it had at the time. */
export type Hit = {
  /** The problem's `number`. */
  problem: number;
  code: Code;
  rabbit: string | null;
  text: string;
  /** Of a job that was stuck: the state in which it was. */
  stuckIn?: string;
  since: number;
  /** When the problem ended. Null if it is still open, or was when the job ended. */
  until: number | null;
};

export type JobStory = {
  uid: string | null;
  workflow: string;
  jobId: string;
  user: number | null;
  userName: string | null;
  name: string | null;
  /** Every rabbit that the job has ever depended on. */
  rabbits: string[];
  /** A hostlist. */
  computeNames: string;
  /** The job's peak number of computes, and its peak bytes. Null if they could never be read. */
  computes: number | null;
  bytes: number | null;
  directives: string[];
  fileSystems: string[];
  stays: Stay[];
  lastError: { text: string; state: string; at: number } | null;
  hits: Hit[];
};

export type JobEnd = {
  /** When Warren found the Workflow gone. */
  endedAt: number;
  /** Null if Warren saw it go. Otherwise the last time at which it is known to have been there. */
  endedAfter: number | null;
};

export type EndedJob = JobStory & JobEnd;

/** A limit on a story's `hits`, as a job that runs on every rabbit of a fleet can meet hundreds of problems. */
const MOST_HITS = 50;

/** Counting ended jobs stops at this number, because the query takes longer the more rows it counts. */
export const MOST_COUNTED = 10_000;

type Listed = { endedAt: string | null };
export const isCurrent = <Job extends Listed>(job: Job): job is Extract<Job, { endedAt: null }> => !job.endedAt;
export const hasEnded = <Job extends Listed>(job: Job): job is Extract<Job, { endedAt: string }> => !isCurrent(job);

export const hadTrouble = ({ lastError, hits }: JobStory) => lastError !== null || hits.length > 0;

export function newStory(job: Pick<WorkflowObject, "uid" | "name" | "jobId" | "user" | "createdAt">): JobStory {
  return {
    uid: job.uid ?? null,
    workflow: job.name,
    jobId: job.jobId,
    user: job.user,
    userName: null,
    name: null,
    rabbits: [],
    computeNames: "",
    computes: null,
    bytes: null,
    directives: [],
    fileSystems: [],
    // Every Workflow begins in Proposal.
    stays: job.createdAt ? [{ state: "Proposal", since: Date.parse(job.createdAt) }] : [],
    lastError: null,
    hits: [],
  };
}

/** Records the Workflow's present state and error. `afterGap` says that Warren was not watching just before now. */
export function withState(story: JobStory, workflow: WorkflowObject, now: number, afterGap: boolean): JobStory {
  const { state, ready, readySince, error, directives = [] } = workflow;
  const known = story.stays.find((stay) => stay.state === state);
  const earlier = story.stays.filter((stay) => JOB_STATES.indexOf(stay.state) < JOB_STATES.indexOf(state));
  const since = Date.parse(workflow.since) || (known?.since ?? now);
  const readyAt = Math.max(since, Date.parse(readySince ?? "") || (known?.readyAt ?? since));
  const beganInGap = known ? known.afterGap : afterGap;
  const stay: Stay = { state, since, ...(ready && { readyAt }), ...(beganInGap && { afterGap: true }) };
  const isNewError = error !== null && (error !== story.lastError?.text || state !== story.lastError.state);
  return {
    ...story,
    directives,
    stays: [...earlier, stay],
    lastError: isNewError ? { text: error, state, at: now } : story.lastError,
  };
}

/** The rabbits, storage and computes that a job has at one moment. */
export type Holdings = Pick<JobStory, "rabbits" | "bytes" | "fileSystems"> & { hosts: string[] | null };

const larger = (a: number | null, b: number | null) => (a === null ? b : Math.max(a, b ?? a));

/** Keeps the most that the job has ever had, since NNF takes its storage and computes away before it ends. */
export const withHoldings = (story: JobStory, now: Holdings): JobStory => ({
  ...story,
  rabbits: unique([...story.rabbits, ...now.rabbits]),
  computeNames:
    now.hosts && now.hosts.length > (story.computes ?? 0) ? compressHostlist(now.hosts) : story.computeNames,
  computes: larger(story.computes, now.hosts?.length ?? null),
  bytes: larger(story.bytes, now.bytes),
  fileSystems: unique([...story.fileSystems, ...now.fileSystems]),
});

/**
 * Adds, updates or ends the story's hit for this problem. Returns the same object if the problem never hurt the job.
 */
export function withProblem(story: JobStory, problem: Problem, now: number): JobStory {
  const { number, code, rabbit, parts, hurts } = problem;
  const isHurt = !problem.closed && hurts.includes(story.workflow);
  if (!isHurt && !story.hits.some((hit) => hit.problem === number)) return story;

  const stuckIn = code === "job-stuck" ? parts.find((part) => JOB_STATES.includes(part)) : undefined;
  const isThis = (hit: Hit) => isHurt && hit.problem === number && hit.stuckIn === stuckIn;
  // The text of "job-stuck" says only that the job is stuck. Its remedy says why, and on what.
  const text = stuckIn ? problem.remedy : problem.text;
  const hits = story.hits.map((hit): Hit => {
    if (isThis(hit)) return { ...hit, text, until: null };
    return hit.problem === number ? { ...hit, until: hit.until ?? now } : hit;
  });
  const isNew = isHurt && !hits.some(isThis) && (hits.length < MOST_HITS || stuckIn);
  if (isNew) hits.push({ problem: number, code, rabbit, text, ...(stuckIn && { stuckIn }), since: now, until: null });
  return { ...story, hits };
}

/**
 * Adds a leftover-storage problem, which opens only after the job's end. Returns the same object if nothing is added.
 */
export function withLeftover(job: EndedJob, { number, code, rabbit }: Problem): EndedJob {
  if (job.hits.length >= MOST_HITS || job.hits.some(({ problem }) => problem === number)) return job;
  const hit = {
    problem: number,
    code,
    rabbit,
    text: `Storage was left on ${rabbit}.`,
    since: job.endedAt,
    until: null,
  };
  return { ...job, rabbits: unique([...job.rabbits, ...(rabbit ? [rabbit] : [])]), hits: [...job.hits, hit] };
}
