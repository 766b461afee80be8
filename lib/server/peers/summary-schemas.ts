import * as z from "zod";
import { problemLineSchema, problemSchema } from "@/lib/model/problems/problem-schemas";
import { tidyText } from "@/lib/model/outages/tidy-text";

export const MOST_LINES = 20;

const text = z.string().overwrite((given) => tidyText(given, 400));
const count = z.int().nonnegative().nullable();
/** A list of at most MOST_LINES. Its length is checked before its items, since validating a huge list takes long. */
const lines = <Line extends z.ZodType>(line: Line) =>
  z.array(z.unknown()).max(MOST_LINES).pipe(z.array(line)).nullable();

const shortProblem = z.object({
  urgent: z.boolean(),
  problem: text,
  remedy: text,
  command: text.nullable().default(null).describe("The command that the remedy ends with"),
});

export const rabbitProblemSchema = shortProblem.extend({ rabbits: text.describe("A hostlist") });

/** A problem of something other than a rabbit, such as a job or Warren itself. */
export const troubleSchema = shortProblem.extend({
  subject: text.describe("What it is about. The problem goes on from these words"),
  path: z.string().describe("Warren's page for what it is about"),
  since: problemSchema.shape.began,
});

const peerTrouble = troubleSchema.extend({
  // The path is appended to the peer's address to make a link. The leading slash keeps it from changing the host.
  path: troubleSchema.shape.path.regex(/^\/\S{0,600}$/),
  since: z.iso.datetime({ offset: true }).nullable().catch(null).describe("When it began, where the cluster says so"),
});

/**
 * What one Warren tells another of its cluster. Its size does not grow with the fleet. Unlike other replies it is parsed
 * at run time, by both sides, since a peer may be another release or no Warren at all.
 */
export const peerSummarySchema = z.object({
  stale: z.boolean().describe("Its Warren has no live view of its cluster"),
  total: count.describe("How many rabbits it has. Null when that cannot be read"),
  inService: count.describe("How many of them are in service"),
  computesAffected: count.describe("How many computes cannot use their rabbit's storage"),
  health: text.nullable().describe("The sentence at the top of its fleet page"),
  problems: lines(rabbitProblemSchema).describe("Its rabbits' urgent problems that are not known"),
  troubles: lines(peerTrouble).describe("The same for what is about no one rabbit"),
});

export const headlineSchema = problemSchema
  .pick({ urgent: true, rabbit: true, subject: true, path: true, text: true, remedy: true, command: true, began: true })
  .extend({ seen: problemSchema.shape.seen.optional() });

export const clusterSummarySchema = z.object({
  name: z.string(),
  url: z.string(),
  reachable: z.boolean().describe("Its Warren answered, and accepted the token"),
  trouble: z.string().nullable().describe("Why the counts are null"),
  ...peerSummarySchema.omit({ problems: true, troubles: true }).shape,
  lines: z
    .array(z.union([problemLineSchema, headlineSchema]))
    .nullable()
    .describe("The problems that are not known, urgent ones first. Of a peer, only the urgent ones, with fewer fields"),
});
