import * as z from "zod";
import { TAKES, type Workers } from "@/lib/maintenance/operations/workers";
import { RUN_STATES, takeWorkerCall, type WorkerCallNeeds } from "@/lib/maintenance/rolls/worker-calls";
import { endpoint } from "@/lib/server/api/endpoint";
import { commandName, label, nothing, optional } from "@/lib/server/api/fields";
import { workerViewSchema } from "@/lib/maintenance/operations/view-schemas";
import { workerReplySchema } from "@/lib/maintenance/rolls/worker-schemas";

const run = z.object({
  claim: label,
  operation: label,
  rabbit: label,
  state: z.enum(RUN_STATES),
  output: z
    .string()
    .max(1000)
    .regex(/^\P{Cc}+$/u, "is not a path"),
  longest: z.number().positive().max(1e12).describe("In milliseconds"),
  again: z.boolean().optional(),
  group: z.int().min(2).optional().describe("The process group of a command that is running"),
  message: z.string().max(10_000).optional(),
});

export const WORKER_ENDPOINTS = {
  workers: endpoint(
    {
      route: "GET /workers",
      summary: "The workers that have called since Warren started, and their commands",
      input: nothing,
      reply: z.object({ workers: z.array(workerViewSchema) }),
    },
    ({ workers }: { workers: Workers }) => ({ workers: workers.list() }),
  ),
  workerCall: endpoint(
    {
      route: "POST /workers",
      summary: "Offer commands, report on their runs and wait for work, as warren worker does",
      input: z
        .object({
          name: label,
          host: label,
          instance: label,
          commands: z.array(commandName).max(100),
          operation: optional(label).describe("In place of commands: the one roll whose work it does"),
          takes: z.enum(TAKES),
          runs: z.array(run).max(2000),
          wait: z.number().min(0).max(4000).describe("The milliseconds for which the reply may wait for work"),
          isLeaving: optional(z.boolean()),
        })
        .refine(
          ({ commands, operation: id }) => commands.length > 0 !== Boolean(id),
          "it takes either commands or an operation",
        ),
      reply: workerReplySchema,
    },
    (needs: WorkerCallNeeds, call, { caller }) => takeWorkerCall(needs, caller, call),
  ),
};
