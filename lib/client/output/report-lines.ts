// Renders `warren report`, except for its table of rabbits, which the command prints.
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { present } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import {
  hours,
  percent,
  plannedAndFaults,
  rabbitHours,
  spaceText,
  tebibytes,
  unknownShare,
  wholePercent,
} from "@/lib/record/history/figures";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { type Columns, table } from "./listing";
import { type TerminalLine, when } from "./terminal";

const section = <Item>(items: Item[], columns: Columns<Item>) =>
  items.length > 0 ? ["", ...table(items, columns)] : [];
const lasting = (seconds: number | null) => (seconds === null ? "" : duration(seconds * 1000));

export function reportLines(report: ReplyOf<"report">): TerminalLine[] {
  const { since, until, availability, mostlyUnknown, seconds, causes, problems, drives, space } = report;
  return [
    ...present([
      availability !== null &&
        mostlyUnknown &&
        `Warren watched only ${wholePercent(1 - unknownShare(seconds))} of this period.`,
      {
        text:
          availability === null
            ? "Nothing is known of that time."
            : `In service for ${percent(availability)} of the known time.`,
        tone: "bold" as const,
      },
      `From ${when(since)} to ${when(until)}.`,
      seconds.out > 0 && `Lost ${rabbitHours(seconds.out)}: ${plannedAndFaults(seconds)}.`,
      seconds.unknown > 0 && `Unknown: ${rabbitHours(seconds.unknown)}.`,
      space &&
        `Space used: ${tebibytes(space.meanUsed)} TiB on average, and ${spaceText(space.peak)} at the peak, ${when(space.peak.time)}.`,
    ]),
    ...section(causes, { CAUSE: ({ label }) => label, "RABBIT-HOURS": (cause) => hours(cause.seconds) }),
    ...section(problems, {
      FAULT: ({ label }) => label,
      COUNT: ({ count }) => count,
      "STILL OPEN": ({ open }) => open,
      "MEDIAN TO MEND": ({ medianSecondsToMend }) => lasting(medianSecondsToMend),
      LONGEST: ({ longestSecondsToMend }) => lasting(longestSecondsToMend),
      RABBITS: ({ rabbits }) => compressHostlist(rabbits),
    }),
    ...section(drives, {
      "DRIVE MODEL": ({ model }) => model,
      FIRMWARE: ({ firmware }) => firmware,
      FAILED: ({ count }) => count,
      "IN THE FLEET": ({ inFleet }) => inFleet,
      RABBITS: ({ failures }) => compressHostlist(failures.map(({ rabbit }) => rabbit)),
    }),
    "",
  ];
}
