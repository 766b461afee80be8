import { type inferParserType, parseAsString } from "nuqs/server";

const text = parseAsString.withDefault("");

/** What the address says about the Drives page. The names are those of the route's query. */
export const DRIVE_VIEW = { rabbit: text, firmware: text, status: text, serial: text, minWear: text, sort: text };
export type DriveView = inferParserType<typeof DRIVE_VIEW>;

const STEP = 60;

/** The rows to fetch while this one is at the top. A large fleet's whole list is over a megabyte. */
export function windowAround(row: number) {
  const start = Math.floor(row / STEP) * STEP;
  const offset = Math.max(0, start - STEP);
  return { offset: String(offset), limit: String(start + 3 * STEP - offset) };
}
