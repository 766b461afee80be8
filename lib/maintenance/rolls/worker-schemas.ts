// The shape of the reply to a worker's call.
import * as z from "zod";
import { operationViewSchema } from "@/lib/maintenance/operations/view-schemas";

export const offerSchema = z.object({
  operation: z.string(),
  rabbit: z.string(),
  command: z.string().nullable().describe("A command's name. Null for a client that has one command for one roll"),
});

export const workerReplySchema = z.object({
  offers: z.array(offerSchema).describe("The work that it may claim"),
  begin: z
    .array(z.object({ claim: z.string(), computes: z.string().describe("A hostlist of the rabbit's computes") }))
    .describe("The claims whose commands it may now begin"),
  drop: z.array(z.string()).describe("The claims of which Warren needs to hear no more"),
  roll: operationViewSchema.optional().describe("For a client of one roll: that roll"),
});
