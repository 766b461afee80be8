"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useMemo, useState } from "react";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { present } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import type { DriveSummary } from "@/lib/model/hardware/drive-list";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { SelectionBar } from "@/components/fleet/selection-bar";
import { useSelection } from "@/components/fleet/use-selection";
import { addressOf, read } from "@/components/live/api";
import { usePushed } from "@/components/live/hooks";
import { buttonClass } from "@/components/ui/controls/button";
import { Heading } from "@/components/ui/heading";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Failure, Notice } from "@/components/ui/notice";
import { Empty } from "@/components/ui/panel";
import { FirmwareChart, WearChart } from "./drive-charts";
import { DriveFigures } from "./drive-figures";
import { DriveFilters } from "./drive-filters";
import { DriveTable, ROW_HEIGHT } from "./drive-table";
import { DriveTabs } from "./drive-tabs";
import { DRIVE_VIEW, type DriveView, isFiltered, isDefaultView, pathOf, queryOf, windowAround } from "./drive-view";
import { useRowWindow } from "./use-row-window";

/** How many drives match. It also names `maxWear` and `seen`, filters that only links set and that no input shows. */
function Matches({ view, drives, rabbits }: { view: DriveView; drives: number; rabbits: number }) {
  const words = present([
    `${plural(drives, "drive")} in ${plural(rabbits, "rabbit")}`,
    view.maxWear && `worn at most ${view.maxWear}%`,
    view.seen && (view.seen === "true" ? "reporting" : "not reporting"),
  ]);
  return <output>{words.join(", ")}</output>;
}

function whyEmpty(view: DriveView, { drives, wornAt, unseen }: DriveSummary): string {
  if (drives === 0) return "No rabbit has reported a drive.";
  if (!isDefaultView(view)) return "No drive matches the filter.";
  return `No drive is dead, or worn ${wornAt}% or more${unseen > 0 ? ", as last reported" : ""}.`;
}

export function DrivesScreen({ first: initial }: { first: ReplyOf<"drives"> | undefined }) {
  const [view, setView] = useQueryStates(DRIVE_VIEW);
  const [total, setTotal] = useState(initial?.total ?? 0);
  const [ref, first, last] = useRowWindow(total, ROW_HEIGHT);
  const fields = { ...queryOf(view), ...windowAround(first) };
  const path = addressOf("/drives", fields);
  const [initialPath] = useState(path);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["fetched", "fleet", path],
    queryFn: () => read("/drives", fields),
    initialData: path === initialPath ? initial : undefined,
    placeholderData: keepPreviousData,
  });
  // Which rows are in view depends on the list's length, and the request depends on those rows. So the length is kept
  // in state, where it can be read before the query.
  if (data && data.total !== total) setTotal(data.total);
  // Kept in state so that the figures and charts stay when the server refuses a filter and there is no `data`.
  const [fleet, setFleet] = useState(initial?.fleet);
  if (data && data.fleet !== fleet) setFleet(data.fleet);

  const rows = usePushed("rows");
  const hostlist = data?.rabbits ?? "";
  const rabbits = useMemo(() => expandHostlist(hostlist), [hostlist]);
  const [selected, picker] = useSelection();
  const exportLink = data && total > 0 && (
    <a href={addressOf("/drives.csv", queryOf(view))} download className={buttonClass()}>
      <Download aria-hidden /> Export CSV
    </a>
  );

  return (
    <>
      <Heading title="Drives" actions={exportLink} />
      {fleet && fleet.unreported.length > 0 && (
        <Notice tone="warn">
          <p>
            The drives of <Hostlist link of={fleet.unreported} /> are unknown, as NNF has not reported them.
          </p>
        </Notice>
      )}
      {fleet && fleet.drives > 0 && <DriveFigures {...fleet} />}
      <div className="flex flex-col gap-3">
        {fleet && fleet.drives > 0 && (
          <div className="grid gap-3 max-md:order-last md:grid-cols-2">
            <WearChart {...fleet} />
            <FirmwareChart {...fleet} />
          </div>
        )}
        <section aria-label="List of drives" className="panel">
          <div className="flex flex-wrap items-center justify-between gap-2 px-3 py-2 md:px-4">
            <DriveTabs view={view} fleet={fleet} />
            <DriveFilters view={view} fleet={fleet} onChange={setView} />
          </div>
          {isFiltered(view) && (
            <div className="flex flex-wrap gap-x-3 px-4 pb-2 text-muted">
              {data && <Matches view={view} drives={data.total} rabbits={rabbits.length} />}
              <Link href={pathOf({ show: "all" })} scroll={false}>
                Clear the filter
              </Link>
            </div>
          )}
          <div className="px-4 pb-3 empty:hidden">
            <Failure error={error} />
          </div>
          {!data && !error && <Empty>Loading…</Empty>}
          {data?.total === 0 && <Empty>{isPlaceholderData ? "Loading…" : whyEmpty(view, data.fleet)}</Empty>}
          <div ref={ref}>
            {data && total > 0 && (
              <DriveTable
                key={JSON.stringify(view)}
                reply={data}
                {...{ view, first, last, rabbits, selected, picker }}
              />
            )}
          </div>
        </section>
      </div>
      {selected.size > 0 && (
        <SelectionBar
          selected={selected}
          shown={rows.filter(({ name }) => rabbits.includes(name))}
          onClear={() => picker.replace([])}
        />
      )}
    </>
  );
}
