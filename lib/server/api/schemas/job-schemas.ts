// What the routes for jobs accept and answer.
import * as z from "zod";
import { JOB_STATES } from "@/lib/model/jobs/job-words";
import { hostlist, oneOf, optional, stale, time, words } from "@/lib/server/api/fields";
import {
  jobIdentitySchema,
  jobPastSchema,
  jobStepSchema,
  leftoverKindSchema,
  leftoverTotalSchema,
} from "@/lib/model/jobs/job-schemas";
import { jobDetailSchema, jobViewSchema } from "@/lib/record/jobs/job-view-schemas";

const id = words.describe("A job id in any spelling, or a Workflow's name");

const yesOrNo = z.stringbool("needs true or false");
/** Extends a date, or a time with no seconds, to the last millisecond of that day or minute. */
const toEndOf = (text: string) =>
  text.includes("T") ? text.replace(/(T\d\d:\d\d)(?=[Z+-])/, "$1:59.999") : `${text}T23:59:59.999Z`;
const cursor = z
  .string()
  .regex(/^\d{1,15}_-?\d{1,15}$/, "is not one that Warren gave out")
  .transform((text): [number, number] => [Number(text.split("_")[0]), Number(text.split("_")[1])]);

export const jobName = z.object({ id });
export const oneJob = jobName.extend({
  endedAt: optional(time.transform(Date.parse)).describe("Picks one of several ended jobs that had this id"),
  causes: optional(yesOrNo).describe("False answers at once, and leaves out what it waits on and what helps"),
});

export const ONLY_FOR_CURRENT = ["state", "stuck", "atRisk"] as const;
export const ONLY_FOR_ENDED = ["hadTrouble", "since", "until", "cursor"] as const;

export const jobFilter = z.object({
  id: optional(id),
  user: optional(words.describe("A user's number or name")),
  rabbit: optional(hostlist),
  state: optional(oneOf(JOB_STATES.map((state) => state.toLowerCase()))),
  stuck: optional(yesOrNo),
  atRisk: optional(yesOrNo).describe("Not stuck, and with a warning"),
  limit: optional(z.coerce.number().int().positive()).describe("With ended, it is 100 by default and at most 1,000"),
  ended: optional(yesOrNo).describe("The jobs that have ended, the latest first, in place of the others"),
  hadTrouble: optional(yesOrNo).describe("With ended: it had an error, or a problem hit it"),
  since: optional(time.transform(Date.parse)).describe("With ended: by when it ended"),
  until: optional(time.transform((text) => Date.parse(toEndOf(text)))).describe(
    "A date or a minute is included to its end",
  ),
  cursor: optional(cursor).describe("With ended: the last page's next"),
});

/** The fields that an ended job has in addition to a current job's, or with another type. */
const ending = {
  endedAt: z.string().describe("When Warren found its Workflow gone"),
  endSeen: z.boolean().describe("False if Warren was not watching. It then ended between endedAfter and endedAt"),
  endedAfter: z
    .string()
    .nullable()
    .describe("Where its end was not seen: the last time at which it is known to have been there"),
  recorded: z.boolean().describe("False if only the storage that it left tells of it"),
  submittedAt: z.string().nullable(),
  ranSeconds: z.number().nullable().describe("0 if it never ran. Null unless Warren saw the run begin and end"),
  computes: z.number().nullable().describe("The most that it had. Null if Warren could not see that"),
  bytes: z.number().nullable().describe("The most that it had. Null if Warren could not see that"),
  leftover: leftoverTotalSchema.nullable().describe("Storage of its own that is still there"),
};

const storageKnown = z
  .boolean()
  .describe("False when Servers or Computes cannot be read, so that rabbits and bytes are incomplete");
const notices = z.array(z.string()).describe("Sentences on what this reply lacks, and why");

export const jobs = z.object({
  stale,
  jobs: z.array(z.union([jobViewSchema, jobViewSchema.extend({ ...jobPastSchema.shape, ...ending })])),
  matching: z.number().describe("The number of jobs that match, whatever the limit. With ended, it stops at 10,000"),
  total: z.number().describe("This and the following counts are of all jobs, whatever the filter"),
  totalStuck: z.number(),
  totalAtRisk: z.number().describe("Not stuck, and with a warning"),
  byState: z
    .array(z.object({ state: z.string(), jobs: z.number(), stuck: z.number() }))
    .describe("How many are in each state. Empty with ended"),
  next: z.string().nullable().describe("With ended: the cursor of the next page"),
  storageKnown,
  notices,
});

const detail = jobDetailSchema.extend({
  ...jobPastSchema.shape,
  steps: z.array(jobStepSchema).describe("Its way through the states. A time that Warren did not see is null"),
  computeNames: z.string().describe("A hostlist"),
  nodes: z
    .array(z.object({ rabbit: z.string().nullable(), computes: z.array(z.string()) }))
    .describe("Its computes, by the rabbit that each is attached to. Empty for a job that is too large to draw"),
  cutOff: z.array(z.string()).describe("The computes of its rabbits that a fault cuts off from their storage"),
  rabbitCount: z.number(),
  namesakes: z.number().describe("How many other jobs have ended under its Workflow's name"),
  storageKnown,
  stale,
});

export const jobDetail = z.union([detail, detail.extend(ending)]);

const fileSystem = z.object({
  name: z.string(),
  fsType: z.string(),
  ...jobIdentitySchema.pick({ user: true, userName: true }).shape,
  bytes: z.number().nullable().describe("Null when it cannot be read"),
  rabbits: z.string().nullable().describe("A hostlist. Null when it cannot be read"),
  jobs: z.array(jobIdentitySchema).describe("Those that use it, make it or destroy it"),
  state: z.string().describe("Creating, Active, Degraded or Destroying"),
  mgsFor: z.array(z.string()).describe("The file systems that use this one as their Lustre MGS"),
  message: z.string().nullable().describe("NNF's error"),
  warning: z.string().nullable().describe("What is wrong with its rabbits"),
  degraded: z.boolean().describe("Its RAID has lost a drive"),
  degradedOn: z.string().nullable().describe("A hostlist of the rabbits with a degraded RAID, where that is known"),
});

export const fileSystems = z.object({
  stale,
  fileSystems: z.array(fileSystem).nullable().describe("Those in trouble first. Null when they cannot be read"),
  systemStorage: z
    .array(z.object({ name: z.string(), ready: z.boolean(), message: z.string().nullable().describe("NNF's error") }))
    .nullable()
    .describe("Storage that the site keeps on its rabbits for itself. Null when it cannot be read"),
  leftovers: z
    .array(
      leftoverTotalSchema.extend({
        name: z.string().describe("Its owner's name"),
        kind: leftoverKindSchema.describe("Whether that was a job's Workflow or a persistent file system"),
      }),
    )
    .nullable()
    .describe("Storage that has outlived its owner. Null when it cannot be read"),
  notices,
});
