// Reads what another Warren says of its cluster.
import type * as z from "zod";
import type { Headline } from "./fleet-summary";
import type { peerSummarySchema } from "./summary-schemas";

export const MOST_REPLY_BYTES = 256 * 1024;

/** Merges a peer's two lists, its rabbits' `problems` and its other `troubles`, into the one form that pages show. */
export const linesIn = ({ problems, troubles }: z.output<typeof peerSummarySchema>): Headline[] => [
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
