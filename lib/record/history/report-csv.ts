import { toCsv } from "@/lib/common/csv";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Report } from "./whole-report";

/** Scripts may read the columns by position, so add a new one at the end. */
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
  "problems",
  "faultSeconds",
  "open",
  "mended",
  "medianSecondsToMend",
  "longestSecondsToMend",
  "firmware",
  "inFleet",
  "usedBytes",
  "capacityBytes",
];

/** One table, whose `kind` says what each line counts. */
export function reportCsv({ since, until, seconds, causes, rabbits, problems, drives, space }: Report): string {
  const times = [
    ...Object.entries(seconds).map(([name, seconds]) => ({ kind: "total", name, seconds })),
    ...causes.map(({ cause, seconds }) => ({ kind: "cause", name: cause, seconds })),
    ...rabbits.map(({ outSeconds, ...rabbit }) => ({ kind: "rabbit", ...rabbit, seconds: outSeconds })),
  ];
  const lines = [
    ...times.map((line) => ({ ...line, hours: Number((line.seconds / 3600).toFixed(3)) })),
    ...problems.map(({ code, rabbits, ...figures }) => ({
      kind: "problem",
      name: code,
      ...figures,
      rabbits: compressHostlist(rabbits),
    })),
    ...drives.map(({ model, failures, ...figures }) => ({
      kind: "drive",
      name: model,
      ...figures,
      rabbits: compressHostlist(failures.map(({ rabbit }) => rabbit)),
    })),
    ...(space?.series ?? []).map(({ used, capacity, ...step }) => ({
      kind: "space",
      ...step,
      usedBytes: used,
      capacityBytes: capacity,
    })),
  ];
  return toCsv(
    lines.map((line) => ({ since, until, ...line })),
    COLUMNS,
  );
}
