import { setImmediate as yieldToOthers } from "node:timers/promises";
import { toCsv } from "@/lib/common/csv";
import type { AuditFilter } from "./conditions";
import type { Entry } from "./entry";
import type { AuditRecord } from "./record";

const COLUMNS = [
  "time",
  "actor",
  "source",
  "action",
  "rabbit",
  "outcome",
  "reason",
  "message",
  "account",
  "manager",
  "foundLater",
  "operation",
  "before",
  "after",
  "accepted",
  "changes",
  "happenedAt",
  "foundLaterSince",
  "via",
  "forced",
] satisfies (keyof Entry)[];

const FORMATS = {
  csv: (entries: Entry[], first: boolean) =>
    toCsv(
      entries.map((entry) => ({ ...entry, reasonBy: entry.reasonAdded?.actor })),
      [...COLUMNS, "reasonBy"],
      first,
    ),
  jsonl: (entries: Entry[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""),
};
export type ExportFormat = keyof typeof FORMATS;

/**
 * Streams the matching entries. A page is read only once the one before was consumed, so a slow client costs no memory.
 */
export function exportEntries(
  record: AuditRecord,
  filter: AuditFilter,
  format: ExportFormat,
): ReadableStream<Uint8Array> {
  const pages = record.all(filter, 500);
  let isFirst = true;
  return new ReadableStream({
    async pull(controller) {
      await yieldToOthers();
      const page = await pages.next();
      if (page.done) return controller.close();
      controller.enqueue(Buffer.from(FORMATS[format](page.value, isFirst)));
      isFirst = false;
    },
  });
}
