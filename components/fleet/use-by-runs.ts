// A delta replaces a few rows and leaves the others the very same objects. Comparing 7,040 of those takes microseconds,
// and reading them milliseconds, so whatever is derived from the whole fleet is derived a run of rows at a time.
import { useMemo } from "react";
import { chunks, sameItems } from "@/lib/common/collections";

const RUN_LENGTH = 128;

/** It must depend on nothing but `run`. By returning `before`, its last result there, it says that nothing has changed. */
type Derive<Row, Result> = (run: Row[], before?: Result) => Result;

/** Gives each run's result, and the same array as the last time if all of them are the same. */
export function byRuns<Row, Result>(derive: Derive<Row, Result>): (rows: Row[]) => Result[] {
  let known: { run: Row[]; result: Result }[] = [];
  let results: Result[] = [];
  return (rows) => {
    known = chunks(rows, RUN_LENGTH).map((run, at) => {
      const before = known[at];
      return before && sameItems(before.run, run) ? before : { run, result: derive(run, before?.result) };
    });
    const next = known.map(({ result }) => result);
    if (!sameItems(results, next)) results = next;
    return results;
  };
}

/** A new `derive` starts from nothing, so keep it the same between renders. */
export function useByRuns<Row, Result>(rows: Row[], derive: Derive<Row, Result>): Result[] {
  const deriveAll = useMemo(() => byRuns(derive), [derive]);
  return useMemo(() => deriveAll(rows), [deriveAll, rows]);
}
