import { expect, test } from "vitest";
import { label, labelsByRabbit } from "./values";

test("--label takes spaces and any letter case in its hostlist, and a rabbit can have several", () => {
  const given = ["cabinet = x1002 : Tuolumne[217-218]", "site.example/row=a:tuolumne218;t9"].map(label);
  expect(Object.fromEntries(labelsByRabbit(given))).toEqual({
    tuolumne217: { cabinet: "x1002" },
    tuolumne218: { cabinet: "x1002", "site.example/row": "a" },
    t9: { "site.example/row": "a" },
  });
});

test.each(["cabinet=x1002", "cabinet:r1", "=x:r1", "cabinet=x1002:,"])("--label %s is refused", (given) => {
  expect(() => label(given)).toThrow("KEY=VALUE:HOSTLIST");
});

test("two values for one rabbit are refused", () => {
  expect(() => labelsByRabbit(["row=a:r[1-2]", "row=b:r2"].map(label))).toThrow("r2 both row=a and row=b");
});
