import { expect, test } from "vitest";
import type { Toleration } from "@/lib/model/objects/objects";
import { keptOffBy, secondsUntilEvicted, tolerates } from "./tolerations";

const taint = { key: "a", value: "1", effect: "NoExecute" };
const other = { key: "b", effect: "NoExecute" };
const exists = (key: string, tolerationSeconds?: number) => ({ key, operator: "Exists", tolerationSeconds });

test.each<[Toleration, boolean]>([
  [{ operator: "Exists" }, true],
  [{ operator: "Exists", effect: "NoSchedule" }, false],
  [{ key: "a", operator: "Exists" }, true],
  [{ key: "a.b", operator: "Exists" }, false],
  [{ key: "a", value: "1" }, true],
  [{ key: "a", operator: "", value: "1", effect: "" }, true],
  [{ key: "a", operator: "Equal", value: "2" }, false],
  [{ key: "a" }, false],
  [{ key: "a", operator: "Like", value: "1" }, false],
])("%j tolerates a=1:NoExecute: %s", (toleration, expected) => {
  expect(tolerates(toleration, taint)).toBe(expected);
});

test.each<[string, Toleration[], number]>([
  ["one taint is not tolerated", [exists("a")], 0],
  ["both are tolerated for good", [exists("a"), { key: "b" }], Infinity],
  ["the shortest stay wins", [exists("a", 300), exists("b", 60)], 60],
  ["the first match for a taint counts", [exists("a", 30), { operator: "Exists" }], 30],
  ["a negative stay is none", [exists("a", -5), exists("b")], 0],
])("eviction: %s", (_, tolerations, seconds) => {
  expect(secondsUntilEvicted(tolerations, [taint, other])).toBe(seconds);
});

test("NoSchedule keeps new pods off but evicts none, and PreferNoSchedule does neither", () => {
  const taints = ["NoSchedule", "PreferNoSchedule"].map((effect) => ({ key: "a", effect }));
  expect(secondsUntilEvicted([], taints)).toBe(Infinity);
  expect(keptOffBy([], taints)).toEqual([{ key: "a", effect: "NoSchedule" }]);
});
