// What the routes for rabbits and their pods accept and answer.
import * as z from "zod";
import { stale, targetsOnly } from "@/lib/server/api/fields";
import { taintSchema, tolerationSchema } from "@/lib/model/objects/object-schemas";
import { podViewSchema, workloadSchema } from "@/lib/model/pods/pod-schemas";
import { rabbitDetailSchema } from "@/lib/model/rabbits/rabbit-schemas";
import { rowStepSchema, fleetRowSchema } from "@/lib/server/live/message-schemas";

export const rabbitName = z.object({ name: z.string().trim().toLowerCase() });
export const taintCheckRequest = targetsOnly.extend({ taint: z.string().describe("key[=value]:Effect") });

export const fleet = z.object({ stale, rabbits: z.array(fleetRowSchema) });

export const rabbit = z.object({
  ...fleetRowSchema.shape,
  ...rabbitDetailSchema.shape,
  steps: z.array(rowStepSchema).describe("Every unfinished step on it. Those that need a person come first"),
  stale,
});

export const terminatingPods = z.object({
  stale,
  pods: z.array(podViewSchema).nullable().describe("Null when pods cannot be read"),
});

export const taintCheck = z.object({
  stale,
  taint: taintSchema,
  toleration: tolerationSchema.describe("What a workload needs to stay"),
  checked: z.number().describe("How many rabbits were checked"),
  alreadyOn: z.string().describe("A hostlist of those that have a taint with this key and effect already"),
  daemonSetsKnown: z
    .boolean()
    .describe("False where DaemonSets or Nodes cannot be read, so that only pods are checked"),
  workloads: z.array(workloadSchema),
});
