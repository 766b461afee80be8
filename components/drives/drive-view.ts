import { type inferParserType, parseAsString } from "nuqs/server";
import { withQuery } from "@/components/live/api";

const text = parseAsString.withDefault("");
const FILTERS = { rabbit: text, firmware: text, status: text, serial: text, minWear: text, maxWear: text, seen: text };

/** The Drives page's URL parameters. Except for `show`, they have the same names as those of `GET /drives`. */
export const DRIVE_VIEW = { ...FILTERS, sort: text, show: text };
export type DriveView = inferParserType<typeof DRIVE_VIEW>;

export const pathOf = (view: Partial<Record<keyof DriveView, string | number | null>>) => withQuery("/drives", view);

export const isFiltered = (view: DriveView) => (Object.keys(FILTERS) as (keyof DriveView)[]).some((name) => view[name]);

/**
 * With no parameter, the page lists only the drives that need attention. Any parameter, even `sort`, applies to all
 * drives.
 */
export const isDefaultView = (view: DriveView) => !Object.values(view).some(Boolean);

export function queryOf(view: DriveView) {
  const { show: _show, ...query } = view;
  return isDefaultView(view) ? { attention: "true", sort: "worst" } : query;
}

const ROWS_A_BLOCK = 60;

/**
 * The part of the list to fetch while `row` is at the top of the screen. A large fleet's whole list is over a megabyte.
 * The part moves in whole blocks, so that scrolling does not send a request for every row.
 */
export function windowAround(row: number) {
  const start = Math.floor(row / ROWS_A_BLOCK) * ROWS_A_BLOCK;
  const offset = Math.max(0, start - ROWS_A_BLOCK);
  return { offset: String(offset), limit: String(start + 3 * ROWS_A_BLOCK - offset) };
}
