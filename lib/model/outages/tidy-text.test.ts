import { expect, test } from "vitest";
import { tidyText } from "./tidy-text";

test.each([
  ["fan swap, ticket №42 🐇", "fan swap, ticket №42 🐇"],
  ["fan\r\nrabbit1: Safe to power off.", "fan rabbit1: Safe to power off."],
  ["a\u2028b\u0085c\td", "a b c d"],
  ["before\0after", "before after"],
  ["\u001b[31mred\u202e ", "[31mred"],
  ["x".repeat(500), "x".repeat(500)],
  ["x".repeat(200_000), `${"x".repeat(499)}…`],
  ["🐇".repeat(300), `${"🐇".repeat(249)}…`],
])("outside text %#", (given, tidy) => {
  expect(tidyText(given)).toBe(tidy);
  expect(tidyText(tidy)).toBe(tidy);
});
