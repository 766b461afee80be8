import { stringify } from "csv-stringify/sync";
import type { Report } from "./report";

const COLUMNS = ["kind", "name", "seconds", "hours", "outages", "lastCause", "lastReason", "since", "until"];

/** One table, whose `kind` says what each line counts. It is escaped for spreadsheets as the record's export is. */
export function reportCsv({ since, until, seconds, causes, rabbits }: Report): string {
  const lines = [
    ...Object.entries(seconds).map(([name, seconds]) => ({ kind: "total", name, seconds })),
    ...causes.map(({ cause, seconds }) => ({ kind: "cause", name: cause, seconds })),
    ...rabbits.map(({ outSeconds, ...rabbit }) => ({ kind: "rabbit", ...rabbit, seconds: outSeconds })),
  ];
  return stringify(
    lines.map((line) => ({ ...line, hours: Number((line.seconds / 3600).toFixed(3)), since, until })),
    { columns: COLUMNS, header: true, bom: true, escape_formulas: true },
  );
}
