"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useMemo, useState } from "react";
import type { ReplyOf } from "@/lib/api/endpoints";
import { plural } from "@/lib/common/words";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { isShownDown } from "@/lib/model/rabbits/states";
import { SelectionBar } from "../fleet/selection-bar";
import { useSelection } from "../fleet/use-selection";
import { addressOf, read, withQuery } from "../live/api";
import { usePushed } from "../live/hooks";
import { Button, buttonClass } from "../ui/button";
import { Link } from "../ui/link";
import { Failure, Notice } from "../ui/notice";
import { Heading } from "../ui/heading";
import { Hostlist } from "../ui/hostlist";
import { Empty } from "../ui/panel";
import { DriveFilters } from "./drive-filters";
import { DriveSummary } from "./drive-summary";
import { DriveTable, ROW_HEIGHT } from "./drive-table";
import { DRIVE_VIEW, windowAround } from "./drive-view";
import { useRowWindow } from "./use-row-window";

function Count({ drives, statuses }: ReplyOf<"drives">["fleet"]) {
  return (
    <>
      The fleet has {plural(drives, "drive")}, not counting empty slots.{" "}
      {statuses.map(({ value, drives: count }) => (
        <span key={value}>
          <Link href={withQuery("/drives", { status: value })}>
            {plural(count, "is", "are")} {value}
          </Link>
          .{" "}
        </span>
      ))}
    </>
  );
}

export function DrivesScreen({ first: initial }: { first: ReplyOf<"drives"> | undefined }) {
  const [view, setView] = useQueryStates(DRIVE_VIEW);
  const [total, setTotal] = useState(initial?.total ?? 0);
  const [ref, first, last] = useRowWindow(total, ROW_HEIGHT);
  const fields = { ...view, ...windowAround(first) };
  const path = addressOf("/drives", fields);
  const [initialPath] = useState(path);
  const { data, error } = useQuery({
    queryKey: ["fetched", "fleet", path],
    queryFn: () => read("/drives", fields),
    initialData: path === initialPath ? initial : undefined,
    placeholderData: keepPreviousData,
  });
  // The window depends on the length of the list, and the request on the window.
  if (data && data.total !== total) setTotal(data.total);

  const rows = usePushed("rows");
  const down = new Set(rows.filter(isShownDown).map(({ name }) => name));
  const hostlist = data?.rabbits ?? "";
  const rabbits = useMemo(() => expandHostlist(hostlist), [hostlist]);
  const [selected, picker] = useSelection();
  const filtered = Boolean(view.rabbit || view.firmware || view.status || view.serial || view.minWear);

  return (
    <>
      <Heading title="Drives">{data && <Count {...data.fleet} />}</Heading>
      {data && data.fleet.unreported.length > 0 && (
        <Notice tone="warn">
          The drives of <Hostlist link of={data.fleet.unreported} /> are unknown, as NNF has not reported them.
        </Notice>
      )}
      {data && <DriveSummary {...data.fleet} />}
      <DriveFilters view={view} fleet={data?.fleet} onChange={setView} />
      <Failure error={error} />
      <div className="flex min-h-8 flex-wrap items-center gap-2">
        <output className="text-muted">
          {data ? `${plural(data.total, "drive")} in ${plural(rabbits.length, "rabbit")}` : !error && "Loading…"}
        </output>
        {filtered && (
          <Button look="quiet" onClick={() => void setView(null)}>
            Clear the filter
          </Button>
        )}
        {data && total > 0 && (
          <a href={addressOf("/drives.csv", view)} download className={`${buttonClass()} ml-auto`}>
            <Download aria-hidden /> Export CSV
          </a>
        )}
      </div>
      <div ref={ref}>
        {data?.total === 0 && (
          <Empty>{filtered ? "No drive matches the filter." : "No rabbit has reported a drive."}</Empty>
        )}
        {data && total > 0 && (
          <DriveTable key={JSON.stringify(view)} reply={data} {...{ first, last, rabbits, down, selected, picker }} />
        )}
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
