import { createLoader, type inferParserType, parseAsInteger, parseAsString } from "nuqs/server";
import { filledIn } from "../live/api";

const ROWS_AT_FIRST = 50;

/** The page's address takes the same parameters as `GET /jobs`, which checks them. */
export const JOB_FILTER = {
  id: parseAsString,
  user: parseAsString,
  rabbit: parseAsString,
  state: parseAsString,
  stuck: parseAsString,
  limit: parseAsInteger.withDefault(ROWS_AT_FIRST),
};

export const loadJobFilter = createLoader(JOB_FILTER);

export const jobsQuery = (filter: inferParserType<typeof JOB_FILTER>) => filledIn(filter);
