// The fields that many requests and replies have.
import * as z from "zod";

const lowerCased = (value: unknown) => (typeof value === "string" ? value.trim().toLowerCase() : value);
export const oneOf = <const Choice extends string>(choices: readonly Choice[]) =>
  z.preprocess(lowerCased, z.enum(choices));
/** An optional field that also accepts null, which scripts often send for a value that they leave out. */
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value ?? undefined, schema.optional());

/** Several items in one text. A text with only separators, such as ",", is refused like an empty one. */
export const list = z.string().regex(/[^\s,;]/, "holds separators, and nothing else");
export const hostlist = list.describe("A hostlist, such as rabbit[1-4,7]");
export const words = z
  .string()
  .trim()
  .max(500, "is longer than 500 characters")
  .regex(/^[^\0]*$/, "holds a NUL character");
/** An identifier that a client chooses, such as a worker's name. Pages show it, so its characters are restricted. */
export const label = z.string().regex(/^[\w.-]{1,253}$/, "may hold only letters, digits, dots, dashes and underscores");
export const commandName = z.string().trim().toLowerCase().max(63).pipe(label);
export const time = z
  .string()
  .trim()
  // The first space may separate the date from the time. Another is the + of an offset, as a query string decodes it.
  .transform((text) => text.toUpperCase().replace(" ", "T").replace(" ", "+"))
  .pipe(
    z.union(
      [z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 }), z.iso.date()],
      "needs an ISO date, or a date and time with a zone, such as 2026-03-01T08:00Z",
    ),
  );

export const nothing = z.object({});
/** Omitting `targets` means every rabbit. Null is refused here, so that a script's missing value never means that. */
export const targetsOnly = z.object({ targets: hostlist.optional() });

export const stale = z.boolean().describe("Warren has no live view of the cluster, so this may be out of date");
