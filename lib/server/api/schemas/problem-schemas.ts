// What the problems' routes accept and answer.
import * as z from "zod";
import { isBlank } from "@/lib/common/words";
import { MOST_HOSTS } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { CODES } from "@/lib/model/problems/codes";
import { problemSchema } from "@/lib/model/problems/problem-schemas";
import { hostlist, oneOf, optional, stale, time, words } from "@/lib/server/api/fields";
import { period } from "./history-schemas";

export const problems = z.object({ stale, problems: z.array(problemSchema) });
export const page = problems.extend({
  next: z.string().nullable().describe("The cursor of the following page of closed ones"),
});

export const query = z.object({
  rabbit: optional(hostlist),
  code: optional(oneOf(CODES)),
  closed: optional(z.union([z.boolean(), oneOf(["true", "false"]).transform((given) => given === "true")])).describe(
    "The closed ones in place of the open ones, newest first and 500 at a time",
  ),
  since: period.shape.since.describe("With closed: those that were open at some time from this on"),
  until: period.shape.until.describe("With closed: and before this. A date is included to its end, in UTC"),
  cursor: optional(z.coerce.number().int().positive()),
});

const id = z.string().trim().toLowerCase();
export const oneId = z.object({ id: id.describe("Its part before the colon can be a hostlist") });
export const manyIds = z.object({ ids: z.array(id).min(1).max(MOST_HOSTS) });

const note = words.refine((given) => !isBlank(given), "is empty").transform((given) => tidyText(given));
export const withText = { text: note };
export const acknowledgement = {
  note,
  until: optional(time),
  seen: optional(time).describe("The raisedAt that you saw. If it has worsened since, the request is refused"),
};
