import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { byRuns } from "./use-by-runs";

const rowsUpTo = (length: number) => Array.from({ length }, (_, value) => ({ value }));

test("after any edits it gives what starting afresh would", () => {
  const edit = fc.record({ at: fc.nat(400), removes: fc.nat(2), adds: fc.array(fc.nat(), { maxLength: 2 }) });
  fc.assert(
    fc.property(fc.nat(400), fc.array(edit), (length, edits) => {
      const copy = byRuns((run: { value: number }[]) => run.map(({ value }) => value));
      let rows = rowsUpTo(length);
      for (const { at, removes, adds } of edits) {
        rows = rows.toSpliced(at, removes, ...adds.map((value) => ({ value })));
        expect(copy(rows).flat()).toEqual(rows.map(({ value }) => value));
      }
    }),
    { seed: 1 },
  );
});

test("one changed row costs the same work in any fleet, and an unchanged result is the same array", () => {
  const rowsRead = (length: number) => {
    const count = vi.fn<(run: object[]) => number>((run) => run.length);
    const [rows, counts] = [rowsUpTo(length), byRuns(count)];
    const before = counts(rows);
    count.mockClear();
    expect(counts(rows.with(300, { value: -1 }))).toBe(before);
    return count.mock.calls.flat(2).length;
  };
  expect(rowsRead(704)).toBeGreaterThan(0);
  expect(rowsRead(7040)).toBe(rowsRead(704));
});
