// What the history's routes accept and answer.
import * as z from "zod";
import { CAUSE_KINDS, ORIGINS } from "@/lib/model/outages/outage";
import { hostlist, optional, time, words } from "@/lib/server/api/fields";
import { creditSchema } from "@/lib/model/outages/outage-schemas";
import { problemCodeSchema } from "@/lib/model/problems/problem-schemas";
import { TIMELINE_STATES } from "@/lib/record/history/timeline";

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

const stretch = z.object({ since: z.string(), until: z.string() });

const seconds = z.object({
  inService: z.number(),
  out: z.number(),
  unknown: z.number().describe("Warren was not watching"),
});

const totals = stretch.extend({
  seconds: seconds
    .extend({ planned: z.number(), faults: z.number() })
    .describe("Rabbit-seconds. Planned and faults add up to out"),
  causes: z
    .array(z.object({ cause: z.enum(CAUSE_KINDS), label: z.string(), seconds: z.number() }))
    .describe("The rabbit-seconds out of service, by cause"),
});

const space = { used: z.number(), capacity: z.number() };

const rabbitInReport = z.object({
  name: z.string(),
  outSeconds: z.number(),
  faultSeconds: z.number().describe("The part of that which goes to faults"),
  outages: z.number(),
  problems: z.number().describe("How many it had open in the period"),
  lastCause: z.string().describe("In words"),
  lastReason: z.string().nullable(),
});

const problemsOfCode = z.object({
  code: problemCodeSchema,
  label: z.string(),
  count: z.number(),
  rabbits: z.array(z.string()),
  open: z.number().describe("How many are still open"),
  mended: z.number().describe("The two times are of these"),
  medianSecondsToMend: z.number().nullable(),
  longestSecondsToMend: z.number().nullable(),
});

const failedDrives = z.object({
  model: z.string().nullable(),
  firmware: z.string().nullable(),
  count: z.number(),
  inFleet: z.number().nullable().describe("How many such drives are working now"),
  failures: z.array(
    z.object({
      time: z.string(),
      rabbit: z.string(),
      slot: z.string().nullable(),
      serialNumber: z.string().nullable(),
    }),
  ),
});

export const report = totals.extend({
  historyBegins: z.string().nullable().describe("Before it, everything is unknown"),
  mostlyUnknown: z.boolean().describe("Warren watched less than half of it, so the availability says little"),
  availability: z.number().nullable().describe("The share of the known time that was in service, from 0 to 1"),
  planned: z.number().describe("The same as seconds.planned"),
  rabbits: z.array(rabbitInReport).describe("Those that were out, the one with the most outages first"),
  gaps: z.array(stretch).describe("When Warren was not watching. Gaps of under 1/500 of the period are left out"),
  problems: z
    .array(problemsOfCode)
    .describe("How many problems of each code were open in the period, and on which rabbits"),
  drives: z.array(failedDrives).describe("The drives that failed in the period, by model and firmware"),
  space: z
    .object({
      meanUsed: z.number(),
      peak: z.object({ time: z.string(), ...space }),
      series: z.array(stretch.extend(space)).describe("Each step at its fullest"),
    })
    .nullable()
    .describe("In bytes, over the rabbits in service. Null with no sample"),
  series: z.array(totals).describe("The same totals for each of up to 60 steps"),
  stepSeconds: z.number().describe("The length of a whole one of those steps"),
});

const cause = creditSchema.extend({
  kind: z.enum(CAUSE_KINDS),
  origin: z.enum(ORIGINS).describe("Who or what began it"),
  since: z.string(),
  foundLater: z.boolean().describe("Nothing tells when it began, and since is when Warren found it"),
  until: z.string().nullable().describe("Null while it lasts"),
  reasons: z.array(creditSchema.extend({ text: z.string(), time: z.string() })).describe("Oldest first"),
});

export const outages = z.object({
  outages: z
    .array(
      z.object({
        rabbit: z.string(),
        since: z.string(),
        until: z.string().nullable().describe("Null while it lasts"),
        causes: z.array(cause),
      }),
    )
    .describe("Oldest first, and each whole, also where it reaches past the period"),
});

export const timeline = stretch.extend({
  seconds: seconds.describe("The spans, added up"),
  spans: z
    .array(stretch.extend({ state: z.enum(TIMELINE_STATES), label: z.string(), reason: z.string().nullable() }))
    .describe("Oldest first, and the latest 1,000 at most. The state is a cause, in-service, unknown or absent"),
  outages: z
    .array(
      stretch.extend({
        labels: z.array(z.string()).describe("Its causes in words"),
        reasons: z.array(z.string()),
        causes: z.array(cause),
      }),
    )
    .describe("Each from the first to the last moment at which Warren watched it"),
  problems: z
    .array(stretch.extend({ code: problemCodeSchema, text: z.string() }))
    .describe("When it had a problem, within the period"),
});

export const changes = z.object({
  rabbits: z.array(
    z.object({
      name: z.string(),
      change: z.enum(["went-out", "came-back", "out-and-back", "out-again"]),
      by: z.string().nullable().describe("Who took it out if it is out now, or else who put it back"),
    }),
  ),
  unwatchedSeconds: z.number().describe("For how much of the period Warren was not watching"),
});
