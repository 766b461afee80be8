// The fields that many requests and replies have.
import * as z from "zod";

const lowerCased = (value: unknown) => (typeof value === "string" ? value.trim().toLowerCase() : value);
export const oneOf = <const Choice extends string>(choices: readonly Choice[]) =>
  z.preprocess(lowerCased, z.enum(choices));
/** Scripts send null for what they leave out. */
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value ?? undefined, schema.optional());

/** Several items in one text. Separators alone are as empty as no text. */
export const list = z.string().regex(/[^\s,;]/, "holds separators, and nothing else");
export const hostlist = list.describe("A hostlist, such as rabbit[1-4,7]");
export const words = z
  .string()
  .trim()
  .max(500, "is longer than 500 characters")
  .regex(/^[^\0]*$/, "holds a NUL character");
/** A name that a client gives itself or something of its own, and that pages show. */
export const label = z.string().regex(/^[\w.-]{1,253}$/, "may hold only letters, digits, dots, dashes and underscores");
export const commandName = z.string().trim().toLowerCase().max(63).pipe(label);
export const time = z
  .string()
  .trim()
  // A query string turns the plus of an offset into a space.
  .transform((text) => text.toUpperCase().replace(" ", "T").replace(" ", "+"))
  .pipe(
    z.union(
      [z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 }), z.iso.date()],
      "needs an ISO date, or a date and time with a zone, such as 2026-03-01T08:00Z",
    ),
  );

export const nothing = z.object({});
/** Left out, it means every rabbit, which a script's null must not come to mean. */
export const targetsOnly = z.object({ targets: hostlist.optional() });

export const stale = z.boolean().describe("Warren has no live view of the cluster, so this may be out of date");
