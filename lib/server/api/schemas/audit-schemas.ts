// What the routes of the audit record accept and answer.
import * as z from "zod";
import { ACTION_LABELS } from "@/lib/record/audit/entry";
import { OUTCOMES } from "@/lib/model/actions/outcomes";
import { CURSOR } from "@/lib/record/audit/cursor";
import { hostlist, oneOf, optional, time, words } from "@/lib/server/api/fields";
import { auditLineSchema, entrySchema, SOURCES } from "@/lib/record/audit/entry-schemas";

const MOST_ENTRIES_A_PAGE = 1000;

const iso = (text: string) => new Date(text).toISOString();
const start = time.transform(iso);
/**
 * The end of a period. A date, or a time with no seconds, is extended to the last millisecond of that day or minute.
 */
const end = time.transform((text) =>
  iso(text.includes("T") ? text.replace(/(T\d\d:\d\d)(?=[Z+-])/, "$1:59.999") : `${text}T23:59:59.999Z`),
);

/** "reason" is accepted as another name for "set-reason". */
const action = oneOf([...Object.keys(ACTION_LABELS), "reason"]).transform((name) =>
  name === "reason" ? "set-reason" : name,
);

export const auditFilter = z.object({
  rabbit: optional(hostlist).describe("A hostlist of rabbits or their computes"),
  actor: optional(words),
  action: optional(action),
  outcome: optional(oneOf(OUTCOMES)),
  source: optional(oneOf(SOURCES)),
  operation: optional(words).describe(
    "An operation's id. A roll's entries include the reboots and firmware of its work",
  ),
  since: optional(start).describe("By when Warren recorded it"),
  until: optional(time.transform((text) => iso(text.includes("T") ? text : `${text}T23:59:59.999Z`))),
  happenedSince: optional(start).describe("By when it happened"),
  happenedUntil: optional(end).describe("A date or a minute is included to its end"),
  person: optional(words).describe("Part of the name of a person or a tool"),
  text: optional(words).describe("Found in the rabbit, person, reason or message, or a tool's or a compute's name"),
});

export const auditQuery = auditFilter.extend({
  limit: optional(z.coerce.number().int().min(1).max(MOST_ENTRIES_A_PAGE)),
  cursor: optional(z.string().trim().regex(CURSOR, "is not one that Warren gave")).describe("The last page's next"),
});

const next = z.string().nullable().describe("The cursor of the following page");

export const auditPage = z.object({ entries: z.array(entrySchema), next });

export const auditLines = z.object({
  lines: z.array(auditLineSchema).describe("An operation with only one matching entry is given as that entry"),
  next,
});

export const auditNames = z.object({ people: z.array(z.string()), tools: z.array(z.string()) });
