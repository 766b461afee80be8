// What the problems' routes accept, and the fields of each reply that scripts can rely on.
import * as z from "zod";
import { looseObject as object, array, string, boolean } from "zod";
import { isBlank } from "@/lib/common/words";
import { MOST_HOSTS } from "@/lib/model/hostlists/hostlist";
import { COSTS } from "@/lib/model/jobs/costs";
import { tidyText } from "@/lib/model/outages/notes-text";
import { CODES } from "@/lib/model/problems/problem";
import { hostlist, oneOf, optional, text, time, words } from "@/lib/server/api/fields";
import { period } from "./history-schemas";

export const problem = object({
  id: string(),
  code: string(),
  urgent: boolean(),
  rabbit: text,
  text: string(),
  remedy: string(),
  command: text.describe("The command that the remedy ends with"),
  cost: z.enum(COSTS).nullable().describe("What that command loses, for a problem that is open"),
  seen: boolean().describe("False while something hides it, such as a power-off. The text is then as it was last seen"),
  jobs: array(string()).describe("The Workflows that it has hit, the first 200 at most"),
  since: string().describe("When Warren first saw it"),
  raisedAt: string().describe("When it last worsened or came back from being known, or else the same as since"),
  notes: array(object({ by: string(), time: string(), text: string() })).describe("Oldest first"),
  ack: object({ by: string(), note: string(), since: string(), until: text }).nullable(),
  closed: object({ time: string(), by: text.describe("Null for one that was seen mended") }).nullable(),
});

export const problems = object({ stale: boolean(), problems: array(problem) });
export const page = problems.extend({ next: text.describe("The cursor of the following page of closed ones") });

export const query = z.object({
  rabbit: optional(hostlist),
  code: optional(oneOf(CODES)),
  closed: optional(z.union([boolean(), oneOf(["true", "false"]).transform((given) => given === "true")])).describe(
    "The closed ones in place of the open ones, newest first and 500 at a time",
  ),
  since: period.shape.since.describe("With closed: those that were open at some time from this on"),
  until: period.shape.until.describe("With closed: and before this. A date is included to its end, in UTC"),
  cursor: optional(z.coerce.number().int().positive()),
});

const id = string().trim().toLowerCase();
export const oneId = z.object({ id: id.describe("Its part before the colon can be a hostlist") });
export const manyIds = z.object({ ids: array(id).min(1).max(MOST_HOSTS) });

const note = words.refine((given) => !isBlank(given), "is empty").transform((given) => tidyText(given));
export const withText = { text: note };
export const acknowledgement = {
  note,
  until: optional(time),
  seen: optional(time).describe("The raisedAt that you saw. If it has worsened since, the request is refused"),
};
