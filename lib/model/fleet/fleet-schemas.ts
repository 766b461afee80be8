import * as z from "zod";

export const workAheadSchema = z.object({
  operation: z.string().describe("The operation's id"),
  label: z.string().describe("Its action in words"),
  reason: z.string().nullable(),
  actor: z.string().describe("Who asked for it"),
  rabbits: z.string().describe("A hostlist of those on which it has yet to begin"),
  isPaused: z.boolean(),
  startsAt: z.string().nullable().describe("Null where it waits for no set time"),
  dueBy: z.string().nullable(),
});
