import { createLoader, type inferParserType, parseAsInteger, parseAsString } from "nuqs/server";
import { filledIn } from "@/components/live/api";

const ROWS_AT_FIRST = 50;

/** The page's address takes the same parameters as `GET /jobs`, which checks them. */
export const JOB_FILTER = {
  id: parseAsString,
  user: parseAsString,
  rabbit: parseAsString,
  state: parseAsString,
  stuck: parseAsString,
  atRisk: parseAsString,
  ended: parseAsString,
  hadTrouble: parseAsString,
  since: parseAsString,
  until: parseAsString,
  cursor: parseAsString,
  limit: parseAsInteger.withDefault(ROWS_AT_FIRST),
};

export type JobQuery = inferParserType<typeof JOB_FILTER>;

export const loadJobFilter = createLoader(JOB_FILTER);

export const jobsQuery = (filter: JobQuery) => filledIn(filter);

/** What was typed, which means the same for jobs that have ended and for those that have not. */
export const searchIn = ({ id, user, rabbit }: JobQuery) => filledIn({ id, user, rabbit });
