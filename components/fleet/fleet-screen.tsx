"use client";
import clsx from "clsx";
import { useDeferredValue, useEffect, useMemo } from "react";
import { usePushed } from "../live/hooks";
import { RulesNotice } from "../operations/rules-notice";
import { Heading } from "../ui/section";
import { useUrlState } from "../ui/use-url-state";
import { AttentionList } from "./attention-list";
import { arrange, DEFAULT_SORT, searchableOf } from "./filtering";
import { FleetMap, isDense } from "./fleet-map";
import { FleetTable } from "./fleet-table";
import { Health } from "./health";
import { LimitsUse } from "./limits-use";
import { SelectionBar } from "./selection-bar";
import { TableTools } from "./table-tools";
import { useSelection } from "./use-selection";

export function FleetScreen() {
  const rows = usePushed("rows");
  const [url, setUrl] = useUrlState();
  const [selected, picker] = useSelection();
  const { q, state, sort, group } = url;
  const shown = useMemo(() => arrange(rows, { q, state, sort }), [rows, q, state, sort]);
  // The map draws every rabbit and the table only a screenful, so the map gives way.
  const forMap = useDeferredValue(useMemo(() => ({ rows, shown, selected }), [rows, shown, selected]));

  useEffect(() => {
    // Spares the first keystroke of a search the work.
    const timer = setTimeout(() => rows.forEach(searchableOf), 300);
    return () => clearTimeout(timer);
  }, [rows]);

  if (rows.length === 0) {
    return (
      <Heading title="This cluster has no rabbits">
        A rabbit is a Storage in the namespace default with the label dataworkflowservices.github.io/storage=Rabbit.
      </Heading>
    );
  }
  return (
    <>
      <Health rows={rows} state={state} onFilter={setUrl} />
      <RulesNotice />
      <div
        className={clsx(
          "grid items-start gap-x-6 gap-y-4",
          isDense(rows) ? "lg:grid-cols-[3fr_2fr]" : "lg:grid-cols-2",
        )}
      >
        <div className="min-w-0 space-y-3 max-lg:order-last">
          <FleetMap {...forMap} group={group} onGroup={setUrl} picker={picker} />
          <LimitsUse />
        </div>
        <AttentionList rows={forMap.rows} />
      </div>
      <section aria-label="Rabbits" className="space-y-2">
        <TableTools rows={rows} shown={shown} query={q} state={state} onFilter={setUrl} picker={picker} />
        <FleetTable
          rows={shown}
          sort={sort ?? DEFAULT_SORT}
          onSort={(next) => setUrl({ sort: next })}
          selected={selected}
          picker={picker}
        />
      </section>
      {selected.size > 0 && <SelectionBar selected={selected} shown={shown} onClear={() => picker.replace([])} />}
    </>
  );
}
