// Refuses a request that has unknown, empty or conflicting fields. Ignoring such a field would change what the request
// means: a misspelt `notBefore` would turn "tonight" into "now", and an empty `targets` one rabbit into all of them.
import type { z } from "zod";
import { badFields, MOST_FAULTS } from "@/lib/common/field-faults";
import { Refusal } from "@/lib/common/refusal";
import { isBlank } from "@/lib/common/words";

const LONGEST_NAME = 60;

export const badRequest = (faults: string[]) => new Refusal(400, "bad-request", `${faults.join("; ")}.`);

const quoted = (name: string) => JSON.stringify(name.slice(0, LONGEST_NAME));

/** A name's pairs of adjacent letters, ignoring case and separators. Names that share many pairs are alike. */
function pairsIn(name: string): string[] {
  const letters = ` ${name.slice(0, LONGEST_NAME).toLowerCase().replaceAll(/[\W_]/g, "")} `;
  return Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2));
}

/** The complaint about an unknown field, which suggests the most similar known one. */
function unknownName(name: string, known: string[]): string {
  const pairs = pairsIn(name);
  const likeness = (other: string) =>
    pairsIn(other).filter((pair) => pairs.includes(pair)).length / (pairs.length + other.length);
  const [nearest] = known.toSorted((a, b) => likeness(b) - likeness(a));
  return `${quoted(name)} is unknown here, and ${nearest ? `the nearest known name is ${nearest}` : "this route takes nothing"}`;
}

const isEmpty = (value: unknown) => typeof value === "string" && isBlank(value);

/** Refuses unknown fields and empty values. An input that is not an object is left for the schema to refuse. */
export function refuseUnclear({ shape }: z.ZodObject, given: unknown): void {
  const fields = Object.entries(typeof given === "object" ? (given ?? {}) : {}) as [string, unknown][];
  const unknown = fields.filter(([name, value]) => value !== undefined && !Object.hasOwn(shape, name));
  if (unknown.length > 0)
    throw badRequest(unknown.slice(0, MOST_FAULTS).map(([name]) => unknownName(name, Object.keys(shape))));
  const empty = fields.filter(([, value]) => [value].flat().some(isEmpty));
  if (empty.length > 0) throw badFields(empty.map(([field]) => ({ field, fault: "has an empty value" })));
}

/** Merges the fields of a path, a query and a body. A field may be repeated, but only with the same value. */
export function joinFields(fields: [name: string, value: unknown][]): object {
  const joined = new Map<string, unknown>();
  for (const [name, value] of fields) {
    if (joined.has(name) && joined.get(name) !== value)
      throw badRequest([`${quoted(name)} is given twice, with different values`]);
    joined.set(name, value);
  }
  return Object.fromEntries(joined);
}

/** Refuses any query parameter. It is for routes that take none, such as a POST, whose fields are in its body. */
export function refuseQuery([first]: [name: string, value: string][]): void {
  if (first) throw badRequest([`${quoted(first[0])} is in the query, and this route takes no query`]);
}
