// What the routes accept, and the fields of each reply that scripts can rely on. A reply may hold more.
import { z } from "zod";
import { OTHER_ACTIONS, OUTCOMES } from "@/lib/audit/entry";
import { ACTIONS } from "@/lib/maintenance/situation";
import { hostlist, oneOf, optional, text, time, words } from "./fields";

const { looseObject: object, array, string, boolean } = z;

const MOST_ENTRIES_A_PAGE = 1000;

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

export const auditPage = object({
  entries: array(
    object({
      time: string(),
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
