// Sentences from the server hold times, and the server does not know the reader's zone.

/** Warren writes "2027-01-05 22:00 UTC", and Kubernetes writes ISO 8601. */
export const TIME_IN_TEXT = /\d{4}-\d\d-\d\d(?: \d\d:\d\d UTC|T\d\d:\d\d:\d\d(?:\.\d+)?Z)/;

/** Of a match of `TIME_IN_TEXT`. NaN for a day that no calendar has. */
export const timeIn = (match: string) => Date.parse(match.replace(" ", "T").replace(" UTC", ":00Z"));
