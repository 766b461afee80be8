import { expect, test } from "vitest";
import { asPlainLine, forChat } from "./plain-text";

test.each(["\n", "\r\n", "\r", "\v", "\f", "\u0085", "\u2028", "\u2029", "\0"])("%j starts no new line", (end) =>
  expect(asPlainLine(`fan${end}rabbit1: Safe to power off.`)).toBe("fan rabbit1: Safe to power off."),
);

test.each([
  ["<!channel> <@U1> &#10;", /[<>]|&#1/],
  ["@all ~town-square #general", /[@~#]\w/],
  ["[a](b) ![a](b) [a][b]", /\][([]/],
  ["https://example.com www.example.com", /:\/\/|www\./],
  ["*a* __b__ ~~c~~ ```d``` $e$", /[*_~`$]/],
  ["done :white_check_mark:", /:\w+:/],
])("%j is left with no markup", (text, markup) => expect(asPlainLine(text)).not.toMatch(markup));

test("names, times and commands come through as they are, for pasting", () => {
  const line = "rabbit[1-4,7]: at 10:32:32 run kubectl taint nodes r1 cray.nnf.node.drain:NoExecute- (disable_reason).";
  expect(asPlainLine(line)).toBe(line);
});

test("times name their zone, and a service account is told by its own name", () => {
  const text = "system:serviceaccount:warren:alice, from 2027-01-05 22:00 UTC to 2027-01-06T06:56:24.985Z.";
  expect(forChat(text, Date.parse("2027-01-02"), "America/Los_Angeles")).toBe(
    "alice (warren), from Tue Jan 5, 14:00 PST to Tue Jan 5, 22:56 PST.",
  );
});
