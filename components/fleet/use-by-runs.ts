// A delta replaces a few rows and leaves the others the very same objects. Comparing 7,040 of those takes microseconds,
// and reading them milliseconds, so whatever is derived from the whole fleet is derived a run of rows at a time.
import { useMemo } from "react";

const RUN_LENGTH = 128;

/** It must depend on nothing but `run`. By returning `before`, its last result there, it says that nothing has changed. */
type Derive<Row, Result> = (run: Row[], before?: Result) => Result;

/** Gives each run's result, and the same array as the last time if all of them are the same. */
export function byRuns<Row, Result>(derive: Derive<Row, Result>): (rows: Row[]) => Result[] {
  let known: Row[] = [];
  let results: Result[] = [];
  return (rows) => {
    const next: Result[] = [];
    for (let start = 0; start < rows.length; start += RUN_LENGTH) {
      const [before, end] = [results[next.length], start + RUN_LENGTH];
      let at = start;
      while (at < end && rows[at] === known[at]) at++;
      next.push(before !== undefined && at === end ? before : derive(rows.slice(start, end), before));
    }
    known = rows;
    if (next.length !== results.length || next.some((result, at) => result !== results[at])) results = next;
    return results;
  };
}

/** A new `derive` starts from nothing, so keep it the same between renders. */
export function useByRuns<Row, Result>(rows: Row[], derive: Derive<Row, Result>): Result[] {
  const deriveAll = useMemo(() => byRuns(derive), [derive]);
  return useMemo(() => deriveAll(rows), [deriveAll, rows]);
}
