import * as z from "zod";

export const kubeEventSchema = z.object({
  time: z.string().describe("When it last happened"),
  type: z.string().describe("Normal or Warning"),
  reason: z.string(),
  message: z.string(),
  count: z.number().describe("How often it has happened"),
  about: z.string().describe("A pod's name, the word Node, or another object's kind and name"),
});

export const eventsSchema = z.object({
  events: z.array(kubeEventSchema).nullable().describe("Newest first. Null if none could be read"),
  unread: z.string().nullable().describe("What could not be read, and why"),
});
