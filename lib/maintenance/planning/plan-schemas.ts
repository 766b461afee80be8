// The shape of a plan, as the JSON API shows it.
import * as z from "zod";
import { findingSchema, podChangeSchema, requestSchema, waitSchema } from "@/lib/maintenance/actions/action-schemas";
import { OBJECT_CHANGES } from "@/lib/maintenance/actions/changes";
import { endKindSchema } from "@/lib/model/flux/flux-schemas";
import { activeJobSchema, jobSchema } from "@/lib/model/jobs/job-schemas";

/** When some rabbits will be free of jobs, going by those jobs' time limits. */
export const outlookSchema = z.object({
  freeAt: z
    .string()
    .nullable()
    .describe("When the last of today's jobs on the rabbits reaches its time limit. Null if that is unknown"),
  freeNote: z.string().describe("The same in words, or what makes it unknown"),
  startBy: z
    .string()
    .nullable()
    .describe("The latest start that is sure of dueBy. Null if there is none, or it is unknown"),
  startNote: z.string().nullable().describe("The same in words, or what makes it unknown. Null without dueBy"),
});

export const freeSchema = z.discriminatedUnion("is", [
  z.object({ is: z.literal("now") }),
  z.object({
    is: z.literal("by"),
    at: z.string(),
    isForNewJobs: z.boolean().optional().describe("The time is that of a job which lands just before the start"),
  }),
  z.object({ is: z.literal("in turns") }),
  z.object({ is: z.literal("unknown"), why: z.string() }),
]);

export const plannedJobSchema = activeJobSchema.extend({
  state: jobSchema.shape.state,
  end: endKindSchema.describe("What is known of when it ends"),
});

const impact = z
  .object({
    rabbits: z.number(),
    capacity: z.number().nullable().describe("In bytes. Null where a rabbit's is not known"),
    computes: z.number(),
  })
  .describe("How many rabbits, bytes and computes Flux loses");

export const planStepSchema = z.object({
  name: z.string().describe("The rabbit"),
  verdict: z
    .enum(["go", "wait", "nothing", "blocked"])
    .describe("It goes ahead at once, goes ahead after a wait, has nothing to do, or is refused"),
  findings: z.array(findingSchema),
  out: z.boolean().describe("Flux has lost it already"),
  evicts: z.array(z.string()).describe("The pods that it evicts, as namespace/name"),
  evictsLater: z
    .array(z.object({ pod: z.string(), afterSeconds: z.number() }))
    .describe("Those of them whose eviction a toleration puts off"),
  stays: z.array(z.string()).describe("The pods that stay"),
  stages: z
    .array(z.union([z.object({ kind: z.enum(OBJECT_CHANGES) }), podChangeSchema, waitSchema]))
    .describe("Its writes and waits, in order"),
  changes: z.array(z.string()).describe("The same in words"),
  jobs: z.array(plannedJobSchema).nullable().describe("Null when they cannot be read"),
  freeAt: z.string().nullable().describe("When the last of its jobs reaches its time limit, where that is known"),
  computeHostlist: z.string(),
  computesToDrain: z.number().describe("How many of those computes it drains in Flux"),
  impact,
  expectedAt: z.string().nullable().describe("When its wait for a start or a turn should end, where that is known"),
  suggestion: z.string().nullable().describe("Where the name is that of a compute: its rabbit"),
});

export const planSchema = z.object({
  id: z.string().describe("To be sent as planId"),
  ...requestSchema.omit({ actor: true, source: true, ignoresStatus: true }).shape,
  ...outlookSchema.pick({ freeAt: true, startBy: true }).shape,
  startsAt: z.string().nullable().describe("Its start time, or the next opening of its window. Null for now"),
  free: freeSchema.describe(
    "When it can have its rabbits. Unlike freeAt, it counts the jobs that may land before a later start",
  ),
  notice: z.string().nullable().describe("A message for the users whom it hits. Null if it takes nothing from Flux"),
  confirmation: z.string().nullable().describe("The text to type, if any"),
  approval: z.string().nullable().describe("Why a second person must approve it, if one must"),
  impact,
  computesToDrain: z.number().describe("How many computes it drains in Flux"),
  rabbits: z.array(planStepSchema),
  commands: z.array(z.string()).describe("The same changes as kubectl commands, with each wait as a comment"),
});
