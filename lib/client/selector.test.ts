import { expect, test } from "vitest";
import { parseSelector } from "./selector";

const labels = { cabinet: "x1002", "site/row": "a", spare: "" };

test.each([
  ["cabinet=x1002", true],
  [" cabinet == x1002 , site/row!=b", true],
  ["cabinet=x100", false],
  ["cabinet=x1002,site/row=b", false],
  ["hall!=a", true],
  ["hall=", false],
  ["spare=", true],
  ["site/row in (b, a),spare", true],
  ["site/row notin (a,b)", false],
  ["hall notin (a)", true],
  ["!spare", false],
  ["constructor", false],
])("%j selects: %s", (text, selected) => expect(parseSelector(text)(labels)).toBe(selected));

test.each(["", " ", "cabinet=a,", "cabinet in ()", "cabinet in (a", "!cabinet=a", "cabinet:a"])(
  "refuses %j",
  (text) => {
    expect(() => parseSelector(text)).toThrow("not a label selector");
  },
);
