import fc from "fast-check";
import { expect, test } from "vitest";
import { compressHostlist, expandHostlist, MOST_HOSTS } from "./hostlist";

test.each([
  ["", ""],
  ["a,b,c", "a b c"],
  ["rabbit[1-4,7]", "rabbit1 rabbit2 rabbit3 rabbit4 rabbit7"],
  ["[8-10]", "8 9 10"],
  ["r[0-1]-eth2", "r0-eth2 r1-eth2"],
  ["r[00-2]", "r00 r01 r02"],
  ["r[007,4,99-100]", "r007 r004 r099 r100"],
  ["r[9,010]", "r9 r10"],
  ["r[3,1,3]", "r3 r1"],
  ["x[1-2]c[01-02]", "x1c01 x1c02 x2c01 x2c02"],
  ["\uFEFFRabbit1\r\n\r\n  RABBIT[1-2] ;\trabbit3,\r\n", "rabbit1 rabbit2 rabbit3"],
  ["r[ 01 – 02, 5\n7 ]", "r01 r02 r05 r07"],
])("expands %j", (text, names) => {
  expect(expandHostlist(text).join(" ")).toBe(names);
});

test.each([
  ["r[1-2", "never closed"],
  ["r1]", 'stray "]"'],
  ["r[[1]]", 'stray "["'],
  ["r[]", "numbers and ranges"],
  ["r[a-c]", "numbers and ranges"],
  ["r[1-]", "numbers and ranges"],
  ["r[1-2-3]", "numbers and ranges"],
  ["r[5-1]", "backwards"],
  ["rabbit*", 'holds "*"'],
  ["r".repeat(254), "longer than 253"],
  ["r[1-999999999999999]", "more than 20,000"],
  ["r[1-999]c[1-999]n[1-999]", "more than 20,000"],
  [`r[1-${MOST_HOSTS}],s`, "more than 20,000"],
  [`r${"[999999999999999]".repeat(17)}`, "longer than 253"],
  [`r[${"1,".repeat(70_000)}1]`, "more than 60,000 parts"],
  [`${"[1]".repeat(200)} `.repeat(400), "more than 60,000 parts"],
  ["r,".repeat(70_000), "more than 20,000"],
])("refuses case %#", (text, fault) => {
  expect(() => expandHostlist(text)).toThrow(
    expect.objectContaining({ code: "bad-hostlist", message: expect.stringContaining(fault) }),
  );
});

test("takes as many names as the cap allows", () => {
  expect(expandHostlist(`r[1-${MOST_HOSTS}]`)).toHaveLength(MOST_HOSTS);
  expect(expandHostlist(`[1-${MOST_HOSTS}]${"[1]".repeat(240)}`).at(-1)).toBe(MOST_HOSTS + "1".repeat(240));
});

test.each([
  ["r7 r2 r1 r3 r2", "r[1-3,7]"],
  ["r9 r10", "r[9-10]"],
  ["r09 r10 r9", "r[09-10],r9"],
  ["r1-eth r2-eth login", "login,r[1-2]-eth"],
  ["x1c1 x1c2 x2c1", "x1c[1-2],x2c1"],
])("compresses %j", (names, text) => {
  expect(compressHostlist(names.split(" "))).toBe(text);
});

test("expansion undoes compression", () => {
  const numbered = fc
    .tuple(fc.constantFrom("", "r", "x1c"), fc.nat(120), fc.nat(4), fc.constantFrom("", "-eth"))
    .map(([prefix, id, width, suffix]) => prefix + String(id).padStart(width, "0") + suffix);
  const name = fc.oneof(numbered, numbered, fc.stringMatching(/^[a01.-]{1,5}$/), fc.stringMatching(/^r\d{14,17}$/));
  const roundTrip = fc.property(fc.array(name, { maxLength: 60, size: "max" }), (names) => {
    expect(expandHostlist(compressHostlist(names)).sort()).toEqual([...new Set(names)].sort());
  });
  fc.assert(roundTrip, { seed: 29, numRuns: 300 });
});
