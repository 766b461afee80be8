import { toCsv } from "@/lib/common/csv";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Report } from "./report";

const COLUMNS = [
  "kind",
  "name",
  "seconds",
  "hours",
  "outages",
  "lastCause",
  "lastReason",
  "since",
  "until",
  "count",
  "rabbits",
];

/** One table, whose `kind` says what each line counts. */
export function reportCsv({ since, until, seconds, causes, rabbits, problems }: Report): string {
  const times = [
    ...Object.entries(seconds).map(([name, seconds]) => ({ kind: "total", name, seconds })),
    ...causes.map(({ cause, seconds }) => ({ kind: "cause", name: cause, seconds })),
    ...rabbits.map(({ outSeconds, ...rabbit }) => ({ kind: "rabbit", ...rabbit, seconds: outSeconds })),
  ];
  const lines = [
    ...times.map((line) => ({ ...line, hours: Number((line.seconds / 3600).toFixed(3)) })),
    ...problems.map(({ code, count, rabbits }) => ({
      kind: "problem",
      name: code,
      count,
      rabbits: compressHostlist(rabbits),
    })),
  ];
  return toCsv(
    lines.map((line) => ({ ...line, since, until })),
    COLUMNS,
  );
}
