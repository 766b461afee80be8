// What the routes accept, and the fields of each reply that scripts can rely on. A reply may hold more.
import * as z from "zod";
import { looseObject as object, array, string, boolean, number } from "zod";
import { ACTION_LABELS, FORMER_ACTION, OUTCOMES } from "@/lib/record/audit/entry";
import { CURSOR } from "@/lib/record/audit/place";
import { hostlist, oneOf, optional, text, time, words } from "@/lib/server/api/fields";

const MOST_ENTRIES_A_PAGE = 1000;

const iso = (text: string) => new Date(text).toISOString();
const start = time.transform(iso);
const end = time.transform((text) =>
  iso(text.includes("T") ? text.replace(/(T\d\d:\d\d)(?=[Z+-])/, "$1:59.999") : `${text}T23:59:59.999Z`),
);

export const auditFilter = z.object({
  rabbit: optional(hostlist).describe("A hostlist of rabbits or their computes"),
  actor: optional(words),
  action: optional(oneOf([...Object.keys(ACTION_LABELS), FORMER_ACTION])),
  outcome: optional(oneOf(OUTCOMES)),
  source: optional(oneOf(["warren", "rule", "outside"])),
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

const source = z.enum(["warren", "rule", "outside"]);
const entry = object({
  time: string(),
  happenedAt: text,
  actor: text,
  source,
  action: string(),
  rabbit: string(),
  outcome: z.enum(OUTCOMES),
  reason: text,
  message: text,
  account: text,
  foundLater: boolean(),
});

export const auditPage = object({ entries: array(entry), next: text });

const operation = object({
  id: string().describe("As the filter operation, it gives the entries"),
  isOperation: boolean().describe("False for a request that made none, such as a refused one"),
  action: string(),
  actor: text,
  source,
  reason: text,
  forced: boolean(),
  rabbits: string().describe("A hostlist. This and what follows is of the matching entries alone"),
  since: string(),
  until: string(),
  tallies: array(object({ action: string(), outcome: z.enum(OUTCOMES), actor: text, count: number() })),
});

export const auditLines = object({
  lines: array(object({ entry: entry.nullable(), operation: operation.nullable() })).describe(
    "Each has one of the two",
  ),
  next: text,
});

export const auditNames = object({ people: array(string()), tools: array(string()) });
