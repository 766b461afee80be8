import { createLoader, type inferParserType, parseAsInteger, parseAsString } from "nuqs/server";
import { filledIn } from "@/components/live/api";

const ROWS_AT_FIRST = 50;

/** The Jobs page's URL parameters. They are those of `GET /jobs`, and are passed on for the server to validate. */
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

/** The search boxes' part of the filter, which applies to both current and ended jobs. */
export const searchIn = ({ id, user, rabbit }: JobQuery) => filledIn({ id, user, rabbit });
