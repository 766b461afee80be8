// What the history's routes accept, and the fields of each reply that scripts can rely on.
import * as z from "zod";
import { looseObject as object, array, string, number } from "zod";
import { CAUSE_KINDS, ORIGINS } from "@/lib/model/outages/outage";
import { hostlist, optional, text, time, words } from "@/lib/server/api/fields";

export const period = z.object({
  since: optional(time.transform(Date.parse)).describe("A week before until, if left out"),
  until: optional(time.transform((text) => Date.parse(text) + (text.includes("T") ? 0 : 86_400_000))).describe(
    "Now, if left out. A date is included to its end, in UTC",
  ),
});

function isZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en-US", { timeZone }));
  } catch {
    return false;
  }
}

export const reportQuery = period.extend({
  zone: optional(words.refine(isZone, "is not a time zone, such as America/Los_Angeles")).describe(
    "The series' steps begin at round times in this zone. UTC, if left out",
  ),
});

export const timelineQuery = period.extend({ rabbit: words.min(1).toLowerCase() });

export const outagesQuery = period.extend({ rabbit: optional(hostlist) });

const totals = {
  since: string(),
  until: string(),
  seconds: object({
    inService: number(),
    out: number(),
    unknown: number(),
    planned: number(),
    faults: number(),
  }).describe("Rabbit-seconds. Planned and faults add up to out"),
  causes: array(object({ cause: string(), label: string(), seconds: number() })),
};

const space = { used: number(), capacity: number() };

export const report = object({
  ...totals,
  historyBegins: text.describe("Before it, everything is unknown"),
  mostlyUnknown: z.boolean().describe("Warren watched less than half of it, so the availability says little"),
  availability: number().nullable().describe("The share of the known time that was in service"),
  rabbits: array(
    object({
      name: string(),
      outSeconds: number(),
      faultSeconds: number(),
      outages: number(),
      problems: number(),
      lastCause: string(),
      lastReason: text,
    }),
  ),
  problems: array(
    object({
      code: string(),
      label: string(),
      count: number(),
      rabbits: array(string()),
      open: number(),
      mended: number().describe("The two times are of these"),
      medianSecondsToMend: number().nullable(),
      longestSecondsToMend: number().nullable(),
    }),
  ).describe("How many problems of each code were open in the period, and on which rabbits"),
  drives: array(
    object({
      model: text,
      firmware: text,
      count: number(),
      inFleet: number().nullable().describe("How many such drives are working now"),
      failures: array(object({ time: string(), rabbit: string(), slot: text, serialNumber: text })),
    }),
  ).describe("The drives that failed in the period, by model and firmware"),
  space: object({
    meanUsed: number(),
    peak: object({ time: string(), ...space }),
    series: array(object({ since: string(), until: string(), ...space })).describe("Each step at its fullest"),
  })
    .nullable()
    .describe("In bytes, over the rabbits in service. Null with no sample"),
  series: array(object(totals)).describe("The same totals for each of up to 60 steps"),
});

const credit = { by: text.describe("The person"), via: text.describe("The tool") };

export const outages = object({
  outages: array(
    object({
      rabbit: string(),
      since: string(),
      until: text.describe("Null while it lasts"),
      causes: array(
        object({
          kind: z.enum(CAUSE_KINDS),
          origin: z.enum(ORIGINS),
          ...credit,
          since: string(),
          foundLater: z.boolean().describe("Nothing tells when it began, and since is when Warren found it"),
          until: text,
          reasons: array(object({ text: string(), ...credit, time: string() })).describe("Oldest first"),
        }),
      ),
    }),
  ).describe("Oldest first, and each whole, also where it reaches past the period"),
});

export const timeline = object({
  since: string(),
  until: string(),
  spans: array(object({ since: string(), until: string(), state: string(), label: string(), reason: text })).describe(
    "Oldest first, and the latest 1,000 at most. The state is a cause, in-service, unknown or absent",
  ),
});

export const changes = object({
  rabbits: array(
    object({
      name: string(),
      change: z.enum(["went-out", "came-back", "out-and-back", "out-again"]),
      by: text.describe("Who took it out, or put it back"),
    }),
  ),
  unwatchedSeconds: number(),
});
