// What the routes accept, and the fields of each reply that scripts can rely on. A reply may hold more.
import * as z from "zod";
import { looseObject as object, array, string, boolean } from "zod";
import { OTHER_ACTIONS, OUTCOMES } from "@/lib/audit/entry";
import { ACTIONS } from "@/lib/actions/situation";
import { hostlist, oneOf, optional, text, time, words } from "./fields";

const MOST_ENTRIES_A_PAGE = 1000;

const iso = (text: string) => new Date(text).toISOString();
const start = time.transform(iso);
const end = time.transform((text) =>
  iso(text.includes("T") ? text.replace(/(T\d\d:\d\d)(?=[Z+-])/, "$1:59.999") : `${text}T23:59:59.999Z`),
);

export const auditFilter = z.object({
  rabbit: optional(hostlist).describe("A hostlist of rabbits or their computes"),
  actor: optional(words),
  action: optional(oneOf([...ACTIONS, ...OTHER_ACTIONS])),
  outcome: optional(oneOf(OUTCOMES)),
  source: optional(oneOf(["warren", "rule", "outside"])),
  since: optional(start).describe("By when Warren recorded it"),
  until: optional(time.transform((text) => iso(text.includes("T") ? text : `${text}T23:59:59.999Z`))),
  happenedSince: optional(start).describe("By when it happened"),
  happenedUntil: optional(end).describe("A date or a minute is included to its end"),
  person: optional(words).describe("Part of the name of a person or a tool"),
  text: optional(words).describe("Found in the rabbit, person, reason or message, or a tool's or a compute's name"),
});

export const auditQuery = auditFilter.extend({
  limit: optional(z.coerce.number().int().min(1).max(MOST_ENTRIES_A_PAGE)),
  cursor: optional(z.coerce.number().int().min(1)).describe("The last page's next"),
});

export const auditPage = object({
  entries: array(
    object({
      time: string(),
      happenedAt: text,
      actor: text,
      source: z.enum(["warren", "rule", "outside"]),
      action: string(),
      rabbit: string(),
      outcome: z.enum(OUTCOMES),
      reason: text,
      message: text,
      account: text,
      foundLater: boolean(),
    }),
  ),
  next: text,
});

export const auditNames = object({ people: array(string()), tools: array(string()) });
