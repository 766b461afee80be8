// The address holds times in UTC, so that a link means the same to everyone. The boxes show local time.

/** Text that is no time goes on as it is, for the server to say what is wrong with it. */
export const toUtc = (local: string | null | undefined) =>
  local && !Number.isNaN(Date.parse(local)) ? `${new Date(local).toISOString().slice(0, 16)}Z` : (local ?? null);

export const toLocal = (utc: string | null | undefined) =>
  utc ? new Date(utc).toLocaleString("sv-SE").replace(" ", "T").slice(0, 16) : undefined;
