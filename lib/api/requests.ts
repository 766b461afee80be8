// What the routes and server actions accept.
import { z } from "zod";
import { OTHER_ACTIONS, OUTCOMES } from "@/lib/audit/entry";
import { ACTIONS } from "@/lib/maintenance/situation";

const MOST_ENTRIES_A_PAGE = 1000;

const lowerCased = (value: unknown) => (typeof value === "string" ? value.trim().toLowerCase() : value);
const oneOf = <const Choice extends string>(choices: readonly Choice[]) => z.preprocess(lowerCased, z.enum(choices));
/** Scripts send null, and forms an empty string, for what they leave out. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional());

const hostlist = z.string().describe("A hostlist, such as rabbit[1-4,7]");
const codes = z.array(z.string().trim().toLowerCase()).max(100).describe("The code of every warning");
const words = z
  .string()
  .trim()
  .max(500)
  .regex(/^[^\0]*$/, "holds a NUL character");
const time = z
  .string()
  .trim()
  // A query string turns the plus of an offset into a space.
  .transform((text) => text.toUpperCase().replace(" ", "T").replace(" ", "+"))
  .pipe(
    z.union(
      [z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 }), z.iso.date()],
      "needs an ISO date, or a date and time with a zone, such as 2026-03-01T08:00Z",
    ),
  );

export const nothing = z.object({});
export const rabbitName = z.object({ name: z.string().trim().toLowerCase() });
export const operationId = z.object({ id: z.string() });
export const targetsOnly = z.object({ targets: optional(hostlist) });

export const planRequest = z.looseObject({
  action: oneOf(ACTIONS),
  targets: hostlist,
  force: optional(z.boolean()).describe("Drain now, although jobs are running"),
  override: optional(z.boolean()).describe("Go past the limits and the drain buffer"),
});

export const operationRequest = z.object({
  planId: z.string(),
  reason: optional(z.string()).describe("Required to take a rabbit out"),
  confirmation: optional(z.string()).describe("The plan's confirmation text"),
  acknowledge: optional(codes),
  acceptChangedSteps: optional(z.boolean()).describe("Go ahead if only the steps differ from the preview"),
  waitForStatus: optional(z.boolean()).describe("Evict nothing for as long as the Storage's status reads Ready"),
});

export const cancelRequest = operationId.extend(targetsOnly.shape);
export const answerRequest = cancelRequest.extend({
  acknowledge: codes,
  questions: optional(z.array(z.string().trim())).describe("The ids of the questions as they were shown"),
});
export const taintCheckRequest = targetsOnly.extend({ taint: z.string().describe("key[=value]:Effect") });

export const auditFilter = z.object({
  rabbit: optional(hostlist),
  actor: optional(words),
  action: optional(oneOf([...ACTIONS, ...OTHER_ACTIONS])),
  outcome: optional(oneOf(OUTCOMES)),
  source: optional(oneOf(["warren", "rule", "outside"])),
  since: optional(time.transform((text) => new Date(text).toISOString())),
  until: optional(
    time.transform((text) => new Date(text.includes("T") ? text : `${text}T23:59:59.999Z`).toISOString()),
  ),
  text: optional(words).describe("Found in the rabbit, person, reason or message"),
});

export const auditQuery = auditFilter.extend({
  limit: optional(z.coerce.number().int().min(1).max(MOST_ENTRIES_A_PAGE)),
  cursor: optional(z.coerce.number().int().min(1)).describe("The last page's next"),
});
