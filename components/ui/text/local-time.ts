// URLs hold times in UTC, so that a link means the same to everyone. A datetime-local input holds the viewer's local
// time.

/** Text that is not a time is passed on unchanged, so that the server can say what is wrong with it. */
export const toUtc = (local: string | null | undefined) =>
  local && !Number.isNaN(Date.parse(local)) ? `${new Date(local).toISOString().slice(0, 16)}Z` : (local ?? null);

/** The Swedish locale is used for its format, "2026-03-04 10:07", which is nearly what a datetime-local input takes. */
export const toLocal = (utc: string | null | undefined) =>
  utc ? new Date(utc).toLocaleString("sv-SE").replace(" ", "T").slice(0, 16) : undefined;
