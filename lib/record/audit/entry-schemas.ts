import * as z from "zod";
import { OUTCOMES } from "@/lib/model/actions/outcomes";
import { outsideDetailsSchema } from "@/lib/model/outages/outage-schemas";

export const SOURCES = ["warren", "rule", "outside"] as const;

/** The fields that only some entries have. They are stored together, in the JSON column `details`. */
export const detailsSchema = outsideDetailsSchema.extend({
  operation: z.string().optional().describe("The id of the operation that it is part of"),
  forced: z.literal(true).optional().describe("It was a drain that did not wait for jobs"),
  begunAt: z.string().optional().describe("When a step first changed its rabbit, which may be days after its request"),
  changes: z
    .array(z.object({ time: z.string(), change: z.string() }))
    .optional()
    .describe("Each write that Warren made, in words"),
  accepted: z
    .array(z.object({ code: z.string(), message: z.string() }))
    .optional()
    .describe("The warnings that a person accepted"),
  foundLaterSince: z
    .string()
    .optional()
    .describe("Warren was not watching. The change was made between this time and the entry's"),
  evidence: z
    .array(z.string())
    .optional()
    .describe("For a change of health: what Kubernetes said at the time, which it forgets within an hour"),
});

export const entrySchema = z.object({
  id: z.number(),
  time: z.string().describe("When Warren recorded it"),
  happenedAt: z
    .string()
    .nullable()
    .describe("The same, except for a step that began later and a change that was found later. Null if it is unknown"),
  actor: z.string().nullable().describe("The person, where that is known"),
  account: z.string().nullable().describe("With --auth local, the OS account that started Warren"),
  source: z.enum(SOURCES).describe("A request made through Warren, one of Warren's rules, or anything else"),
  action: z.string().describe("One of the values that the filter action takes"),
  rabbit: z.string().describe("Empty for an entry about the whole fleet"),
  outcome: z.enum(OUTCOMES),
  reason: z.string().nullable(),
  message: z.string().nullable(),
  foundLater: z.boolean().describe("It happened while Warren was not watching"),
  ...detailsSchema.shape,
});

export const tallySchema = entrySchema.pick({ action: true, outcome: true, actor: true }).extend({ count: z.number() });

export const operationLineSchema = entrySchema.pick({ action: true, actor: true, source: true, reason: true }).extend({
  id: z.string().describe("As the filter operation, it gives the entries"),
  isOperation: z.boolean().describe("False for a request that made none, such as a refused one"),
  forced: z.boolean(),
  rabbits: z.string().describe("A hostlist. This and what follows is of the matching entries alone"),
  since: z.string(),
  until: z.string(),
  tallies: z.array(tallySchema).describe("How many entries have each action, outcome and person"),
});

export const auditLineSchema = z.union([
  z.object({ entry: entrySchema, operation: z.null() }),
  z.object({ entry: z.null(), operation: operationLineSchema }),
]);
