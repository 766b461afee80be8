"use client";
import clsx from "clsx";
import { useDeferredValue, useMemo } from "react";
import { SinceLastVisit } from "../history/since-last-visit";
import { usePushed } from "../live/hooks";
import { RulesNotice } from "../operations/rules-notice";
import { useLastVisit } from "../history/use-last-visit";
import { AttentionList } from "../problems/attention-list";
import { type Matcher } from "./filtering";
import { FleetMap, isDense } from "./fleet-map";
import { FleetTable } from "./fleet-table";
import { Health } from "./health";
import { LimitsUse } from "./limits-use";
import { OutOfService } from "./out-of-service";
import { SelectionBar } from "./selection-bar";
import { TableTools } from "./table-tools";
import { Versions } from "./versions";
import { useFleetView } from "./use-fleet-view";
import { useSelection } from "./use-selection";
import { useSearch, useShown } from "./use-shown";
import { hasState } from "@/lib/model/rabbits/states";
import { Heading } from "../ui/heading";

export function FleetScreen() {
  const rows = usePushed("rows");
  const [{ q, anyText, state, sort, group, colour }, setView] = useFleetView();
  const [selected, picker] = useSelection();
  const { digest, dismiss, newSince, markSeen } = useLastVisit();
  const query = q?.trim() ?? "";
  const { finds, exact } = useSearch(rows, query, anyText);
  const matches = useMemo((): Matcher => (state ? (row) => hasState(row, state) && finds(row) : finds), [finds, state]);
  const shown = useShown(rows, matches, sort);
  // A filter or a selection can change every cell of the map, and only a screenful of the table, so the map gives way.
  const marks = useDeferredValue(useMemo(() => ({ matches, selected, colour }), [matches, selected, colour]));

  if (rows.length === 0) {
    return (
      <Heading title="This cluster has no rabbits">
        A rabbit is a Storage in the namespace default with the label dataworkflowservices.github.io/storage=Rabbit.
      </Heading>
    );
  }
  return (
    <>
      <Health rows={rows} finds={query ? finds : null} state={state} onFilter={setView} />
      {digest && <SinceLastVisit digest={digest} onDismiss={dismiss} />}
      <RulesNotice />
      <div
        className={clsx(
          "grid items-start gap-x-6 gap-y-4",
          isDense(rows) ? "lg:grid-cols-[3fr_2fr]" : "lg:grid-cols-2",
        )}
      >
        <div className="min-w-0 space-y-3 max-lg:order-last">
          <FleetMap rows={rows} marks={marks} group={group} colour={colour} onChoose={setView} picker={picker} />
          <LimitsUse />
          <Versions />
        </div>
        <div className="min-w-0 space-y-3">
          <AttentionList newSince={newSince} onSeen={markSeen} />
          <OutOfService rows={rows} />
        </div>
      </div>
      <section aria-label="Rabbits" className="space-y-2">
        <TableTools
          rows={rows}
          shown={shown}
          query={q}
          exact={exact}
          state={state}
          onFilter={setView}
          picker={picker}
        />
        <FleetTable
          rows={shown}
          sort={sort}
          onSort={(next) => void setView({ sort: next })}
          selected={selected}
          picker={picker}
        />
      </section>
      {selected.size > 0 && <SelectionBar selected={selected} shown={shown} onClear={() => picker.replace([])} />}
    </>
  );
}
