import * as z from "zod";
import { clusterStatusSchema } from "@/lib/cluster/status-schemas";
import { operationViewSchema, stepViewSchema } from "@/lib/maintenance/operations/view-schemas";
import { limitUseSchema } from "@/lib/maintenance/scheduling/limit-schemas";
import { ACTIONS } from "@/lib/model/actions/names";
import { workAheadSchema } from "@/lib/model/fleet/fleet-schemas";
import { problemLineSchema, problemSchema } from "@/lib/model/problems/problem-schemas";
import { drainPolicySchema, rowSchema } from "@/lib/model/rabbits/rabbit-schemas";
import { fluxStatusSchema } from "@/lib/record/jobs/flux/flux-status-schemas";
import { rabbitLinkSchema } from "@/lib/server/settings/link-schemas";
import { SHELVES } from "@/lib/store/shelves";

export const rowStepSchema = z.object({
  operation: z.string().describe("The operation's id"),
  ...operationViewSchema.pick({ action: true, actor: true }).shape,
  ...stepViewSchema.pick({ state: true, message: true, waitingOn: true, expectedAt: true }).shape,
  planned: z.boolean().describe("It has not begun, and everyday actions leave it alone"),
});

export const fleetRowSchema = rowSchema.extend({
  step: rowStepSchema.nullable().describe("The unfinished step on it that matters most"),
  attention: z
    .array(
      problemSchema.pick({ code: true, urgent: true, remedy: true }).extend({
        problem: problemSchema.shape.text,
        known: z.boolean().describe("It has been acknowledged"),
      }),
    )
    .describe("Its problems, in short"),
});

export const overviewSchema = clusterStatusSchema.extend({
  cluster: z.string().describe("The cluster's name"),
  peers: z.array(z.object({ name: z.string(), url: z.string() })).describe("Other clusters' Warrens"),
  demo: z.boolean(),
  readOnly: z.boolean(),
  recordFault: z.string().nullable().describe("Why the audit record cannot be written, which stops every change"),
  policy: drainPolicySchema
    .extend({ drainBuffer: z.number().describe("In milliseconds") })
    .describe("The settings of the same names, which warren --help explains"),
  limits: z.array(limitUseSchema).nullable().describe("Null when who is out cannot be counted"),
  rules: z
    .object({
      conditions: z.array(z.string()).describe("Each rule in words, such as Ready=Unknown for 10m"),
      action: z.enum(ACTIONS),
      dryRun: z.boolean().describe("They only record what they would do"),
      paused: SHELVES.paused.nullable(),
    })
    .nullable()
    .describe("The rules on node conditions. Null where there are none"),
  flux: fluxStatusSchema,
  managesComputes: z.boolean().describe("The site has started a reporter that drains and undrains computes"),
  problems: z
    .array(problemLineSchema)
    .describe("The open ones. Equal ones are merged into one, whose rabbit is then a hostlist"),
  ahead: z.array(workAheadSchema).describe("The operations that have yet to begin on some rabbit, soonest first"),
  jobs: z
    .object({
      count: z.number(),
      stuck: z.number(),
      atRisk: z.number().describe("Not stuck, but something that they depend on has a fault"),
    })
    .nullable()
    .describe("Null when Workflows cannot be read"),
  links: z.array(rabbitLinkSchema).describe("The site's links for each rabbit's page"),
  operations: z.number().describe("How many are unfinished"),
  steps: z
    .object({ running: z.number(), waiting: z.number(), "needs-answer": z.number() })
    .describe("How many of their steps are in each state"),
});

export const messageSchema = z.discriminatedUnion("type", [
  z
    .object({ type: z.literal("snapshot"), rows: z.array(fleetRowSchema), overview: overviewSchema })
    .describe("The first message of every stream"),
  z.object({
    type: z.literal("delta"),
    rows: z.array(fleetRowSchema).describe("Those that are new or have changed, whole"),
    removed: z.array(z.string()).describe("The rabbits that have left the fleet"),
    touched: z.array(z.string()).describe("The rabbits whose details may have changed, even if their rows have not"),
  }),
  z.object({ type: z.literal("overview"), overview: overviewSchema }),
  z.object({ type: z.literal("activity") }).describe("Operations or the audit record have changed"),
  z.object({ type: z.literal("jobs") }).describe("Jobs or file systems have changed"),
  z.object({
    type: z.literal("ping"),
    age: z.number().describe("The stream's age in milliseconds, from which a reader can tell how far behind it is"),
  }),
]);
