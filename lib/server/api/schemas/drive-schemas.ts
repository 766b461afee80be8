import * as z from "zod";
import { looseObject as object, array, string, boolean, number } from "zod";
import { present } from "@/lib/common/collections";
import { hostlist, list, oneOf, optional, text } from "@/lib/server/api/fields";

/** DWS's ResourceStatus. */
const STATUSES = [
  "Ready",
  "Starting",
  "Disabled",
  "NotPresent",
  "Offline",
  "Failed",
  "Degraded",
  "Drained",
  "Fenced",
  "Unknown",
];

const typed = string().max(1000).trim().toLowerCase();
const several = list
  .max(1000)
  .toLowerCase()
  .transform((given) => present(given.split(/[\s,;]+/)));
const isStatus = (given: string) => STATUSES.some((status) => status.toLowerCase() === given);
const wholeNumber = z.coerce
  .number({ error: "needs a whole number" })
  .int("needs a whole number")
  .min(0, "cannot be negative");
const percentage = z.preprocess(
  (given) => (typeof given === "string" ? given.replace(/\s*%\s*$/, "") : given),
  wholeNumber,
);
const yesOrNo = oneOf(["true", "false"]).transform((given) => given === "true");

export const driveFilter = z.object({
  rabbit: optional(hostlist),
  firmware: optional(several).describe("One version, or several with commas between"),
  status: optional(
    several.refine((given) => given.every(isStatus), `needs one or more of ${STATUSES.join(", ")}`),
  ).describe("One status, or several with commas between"),
  serial: optional(typed).describe("Any part of a serial number"),
  minWear: optional(percentage).describe("In percent"),
  maxWear: optional(percentage).describe("In percent"),
  seen: optional(yesOrNo).describe("False for the drives of rabbits that do not report at the moment"),
  attention: optional(yesOrNo).describe("True for those that are dead, or worn as far as --worn-at"),
  sort: optional(oneOf(["rabbit", "wear", "worst"])).describe(
    "By rabbit and slot, which is the default; the most worn first; or the dead ones and then the most worn",
  ),
});

export const driveQuery = driveFilter.extend({
  offset: optional(wholeNumber),
  limit: optional(wholeNumber).describe("Without it, every matching drive"),
});

const drive = object({
  rabbit: string(),
  slot: string().describe('For a dead drive whose slot is not known, the candidates: "1, 7 or 13"'),
  status: string(),
  serial: text,
  model: text,
  firmware: text,
  wear: number().nullable().describe("The percentage of its rated life that is used"),
  seen: boolean().describe(
    "False while its rabbit is off, drained or otherwise silent. The rest is then as last reported",
  ),
});
const tally = array(object({ value: string(), drives: number(), rabbits: number() }));

export const drives = object({
  stale: boolean(),
  drives: array(drive),
  total: number().describe("How many match, whatever the limit"),
  rabbits: string().describe("A hostlist of the rabbits that have a matching drive"),
  fleet: object({
    drives: number(),
    ready: number().describe("Ready, and seen"),
    unseen: number(),
    dead: number(),
    worn: number(),
    firmware: tally,
    statuses: tally,
    mostWorn: array(drive),
    short: array(object({ rabbit: string(), working: number() })),
    unreported: array(string()),
  }).describe("The whole fleet, whatever the filter"),
});
