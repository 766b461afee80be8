import { replaceEqualDeep } from "@tanstack/react-query";
import { useCallback, useEffect, useMemo } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import type { Matcher } from "./search/filtering";
import { exactReadings, type Reading, searchableOf, textMatcher } from "./search/search";
import { inOrder, tiersOf } from "./table/sorting";
import { useByRuns } from "./use-by-runs";

export type Search = { finds: Matcher; exact: Reading[] };

/**
 * `exact` are the readings of the query as an exact name or id that match some rabbit. With none, `finds` matches by
 * text. The result keeps its identity when rows change, unless that changes which readings match.
 */
export function useSearch(rows: FleetRow[], query: string, anyText: boolean): Search {
  useEffect(() => {
    // Builds the search index ahead of time, so that the first keystroke does not have to.
    const timer = setTimeout(() => rows.forEach(searchableOf), 300);
    return () => clearTimeout(timer);
  }, [rows]);

  const readings = useMemo(() => (query && !anyText ? exactReadings(query) : []), [query, anyText]);
  const hits = useByRuns(
    rows,
    useCallback(
      (run: FleetRow[], before?: boolean[]) =>
        replaceEqualDeep(
          before,
          readings.map(({ matches }) => run.some(matches)),
        ),
      [readings],
    ),
  );
  return useMemo(() => {
    const exact = readings.filter((_, at) => hits.some((run) => run[at]));
    return { exact, finds: exact.length > 0 ? (row) => exact.some(({ matches }) => matches(row)) : textMatcher(query) };
  }, [readings, hits, query]);
}

/** The rows that match, in the table's order. */
export function useShown(rows: FleetRow[], matches: Matcher, sort: string): FleetRow[] {
  const tiers = useByRuns(
    rows,
    useCallback((run: FleetRow[]) => tiersOf(run.filter(matches), sort), [matches, sort]),
  );
  return useMemo(() => inOrder(tiers.flat(), sort), [tiers, sort]);
}
