// What one Warren tells another of its cluster. Its size does not grow with the fleet.
import * as z from "zod";
import { tidyText } from "@/lib/model/outages/notes-text";
import type { Standing } from "./cluster-summary";

export const MOST_REPLY_BYTES = 256 * 1024;
const MOST_LINES = 20;

const text = z.string().transform((given) => tidyText(given, 400));
const count = z.int().nonnegative().nullable();
/** The length is looked at first, as to find fault with each of a great many lines takes long. */
const lines = <Line extends z.ZodType>(line: Line) =>
  z.array(z.unknown()).max(MOST_LINES).pipe(z.array(line)).nullable();
const line = z.object({ urgent: z.boolean(), problem: text, remedy: text });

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

const mostUrgent = <Line extends { urgent: boolean }>(all: Line[] | null) =>
  all && all.filter(({ urgent }) => urgent).slice(0, MOST_LINES);

export const forPeers = (standing: Standing) =>
  peerSummary.parse({ ...standing, problems: mostUrgent(standing.problems), troubles: mostUrgent(standing.troubles) });
