// What the routes for jobs accept, and the fields of each reply that scripts can rely on. A reply may hold more.
import * as z from "zod";
import { looseObject as object, array, string, boolean, number } from "zod";
import { STUCK_KINDS } from "@/lib/record/jobs/stuck/stuck";
import { COSTS } from "@/lib/model/jobs/costs";
import { STEP_STATUSES } from "@/lib/model/jobs/job-steps";
import { JOB_STATES } from "@/lib/model/jobs/job-words";
import { count, hostlist, oneOf, optional, text, time, words } from "@/lib/server/api/fields";

const id = words.describe("A job id in any spelling, or a Workflow's name");

const yesOrNo = z.stringbool("needs true or false");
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

const job = object({
  workflow: string(),
  jobId: string(),
  user: number().nullable(),
  userName: text,
  name: text.describe("Its name in Flux"),
  endsAt: text.describe("The time limit of a job that runs, where Flux reports one"),
  endedAt: z.null(),
  warning: text.describe("What is wrong with something that it depends on"),
  state: string(),
  ready: boolean().describe("NNF is done with the state"),
  phase: string().describe("The state in words"),
  since: text.describe("When it entered the state"),
  rabbits: hostlist,
  computes: number(),
  bytes: number(),
  stuck: boolean(),
  stuckKind: z.enum(STUCK_KINDS).nullable(),
  problem: text.describe("Why it counts as stuck"),
  message: text.describe("NNF's error, or what it says that it waits for"),
});

const past = {
  lastError: object({ text: string(), state: string(), time: string() }).nullable(),
  problems: array(
    object({ code: string(), rabbit: text, text: string(), stuckIn: text, since: string(), until: text }),
  ).describe("Those that hit it, oldest first, as they read at the time"),
};

const ending = {
  endedAt: string().describe("When Warren found its Workflow gone"),
  endSeen: boolean().describe("False if Warren was not watching. It then ended between endedAfter and endedAt"),
  endedAfter: text,
  recorded: boolean().describe("False if only the storage that it left tells of it"),
  submittedAt: text,
  ranSeconds: count.describe("0 if it never ran. Null unless Warren saw the run begin and end"),
  computes: count,
  bytes: count.describe("The most that it had. Null if Warren could not see that"),
  leftover: object({ rabbits: hostlist, bytes: count }).nullable().describe("Storage of its own that is still there"),
};

export const jobs = object({
  stale: boolean(),
  jobs: array(z.union([job, job.extend({ ...past, ...ending })])),
  matching: number().describe("The number of jobs that match, whatever the limit. With ended, it stops at 10,000"),
  total: number(),
  totalStuck: number(),
  totalAtRisk: number(),
  next: text.describe("With ended: the cursor of the next page"),
  storageKnown: boolean().describe(
    "False when Servers or Computes cannot be read, so that rabbits and bytes are incomplete",
  ),
  notices: array(string()),
});

const detail = job.extend({
  ...past,
  steps: array(
    object({
      state: string(),
      phase: string(),
      status: z.enum(STEP_STATUSES),
      since: text,
      until: text,
      trouble: boolean(),
    }),
  ).describe("Its way through the states. A time that Warren did not see is null"),
  computeNames: string().describe("A hostlist"),
  waitsOn: array(object({ kind: z.enum(["rabbit", "compute"]), name: string(), message: string() }))
    .nullable()
    .describe("Null when it cannot be read"),
  cause: text.describe("All the causes in one sentence, and then what lies behind them"),
  causes: array(object({ kind: string(), hostlist, count: number(), message: string() })).describe(
    "Equal ones joined. A bad directive or a copy of Lustre has no node, and is only here",
  ),
  advice: array(
    object({
      text: string(),
      command: text,
      cost: z
        .enum(COSTS)
        .nullable()
        .describe("What it loses: nothing, nodes until someone returns them, the job, or data. Every command has one"),
    }),
  ).describe("In the order to try"),
  directives: array(string()),
  fileSystems: array(string()).describe("The persistent ones that it uses"),
  unread: array(string()).describe("What could not be read, and which right is missing"),
});

export const jobDetail = z.union([detail, detail.extend(ending)]);

export const fileSystems = object({
  stale: boolean(),
  fileSystems: array(
    object({
      name: string(),
      fsType: string(),
      user: number().nullable(),
      userName: text,
      bytes: count,
      rabbits: text,
      jobs: array(object({ workflow: string(), jobId: string() })),
      state: string(),
      mgsFor: array(string()),
      message: text,
      degraded: boolean(),
      degradedOn: text.describe("A hostlist of the rabbits with a degraded RAID, where that is known"),
    }),
  ).nullable(),
  systemStorage: array(object({ name: string(), ready: boolean(), message: text })).nullable(),
  leftovers: array(object({ name: string(), rabbits: hostlist, bytes: count })).nullable(),
  notices: array(string()),
});
