import * as z from "zod";

/** A compute as Flux last reported it. */
export const inFluxSchema = z.object({
  scheduler: z.enum(["up", "drained", "down"]).nullable().describe("Its state in Flux, or null for unknown"),
  draining: z.boolean().describe("It is drained, and a job still runs on it"),
  reason: z.string().nullable().describe("The reason that Flux shows, which is the first that it was given"),
  reasons: z
    .array(z.string())
    .nullable()
    .describe("Those of every drain since its last undrain, or null for unknown. A drain with none has an empty one"),
});

export const releaseSchema = z.object({
  hostlist: z.string(),
  isLinked: z.boolean().describe("Their links to the rabbit are Ready"),
  isAskedFor: z
    .boolean()
    .describe('A person has asked for it, which also ends a drain that someone made for "rabbit maintenance"'),
});

export const ordersSchema = z.object({
  drain: z.array(z.object({ hostlist: z.string(), reason: z.string() })).describe("The computes that must be drained"),
  release: z.array(releaseSchema).describe("The computes that Warren no longer needs drained"),
});

export const givenOrdersSchema = ordersSchema.extend({
  id: z.string().describe("To be sent back as done.orders"),
});

export const endKindSchema = z.enum(["known", "starting", "over", "stuck", "unlimited", "unreported"]);
