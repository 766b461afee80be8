import * as z from "zod";
import { activeJobSchema, costSchema, jobSchema } from "@/lib/model/jobs/job-schemas";

export const STUCK_KINDS = ["error", "no-progress", "abandoned"] as const;

export const jobViewSchema = activeJobSchema.extend({
  endedAt: z.null().describe("Only a job that has ended has a time here"),
  warning: z.string().nullable().describe("What is wrong with something that it depends on"),
  ...jobSchema.pick({ state: true, ready: true, since: true }).shape,
  phase: z.string().describe("The state in words"),
  rabbits: z.string().describe("A hostlist, which is empty for a job that has none"),
  computes: z.number().describe("How many it runs on"),
  bytes: z.number().describe("Its storage on all its rabbits"),
  stuckKind: z
    .enum(STUCK_KINDS)
    .nullable()
    .describe("NNF reports an error, NNF makes no progress, or the workload manager has not moved it on"),
  problem: z.string().nullable().describe("Why it counts as stuck, in words that do not change with time"),
  message: z.string().nullable().describe("NNF's error, or what it says that it waits for"),
});

export const holdupSchema = z.object({ kind: z.enum(["rabbit", "compute"]), name: z.string(), message: z.string() });

export const jobCauseSchema = z.object({
  task: z
    .enum([
      "start",
      "check",
      "allocate",
      "mount",
      "copy",
      "unmount",
      "free",
      "attach",
      "detach",
      "container",
      "release",
    ])
    .describe("What the job waits to be done"),
  how: z.enum(["fenced", "failed", "silent", "busy"]).describe("Why that is not done yet"),
  message: z.string(),
  kind: holdupSchema.shape.kind.nullable().describe("Null for what is no one node's doing"),
  hostlist: z.string().describe("The nodes. Empty where the kind is null"),
  count: z.number().describe("How many nodes"),
});

export const adviceSchema = z.object({
  text: z.string(),
  command: z.string().nullable().describe("Null for what is done in Warren or by hand"),
  cost: costSchema
    .nullable()
    .describe("What it loses: nothing, nodes until someone returns them, the job, or data. Every command has one"),
});

export const jobDetailSchema = jobViewSchema.extend({
  waitsOn: z.array(holdupSchema).nullable().describe("Null when nothing was found and something could not be read"),
  causes: z
    .array(jobCauseSchema)
    .describe("Equal ones joined. A bad directive or a copy of Lustre has no node, and is only here"),
  cause: z.string().nullable().describe("All the causes in one sentence, and then what lies behind them"),
  advice: z.array(adviceSchema).describe("In the order to try"),
  unread: z.array(z.string()).describe("What could not be read, and which right is missing"),
  directives: z.array(z.string()).describe("Its #DW lines"),
  fileSystems: z.array(z.string()).describe("The persistent ones that it uses"),
});
