import * as z from "zod";
import { costSchema } from "@/lib/model/jobs/job-schemas";
import { CODES } from "./codes";

export const problemCodeSchema = z.enum(CODES);

const ack = z.object({
  by: z.string(),
  note: z.string(),
  since: z.string(),
  until: z.string().nullable().describe("When it runs out, if it was given an end"),
  implied: z
    .literal(true)
    .optional()
    .describe("It stands for a person having taken the rabbit out, with their reason as the note"),
  covers: z
    .array(z.string())
    .describe("What was wrong when it was given, less all that has got better since. Anything beyond this ends it"),
});

export const problemSchema = z.object({
  id: z
    .string()
    .describe(
      "KEY:CODE, where the key names the rabbit, job, file system, operation or part of the set-up. Only one problem with an id is open at a time",
    ),
  number: z.number().describe("Tells it from the closed problems that had the same id"),
  code: problemCodeSchema,
  rabbit: z.string().nullable(),
  subject: z
    .string()
    .nullable()
    .describe("For a problem that is about no rabbit: the start of its text, which names what it is about"),
  path: z.string().describe("Warren's page for what it is about"),
  text: z.string().describe("One line, without a full stop"),
  remedy: z.string().describe("Whole sentences"),
  command: z.string().nullable().describe("The command that the remedy ends with"),
  // `cost` is not stored, so it is also null for a problem whose check has not run since Warren started.
  cost: costSchema.nullable().describe("What that command loses, for a problem that is open"),
  urgent: z.boolean(),
  harm: z
    .enum(["stops-jobs", "risks-jobs"])
    .nullable()
    .describe("Jobs on the rabbit would fail or stall now, or there is good reason to fear that they will"),
  seen: z
    .boolean()
    .describe("False while something hides it, such as a power-off. Its text and parts are then as last seen"),
  needsClosing: z.boolean().describe("No check can see it mended, so it stays until a person closes it"),
  parts: z.array(z.string()).describe("What it is made of, such as drives or links. It has worsened when one is added"),
  hurts: z.array(z.string()).describe("The Workflows that it hurts now"),
  jobs: z.array(z.string()).describe("The Workflows that it has hit, the first 200 at most"),
  heldBy: z
    .enum(["person", "other", "nobody"])
    .nullable()
    .describe("Who kept its rabbit from Flux at the last look, where other is Flux or a rule. Null if that is unknown"),
  since: z.string().describe("When Warren first saw it"),
  raisedAt: z.string().describe("When it last worsened or came back from being known, or else the same as since"),
  began: z.string().nullable().describe("When it began, where the cluster says so"),
  notes: z.array(z.object({ by: z.string(), time: z.string(), text: z.string() })).describe("Oldest first"),
  ack: ack.nullable().describe("Its acknowledgement, which marks it as known"),
  closed: z
    .object({ time: z.string(), by: z.string().nullable().describe("Null for one that was seen mended") })
    .nullable(),
});

export const problemLineSchema = problemSchema.extend({
  ages: z
    .object({ oldest: z.string(), newest: z.string() })
    .optional()
    .describe("Where it stands for several stuck jobs: when the first and the last of them got stuck"),
});

export const runStateSchema = z.enum(["running", "unheard", "silent", "unknown"]);
