// A list in the form that -o asks for.
import { once } from "node:events";
import { InvalidArgumentError, Option } from "commander";
import { duration } from "@/lib/common/words";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { type TerminalLine, plainCsv, print, printJson, say, type Text, textOf, verbatim } from "./terminal";

export type Format = "json" | "hostlist" | "csv";
export type Formatted = { output?: Format };

export function outputOption(...formats: Format[]): Option {
  const option = new Option("-o, --output <FORMAT>", "for scripts; json is the API's reply").choices(formats);
  return option.argParser((text: string) => {
    const format = formats.find((known) => known === text.trim().toLowerCase());
    if (!format) throw new InvalidArgumentError(`It takes ${formats.join(", ")}.`);
    return format;
  });
}

export type Columns<Item> = Record<string, (item: Item) => Text | number | null>;

/** Null means unknown, and shows as "?". An empty text shows as "-". */
function cellOf(value: Text | number | null): Text {
  if (value === null) return "?";
  return typeof value === "number" ? String(value) : value || "-";
}

export function table<Item>(items: Item[], columns: Columns<Item>): TerminalLine[] {
  const rows = [
    Object.keys(columns).map((text): Text => ({ text, tone: "bold" })),
    ...items.map((item) => Object.values(columns).map((cell) => cellOf(cell(item)))),
  ];
  const widths = Object.keys(columns).map((_, at) =>
    rows.reduce((widest, row) => Math.max(widest, textOf(row[at] ?? "").length), 0),
  );
  return rows.map((row) => row.flatMap((cell, at) => [cell, " ".repeat((widths[at] ?? 0) - textOf(cell).length + 2)]));
}

export const ago = (time: string | null) => (time ? duration(Date.now() - Date.parse(time)) : "");

/** Prints several hostlists or names as one hostlist. */
export function printHostlist(hostlists: string[]): void {
  const merged = compressHostlist(hostlists.flatMap(expandHostlist));
  print(merged ? [merged] : []);
}

export async function printCsv(chunks: AsyncIterable<string> | string[]): Promise<void> {
  for await (const chunk of chunks) {
    // The API's files start with a byte order mark for Excel, which awk and cut would take for part of a name.
    if (!process.stdout.write(plainCsv(chunk.replace(/^\uFEFF/, "")))) await once(process.stdout, "drain");
  }
}

type Listing<Item> = {
  /** The API's reply, which -o json prints. */
  reply: unknown;
  items: Item[];
  columns: Columns<Item>;
  /** The columns of -o csv, for a list that the API does not offer as CSV itself. */
  fields?: (keyof Item & string)[];
  /** An item's names or hostlist, for -o hostlist. */
  rabbitsOf: (item: Item) => string;
  /** The message for an empty table. */
  none: string;
};

export async function printListing<Item extends object>({ output }: Formatted, listing: Listing<Item>): Promise<void> {
  const { reply, items, columns, fields, rabbitsOf, none } = listing;
  if (output === "json") return printJson(reply);
  if (output === "hostlist") return printHostlist(items.map(rabbitsOf));
  if (output === "csv") {
    const { toCsv } = await import("@/lib/common/csv");
    return printCsv([toCsv(items, fields)]);
  }
  return items.length > 0 ? print(table(items, columns)) : say(none);
}

/** Says how to get the next page, if there is one. A cursor can hold a time, which must be printed as it is. */
export function sayIfOlder({ next }: { next: string | null }): void {
  if (next) say(verbatim(`There are older ones. For those, add --cursor ${next}`));
}
