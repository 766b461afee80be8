// The shapes in which the API shows operations, steps and workers.
import * as z from "zod";
import { findingSchema, requestSchema } from "@/lib/maintenance/actions/action-schemas";
import { OPERATION_STATES, WAITS } from "@/lib/maintenance/actions/progress";
import { runStateSchema } from "@/lib/model/problems/problem-schemas";
import { operationSchema, stepSchema } from "./operation";
import { PHASES } from "./step-progress";

const storedOperation = operationSchema.shape;
const storedStep = stepSchema.shape;

export const questionSchema = findingSchema.extend({ id: z.string().describe("To be sent with the answer") });

export const stepViewSchema = z.object({
  name: z.string().describe("The rabbit"),
  state: z.enum(OPERATION_STATES),
  message: z.string().nullable().describe("What it waits for, or why it ended as it did"),
  waitingOn: z.enum(WAITS).nullable().describe("The kind of thing that it waits for"),
  expectedAt: z.string().nullable().describe("When that wait should end, where that is known"),
  questions: z.array(questionSchema).describe("The warnings that it has stopped at, until someone answers"),
  changed: z.array(z.string()).describe("What it has changed and not taken back, in words"),
  phase: z.enum(PHASES).describe("How far it has got. Only a roll goes through all of these"),
  startedAt: z.string().nullable().describe("When it first changed its rabbit"),
  workStarted: storedStep.workStarted
    .unwrap()
    .omit({ claim: true })
    .nullable()
    .describe("For a roll: who started the work, and when"),
  runState: runStateSchema
    .nullable()
    .describe(
      "For work that a worker has begun, until its end is reported. Unheard is a short silence, as in a restart, and silent a long one. Unknown is the worker's own word",
    ),
  report: storedStep.report
    .unwrap()
    .nullable()
    .describe("How a roll's work ended. It is lost if it was started, and the rabbit went back with no word of it"),
  endedAt: z.string().nullable(),
  jobs: z.array(z.string()).describe("The ids of the jobs that it waits for"),
});

export const dueStateSchema = z.enum(["ahead", "near", "passed"]);

export const operationViewSchema = z.object({
  id: z.string(),
  state: z.enum(OPERATION_STATES).describe("The first in this list that any of its rabbits is in"),
  time: z.string().describe("When it was asked for"),
  ...requestSchema.shape,
  reason: z.string().nullable(),
  endedAt: z.string().nullable(),
  paused: storedOperation.paused.unwrap().nullable(),
  approval: storedOperation.approval.unwrap().nullable().describe("Set where a second person must approve it"),
  due: z
    .object({
      state: dueStateSchema.describe("It is near from --due-warning before the due time"),
      late: z
        .array(z.object({ name: z.string(), jobs: z.array(z.string()) }))
        .describe("Once the time is near: the rabbits that are not ready, and the ids of their jobs"),
    })
    .nullable()
    .describe("Set where it has a due time"),
  openings: z
    .array(z.object({ from: z.string(), until: z.string() }))
    .describe("The next times at which its window is open"),
  client: storedOperation.client.unwrap().nullable().describe("For a roll whose work a script does"),
  heldUpBy: z
    .array(z.string())
    .describe("A roll's rabbits that were cancelled while out, and keep the others from going"),
  estimatedEnd: z.string().nullable().describe("For a roll: when it will end, at the pace that it has had so far"),
  rabbits: z.array(stepViewSchema),
});

export const workerViewSchema = z.object({
  name: z.string(),
  commands: z.array(z.string()).describe("The names of those that it offers"),
  lastSeen: z.string(),
  present: z.boolean().describe("It has called within the last few seconds"),
});
