// The server does not know the reader's time zone, so its sentences give times in UTC. The pages and the command-line
// client find those times with this pattern, and show them in local time.

/** Warren writes "2027-01-05 22:00 UTC", and Kubernetes writes ISO 8601. */
export const TIME_IN_TEXT = /\d{4}-\d\d-\d\d(?: \d\d:\d\d UTC|T\d\d:\d\d:\d\d(?:\.\d+)?Z)/;

/** Parses a match of `TIME_IN_TEXT` into milliseconds. NaN if it is not a valid date. */
export const timeIn = (match: string) => Date.parse(match.replace(" ", "T").replace(" UTC", ":00Z"));
