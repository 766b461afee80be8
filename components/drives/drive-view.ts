import { type inferParserType, parseAsString } from "nuqs/server";
import { withQuery } from "@/components/live/api";

const text = parseAsString.withDefault("");
const FILTERS = { rabbit: text, firmware: text, status: text, serial: text, minWear: text, maxWear: text, seen: text };

/** What the address says about the Drives page. But for `show`, the names are those of the route's query. */
export const DRIVE_VIEW = { ...FILTERS, sort: text, show: text };
export type DriveView = inferParserType<typeof DRIVE_VIEW>;

export const pathOf = (view: Partial<Record<keyof DriveView, string | number | null>>) => withQuery("/drives", view);

export const isFiltered = (view: DriveView) => (Object.keys(FILTERS) as (keyof DriveView)[]).some((name) => view[name]);

/** The page opens on the drives that need someone. Whoever asks for anything, even an order, asks it of all of them. */
export const isOpening = (view: DriveView) => !Object.values(view).some(Boolean);

export function queryOf(view: DriveView) {
  const { show: _show, ...query } = view;
  return isOpening(view) ? { attention: "true", sort: "worst" } : query;
}

const STEP = 60;

/** The rows to fetch while this one is at the top. A large fleet's whole list is over a megabyte. */
export function windowAround(row: number) {
  const start = Math.floor(row / STEP) * STEP;
  const offset = Math.max(0, start - STEP);
  return { offset: String(offset), limit: String(start + 3 * STEP - offset) };
}
