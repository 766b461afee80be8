import * as z from "zod";
import { CODES } from "@/lib/model/problems/codes";
import { COSTS } from "./costs";

export const costSchema = z.enum(COSTS);

/** The fields by which every reply says which job it means, and whose that is. */
export const jobIdentitySchema = z.object({
  workflow: z.string().describe("The name of its Workflow"),
  jobId: z.string().describe("Its id in the workload manager"),
  user: z.number().nullable().describe("The user's number"),
  userName: z.string().nullable(),
});

export const activeJobSchema = jobIdentitySchema.extend({
  name: z.string().nullable().describe("Its name in Flux"),
  stuck: z.boolean(),
  endsAt: z
    .string()
    .nullable()
    .describe("The time limit of a job that runs, where Flux reports one. Copying out comes after that"),
});

/** A job as one rabbit has it. */
export const jobSchema = jobIdentitySchema.omit({ userName: true }).extend({
  state: z.string().describe("Its Workflow's state, such as PreRun"),
  ready: z.boolean().describe("NNF is done with the state"),
  readySince: z.string().optional().describe("When NNF was done with it"),
  since: z.string().describe("When it entered the state"),
  error: z.string().nullable().describe("NNF's error"),
  links: z
    .array(z.enum(["storage", "computes", "cores", "persistent", "mgs"]))
    .describe(
      "How it depends on the rabbit: by its own storage, its computes, the rabbit's own cores, a persistent file system that it uses, makes or destroys, or the MGS of its Lustre",
    ),
  computes: z.array(z.string()).describe("Those of this rabbit's computes that it runs on"),
  bytes: z.number().describe("Its storage on this rabbit"),
});

export const standingStorageSchema = z.object({
  kind: z
    .enum(["persistent", "system", "leftover", "other"])
    .describe("Leftover storage belongs to a Workflow that no longer exists"),
  name: z.string(),
  bytes: z.number().describe("Its size on this rabbit"),
  fsType: z.string().nullable(),
  degraded: z.boolean().describe("Its RAID has lost a drive, on this rabbit or another"),
  mgsFor: z.array(z.string()).describe("The file systems that use this one as their Lustre MGS"),
});

export const jobStepSchema = z.object({
  state: z.string().describe("The Workflow's state"),
  phase: z.string().describe("The same in words"),
  status: z
    .enum(["done", "now", "ahead", "skipped", "unseen"])
    .describe("An unseen step came and went, if it came at all, while Warren was not watching"),
  since: z.string().nullable().describe("Null where Warren did not see it"),
  until: z.string().nullable(),
  trouble: z.boolean().describe("The job was stuck in it, or had its last error in it"),
});

/** What has gone wrong for a job so far. */
export const jobPastSchema = z.object({
  lastError: z.object({ text: z.string(), state: z.string(), time: z.string() }).nullable(),
  problems: z
    .array(
      z.object({
        code: z.enum(CODES),
        rabbit: z.string().nullable(),
        text: z.string(),
        stuckIn: z.string().nullable().describe("Where the job was stuck: the state in which it was"),
        since: z.string(),
        until: z.string().nullable().describe("Null while it lasts, and if it outlasted the job"),
      }),
    )
    .describe("Those that hit it, oldest first, as they read at the time"),
});

export const leftoverTotalSchema = z.object({
  rabbits: z.string().describe("A hostlist"),
  bytes: z.number().nullable().describe("Null where the size of any part is unknown"),
});

export const leftoverKindSchema = z.enum(["workflow", "persistent"]);
