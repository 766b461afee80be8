import { useCallback, useEffect, useMemo } from "react";
import type { FleetRow } from "@/lib/live/messages";
import { hasState, hostsMatcher, type Matcher, searchableOf, wordsMatcher } from "./filtering";
import { inOrder, tiersOf } from "./sorting";
import { useByRuns } from "./use-by-runs";

/** Several host names find those hosts, and anything else is words. A change to a row leaves the matcher the same. */
export function useMatcher(rows: FleetRow[], query: string, state: string | null): Matcher {
  useEffect(() => {
    // Spares the first keystroke of a search the work.
    const timer = setTimeout(() => rows.forEach(searchableOf), 300);
    return () => clearTimeout(timer);
  }, [rows]);

  const byHosts = useMemo(() => hostsMatcher(query), [query]);
  const hasHost = useCallback((run: FleetRow[]) => byHosts !== null && run.some(byHosts), [byHosts]);
  const named = useByRuns(rows, hasHost).includes(true);
  return useMemo(() => {
    const found = named && byHosts ? byHosts : wordsMatcher(query);
    return state ? (row) => hasState(row, state) && found(row) : found;
  }, [named, byHosts, query, state]);
}

export function useShown(rows: FleetRow[], matches: Matcher, sort: string): FleetRow[] {
  const tiers = useByRuns(
    rows,
    useCallback((run: FleetRow[]) => tiersOf(run.filter(matches), sort), [matches, sort]),
  );
  return useMemo(() => inOrder(tiers.flat(), sort), [tiers, sort]);
}
