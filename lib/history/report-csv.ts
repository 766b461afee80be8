import { toCsv } from "@/lib/common/csv";
import type { Report } from "./report";

const COLUMNS = ["kind", "name", "seconds", "hours", "outages", "lastCause", "lastReason", "since", "until"];

/** One table, whose `kind` says what each line counts. */
export function reportCsv({ since, until, seconds, planned, causes, rabbits }: Report): string {
  const lines = [
    ...Object.entries(seconds).map(([name, seconds]) => ({ kind: "total", name, seconds })),
    { kind: "total", name: "planned", seconds: planned },
    ...causes.map(({ cause, seconds }) => ({ kind: "cause", name: cause, seconds })),
    ...rabbits.map(({ outSeconds, ...rabbit }) => ({ kind: "rabbit", ...rabbit, seconds: outSeconds })),
  ];
  return toCsv(
    lines.map((line) => ({ ...line, hours: Number((line.seconds / 3600).toFixed(3)), since, until })),
    COLUMNS,
  );
}
