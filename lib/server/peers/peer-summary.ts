// What one Warren tells another of its cluster. Its size does not grow with the fleet.
import * as z from "zod";
import { tidyText } from "@/lib/model/outages/notes-text";
import type { Headline } from "./fleet-summary";

export const MOST_REPLY_BYTES = 256 * 1024;
export const MOST_LINES = 20;

const text = z.string().transform((given) => tidyText(given, 400));
const count = z.int().nonnegative().nullable();
/** The length is looked at first, as to find fault with each of a great many lines takes long. */
const lines = <Line extends z.ZodType>(line: Line) =>
  z.array(z.unknown()).max(MOST_LINES).pipe(z.array(line)).nullable();
const line = z.object({ urgent: z.boolean(), problem: text, remedy: text, command: text.nullable().default(null) });

export const peerSummary = z.object({
  stale: z.boolean(),
  total: count,
  inService: count,
  computesAffected: count,
  health: text.nullable(),
  problems: lines(line.extend({ rabbits: text })),
  troubles: lines(
    line.extend({
      subject: text,
      // It becomes a link under the peer's address.
      path: z.string().regex(/^\/\S{0,600}$/),
      since: z.iso.datetime({ offset: true }).nullable().catch(null),
    }),
  ),
});

export const linesIn = ({ problems, troubles }: z.output<typeof peerSummary>): Headline[] => [
  ...(troubles ?? []).map(({ problem, since, ...rest }) => ({
    ...rest,
    rabbit: null,
    text: `${rest.subject} ${problem}`,
    began: since,
  })),
  ...(problems ?? []).map(({ rabbits, problem, ...rest }) => ({
    ...rest,
    rabbit: rabbits,
    subject: null,
    path: `/?q=${encodeURIComponent(rabbits.toWellFormed())}`,
    text: problem,
    began: null,
  })),
];
