"use client";
import clsx from "clsx";
import { Download, Printer } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { addressOf } from "@/components/live/api";
import { useRead } from "@/components/live/hooks";
import { Button, buttonClass } from "@/components/ui/controls/button";
import { useZone } from "@/components/ui/text/clock";
import { Heading } from "@/components/ui/heading";
import { Failure } from "@/components/ui/notice";
import { Empty } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";
import { LostTime } from "./lost-time";
import { PeriodForm } from "./period-form";
import { ReportFigures } from "./report-figures";
import { FailedDrives, Faults, RabbitsOut } from "./report-tables";
import { SpaceUsed } from "./space-used";

export function ReportScreen() {
  const [chosen, setUrl] = useQueryStates({ since: parseAsString, until: parseAsString });
  const { data, error } = useRead("activity", "/report", { ...chosen, zone: useZone() });
  const report = error ? undefined : data;
  const actions = report && (
    <div className="flex gap-2 print:hidden">
      <a
        download
        className={buttonClass()}
        href={addressOf("/report.csv", { since: report.since, until: report.until })}
      >
        <Download aria-hidden /> Export CSV
      </a>
      <Button onClick={() => print()}>
        <Printer aria-hidden /> Print
      </Button>
    </div>
  );
  return (
    <>
      <Heading title="Report" actions={actions}>
        {report && (
          <>
            <Time at={report.since} /> to <Time at={report.until} />
          </>
        )}
      </Heading>
      <PeriodForm chosen={chosen} onChoose={(period) => void setUrl(period)} />
      <Failure error={error} />
      {!report && !error && <Empty>Loading…</Empty>}
      {report && <ReportFigures report={report} />}
      {report && report.availability !== null && (
        <div className="grid gap-3 *:break-inside-avoid lg:grid-cols-2">
          <LostTime report={report} />
          <SpaceUsed report={report} />
        </div>
      )}
      {report && (
        <>
          <div
            className={clsx(
              "grid items-start gap-3 empty:hidden",
              report.drives.length > 0 && "xl:grid-cols-[8fr_5fr]",
            )}
          >
            <Faults report={report} />
            <FailedDrives report={report} />
          </div>
          <RabbitsOut report={report} />
        </>
      )}
    </>
  );
}
