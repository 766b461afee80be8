// What the routes for drives accept and answer.
import * as z from "zod";
import { present } from "@/lib/common/collections";
import { hostlist, list, oneOf, optional, stale } from "@/lib/server/api/fields";
import { listedDriveSchema } from "@/lib/model/hardware/hardware-schemas";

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

const typed = z.string().max(1000).trim().toLowerCase();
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

const tally = z
  .array(z.object({ value: z.string(), drives: z.number(), rabbits: z.number() }))
  .describe("How many drives have each value, and on how many rabbits. The commonest first");

const fleet = z.object({
  drives: z.number(),
  ready: z.number().describe("Ready, and seen"),
  unseen: z.number().describe("Those of rabbits that do not report at the moment"),
  dead: z.number(),
  worn: z.number().describe("Those that are worn as far as wornAt"),
  attention: z.number().describe("Those that are dead or worn"),
  wornAt: z.number().describe("The setting --worn-at, in percent"),
  wearSteps: z
    .array(z.object({ minWear: z.number(), maxWear: z.number().nullable(), drives: z.number() }))
    .describe("How many drives are in each tenth of their rated life. The last step is for all that are past it"),
  firmware: tally,
  statuses: tally,
  mostWorn: z.array(listedDriveSchema),
  short: z
    .array(z.object({ rabbit: z.string(), working: z.number() }))
    .describe("The rabbits that lack a working drive, those with the fewest first"),
  unreported: z.array(z.string()).describe("The rabbits that have never reported their drives"),
});

export const drives = z.object({
  stale,
  drives: z.array(listedDriveSchema),
  offset: z.number().describe("How many matching drives come before these"),
  total: z.number().describe("How many match, whatever the limit"),
  rabbits: z.string().describe("A hostlist of the rabbits that have a matching drive"),
  fleet: fleet.describe("The whole fleet, whatever the filter"),
});
