// What the routes for jobs accept, and the fields of each reply that scripts can rely on. A reply may hold more.
import * as z from "zod";
import { looseObject as object, array, string, boolean, number } from "zod";
import { STUCK_KINDS } from "@/lib/jobs/stuck";
import { COSTS } from "@/lib/model/jobs/costs";
import { JOB_STATES } from "@/lib/model/jobs/job-words";
import { count, hostlist, oneOf, optional, text, words } from "./fields";

const id = words.describe("A job id in any spelling, or a Workflow's name");

export const jobName = z.object({ id });
export const jobFilter = z.object({
  id: optional(id),
  user: optional(words.describe("A user's number or name")),
  rabbit: optional(hostlist),
  state: optional(oneOf(JOB_STATES.map((state) => state.toLowerCase()))),
  stuck: optional(z.stringbool("needs true or false")),
  limit: optional(z.coerce.number().int().positive()),
});

const job = object({
  workflow: string(),
  jobId: string(),
  user: number().nullable(),
  userName: text,
  name: text.describe("Its name in Flux"),
  endsAt: text.describe("The time limit of a job that runs, where Flux reports one"),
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

export const jobs = object({
  stale: boolean(),
  jobs: array(job),
  matching: number().describe("The number of jobs that match, whatever the limit"),
  total: number(),
  totalStuck: number(),
  storageKnown: boolean().describe(
    "False when Servers or Computes cannot be read, so that rabbits and bytes are incomplete",
  ),
  notices: array(string()),
});

export const jobDetail = job.extend({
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
