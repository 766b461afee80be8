import * as z from "zod";
import { taintSchema } from "@/lib/model/objects/object-schemas";

export const creditSchema = z.object({
  by: z.string().nullable().describe("The person, where that is known"),
  via: z.string().nullable().describe("The tool, where that is known"),
});

export const causeViewSchema = creditSchema.extend({
  kind: z.enum(["Drained", "Disabled", "Cordoned", "Offline"]),
  since: z.string().nullable(),
  reason: z.string().nullable(),
  reworded: creditSchema.optional().describe("Who gave the reason, where that was someone else or a later act"),
  earlier: z
    .array(creditSchema.extend({ reason: z.string() }))
    .optional()
    .describe("The reasons that it had before, oldest first, each with its author"),
  olderReason: z
    .string()
    .optional()
    .describe("With no reason of its own: the one on the Storage, which may be from an earlier outage"),
});

export const snapshotSchema = z.object({
  state: z.string().optional().describe("The Storage's spec.state"),
  disableReason: z.string().nullable().optional(),
  drainReason: z.string().nullable().optional(),
  taints: z.array(z.string()).optional().describe("Each as key[=value]:Effect"),
  cordoned: z.boolean().optional(),
});

export const reasonKindSchema = z.enum(["disable", "drain"]);

export const traceSchema = z.discriminatedUnion("field", [
  z.object({ field: z.literal("state"), disabled: z.boolean() }),
  z.object({ field: z.literal("unschedulable"), cordoned: z.boolean() }),
  z.object({
    field: z.literal("taints"),
    taints: z.array(taintSchema),
    added: z.boolean().describe("False if they were removed"),
  }),
  z.object({ field: z.literal("reason"), kind: reasonKindSchema, reason: z.string() }),
]);

const outsideWrite = z.object({
  manager: z.string().optional().describe("For a change made outside Warren: the Kubernetes field manager"),
  changedAt: z.string().optional().describe("The API server's time of that change"),
  trace: traceSchema.optional().describe("That change in the terms by which the API server's audit log is searched"),
});

export const outsideDetailsSchema = outsideWrite.extend({
  via: z.string().optional().describe("The tool that the field manager stands for"),
  before: snapshotSchema.optional().describe("The rabbit before the change"),
  after: snapshotSchema.optional().describe("The rabbit after the change"),
  reasonAdded: outsideWrite
    .extend({ actor: z.string().optional() })
    .optional()
    .describe("Set where the reason came in a request of its own, just before or after the change"),
});
