// Derives values from the whole fleet without reading every row at each change. An update from the server replaces a
// few rows, and the others stay the same objects. Comparing 7,040 rows by identity takes microseconds, while reading
// them takes milliseconds. So the rows are cut into runs of 128, and only a run in which a row has changed is derived
// again.
import { useMemo } from "react";

const RUN_LENGTH = 128;

/**
 * Its result must depend on nothing but `run`. `before` is its previous result for the run at this position. It can
 * return that to say that nothing has changed.
 */
type Derive<Row, Result> = (run: Row[], before?: Result) => Result;

/**
 * Returns a function that gives each run's result. If no result has changed, that gives the same array as the last
 * time.
 */
export function byRuns<Row, Result>(derive: Derive<Row, Result>): (rows: Row[]) => Result[] {
  let known: Row[] = [];
  let results: Result[] = [];
  return (rows) => {
    const next: Result[] = [];
    for (let start = 0; start < rows.length; start += RUN_LENGTH) {
      const before = results[next.length];
      const end = start + RUN_LENGTH;
      let at = start;
      while (at < end && rows[at] === known[at]) at++;
      const isRunUnchanged = before !== undefined && at === end;
      next.push(isRunUnchanged ? before : derive(rows.slice(start, end), before));
    }
    known = rows;
    if (next.length !== results.length || next.some((result, at) => result !== results[at])) results = next;
    return results;
  };
}

/** A new `derive` function discards all cached results, so keep its identity between renders. */
export function useByRuns<Row, Result>(rows: Row[], derive: Derive<Row, Result>): Result[] {
  const deriveAll = useMemo(() => byRuns(derive), [derive]);
  return useMemo(() => deriveAll(rows), [deriveAll, rows]);
}
