"use client";
import { useDeferredValue, useMemo } from "react";
import { SinceLastVisit } from "@/components/history/since-last-visit";
import { useLastVisit } from "@/components/history/use-last-visit";
import { usePushed } from "@/components/live/hooks";
import { RulesNotice } from "@/components/operations/rules-notice";
import { Heading } from "@/components/ui/heading";
import { isIn, type Matcher } from "./search/filtering";
import { FleetFigures } from "./fleet-figures";
import { FleetMap } from "./map/fleet-map";
import { FleetSearch } from "./search/fleet-search";
import { FleetTable } from "./table/fleet-table";
import { LimitsUse } from "./limits-use";
import { ListPanel } from "./list/list-panel";
import { SearchSummary } from "./search/search-summary";
import { SelectionBar } from "./selection-bar";
import { StateCounts } from "./state-counts";
import { TablePanel } from "./table/table-panel";
import { useFleetList } from "./list/use-fleet-list";
import { useFleetView } from "./use-fleet-view";
import { useSelection } from "./use-selection";
import { useSearch, useShown } from "./use-shown";

/** A larger fleet's map gets more of the page's width. */
const MOST_IN_A_NARROW_MAP = 96;

export function FleetScreen() {
  const rows = usePushed("rows");
  const [{ q, anyText, state, sort, group }, setView] = useFleetView();
  const [selected, picker] = useSelection();
  const { digest, dismiss, newSince, markSeen } = useLastVisit();
  const query = q?.trim() ?? "";
  const { finds, exact } = useSearch(rows, query, anyText);
  const matches = useMemo((): Matcher => {
    const hasState = state && isIn(state);
    return hasState ? (row) => hasState(row) && finds(row) : finds;
  }, [finds, state]);
  const shown = useShown(rows, matches, sort);
  const entries = useFleetList(rows);
  // A filter or a selection can change every cell of the map, but only a screenful of the table. The map gets them as a
  // deferred value, so that redrawing it does not delay the table or typing.
  const choice = useDeferredValue(useMemo(() => ({ matches, selected }), [matches, selected]));

  if (rows.length === 0) {
    return (
      <Heading title="This cluster has no rabbits">
        A rabbit is a Storage in the namespace default with the label dataworkflowservices.github.io/storage=Rabbit.
      </Heading>
    );
  }
  const isFiltered = Boolean(query || state);
  const columns = rows.length > MOST_IN_A_NARROW_MAP ? "lg:grid-cols-[9fr_10fr]" : "lg:grid-cols-[2fr_3fr]";
  // While a filter is on, the map and the list move below the table, so that the results are right under the search
  // box. CSS moves them, since moving the map in the DOM would draw all of it again.
  const belowTable = isFiltered ? "order-1" : "";
  return (
    <div className="flex flex-col gap-3">
      <FleetFigures rows={rows} />
      <div className="flex items-start gap-x-3 gap-y-1 max-sm:flex-col">
        <FleetSearch query={q} onFilter={setView} />
        <div className="flex flex-wrap gap-x-1">
          <StateCounts rows={rows} finds={query ? finds : null} state={state} onFilter={setView} />
        </div>
      </div>
      <div className={`space-y-3 ${belowTable}`}>
        {digest && <SinceLastVisit digest={digest} onDismiss={dismiss} />}
        <RulesNotice />
        <div className={`grid gap-3 ${columns}`}>
          <div className="flex min-w-0 flex-col gap-3 max-lg:order-last">
            <FleetMap rows={rows} choice={choice} group={group} onChoose={setView} picker={picker} />
            <LimitsUse />
          </div>
          <ListPanel entries={entries} newSince={newSince} onSeen={markSeen} />
        </div>
      </div>
      <TablePanel
        rows={rows}
        shown={shown}
        searchSummary={
          query && <SearchSummary rows={rows} shown={shown} query={query} exact={exact} onFilter={setView} />
        }
        onClear={isFiltered ? () => void setView({ q: null, anyText: null, state: null }) : null}
        picker={picker}
      >
        <FleetTable
          rows={shown}
          sort={sort}
          onSort={(next) => void setView({ sort: next })}
          selected={selected}
          picker={picker}
        />
      </TablePanel>
      {selected.size > 0 && <SelectionBar selected={selected} shown={shown} onClear={() => picker.replace([])} />}
    </div>
  );
}
