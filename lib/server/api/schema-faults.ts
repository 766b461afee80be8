import type { z } from "zod";
import { listed, plural } from "@/lib/common/words";

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};

function amount(origin: string, bound: number | bigint): string {
  if (origin === "string") return plural(Number(bound), "character");
  return origin === "array" ? plural(Number(bound), "item") : bound.toLocaleString("en-US");
}

/**
 * Words a validation error to follow the field's name: "needs at most 100" instead of zod's "Too big: expected number
 * to be <=100". A message that a schema gives itself takes precedence.
 */
export const faultOf: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return "is missing";
  if (issue.code === "invalid_type") return `needs ${KINDS[issue.expected] ?? "another kind of value"}`;
  if (issue.code === "invalid_value") return `needs one of ${issue.values.join(", ")}`;
  if (issue.code === "too_big")
    return `needs ${issue.inclusive === false ? "less than" : "at most"} ${amount(issue.origin, issue.maximum)}`;
  if (issue.code === "too_small")
    return `needs ${issue.inclusive === false ? "more than" : "at least"} ${amount(issue.origin, issue.minimum)}`;
  if (issue.code === "unrecognized_keys") return `has no part called ${listed(issue.keys)}`;
  return "is not in a form that Warren can read";
};
