"use client";
import { Download, Printer } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { plural } from "@/lib/common/words";
import type { Report } from "@/lib/history/report";
import { hours, percent, plannedAndFaults } from "@/lib/history/figures";
import { addressOf, withQuery } from "../live/api";
import { useRead } from "../live/hooks";
import { Button, buttonClass } from "../ui/button";
import { Link } from "../ui/link";
import { Failure } from "../ui/notice";
import { Table } from "../ui/table";
import { Heading } from "../ui/heading";
import { Hostlist } from "../ui/hostlist";
import { Empty, Panel } from "../ui/panel";
import { Time } from "../ui/time";
import { PeriodForm } from "./period-form";
import { PROBLEM_LABELS } from "./problem-labels";
import { ReportChart } from "./report-chart";
import { Swatch } from "./swatch";

const MOST_RABBITS = 15;

function Summary({ report: { since, until, availability, seconds, rabbits, historyBegins } }: { report: Report }) {
  return (
    <div className="panel space-y-1 px-3 py-2.5">
      <p className="text-base font-medium">
        {availability === null
          ? "Nothing is known of this period."
          : `Availability was ${percent(availability)}. ` +
            (seconds.out > 0
              ? `${hours(seconds.out)} rabbit-hours were lost, on ${plural(rabbits.length, "rabbit")}: ${plannedAndFaults(seconds)}.`
              : "No rabbit was seen to be out.")}
      </p>
      <p className="text-muted">
        From <Time at={since} /> to <Time at={until} />, in your own zone.{" "}
        {seconds.unknown > 0 &&
          `Warren was not watching for ${hours(seconds.unknown)} rabbit-hours, which count neither way. `}
        {historyBegins && historyBegins > since && (
          <>
            The history begins at <Time at={historyBegins} />.
          </>
        )}
      </p>
    </div>
  );
}

function Losses({ report: { since, until, seconds, causes, rabbits } }: { report: Report }) {
  return (
    <div className="grid items-start gap-x-6 gap-y-4 [&_tr]:break-inside-avoid lg:grid-cols-[24rem_minmax(0,1fr)]">
      <Panel title="Rabbit-hours lost by cause">
        <Table
          items={causes}
          noun="time lost"
          columns={{
            Cause: ({ cause, label }) => <Swatch state={cause}>{label}</Swatch>,
            Hours: (cause) => hours(cause.seconds),
            Share: (cause) => `${Math.round((100 * cause.seconds) / seconds.out) || "< 1"}%`,
          }}
        />
      </Panel>
      <Panel
        title="Out most often"
        aside={rabbits.length > MOST_RABBITS && <span className="text-muted">The CSV has all {rabbits.length}.</span>}
      >
        <Table
          items={rabbits.slice(0, MOST_RABBITS)}
          noun="outages"
          columns={{
            Rabbit: ({ name }) => <Link href={`/rabbits/${name}`}>{name}</Link>,
            Outages: ({ name, outages }) => (
              <Link href={withQuery("/audit", { rabbit: name, since, until })}>{outages}</Link>
            ),
            "Hours out": ({ outSeconds }) => hours(outSeconds),
            Latest: ({ lastCause, lastReason }) => (
              <span>{lastReason ? `${lastCause}: ${lastReason}` : lastCause}</span>
            ),
          }}
        />
      </Panel>
    </div>
  );
}

function Problems({ report: { problems, since, until } }: { report: Report }) {
  if (problems.length === 0) return null;
  return (
    <Panel
      title="Problems that were open"
      aside={<Link href={withQuery("/problems", { since, until })}>The closed ones</Link>}
    >
      <Table
        items={problems}
        noun="problems"
        columns={{
          Problem: ({ code }) => PROBLEM_LABELS[code],
          Count: ({ count }) => count,
          Rabbits: ({ rabbits }) => rabbits.length > 0 && <Hostlist link of={rabbits} />,
        }}
      />
    </Panel>
  );
}

export function ReportScreen() {
  const [chosen, setUrl] = useQueryStates({ since: parseAsString, until: parseAsString });
  const { data, error } = useRead("activity", "/report", chosen);
  const report = error ? undefined : data;
  return (
    <>
      <div className="flex flex-wrap items-start justify-between gap-3">
        <Heading title="Report">
          How much of the time the rabbits were in service, and what the rest was lost to.
        </Heading>
        {report && (
          <div className="flex gap-1.5 print:hidden">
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
        )}
      </div>
      <PeriodForm chosen={chosen} onChoose={(period) => void setUrl(period)} />
      <Failure error={error} />
      {!report && !error && <Empty>Loading…</Empty>}
      {report && <Summary report={report} />}
      {report && report.availability !== null && (
        <>
          <Panel title="Rabbit-hours lost over time">
            <ReportChart report={report} />
          </Panel>
          <Losses report={report} />
        </>
      )}
      {report && <Problems report={report} />}
    </>
  );
}
