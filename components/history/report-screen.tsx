"use client";
import { Download, Printer } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { plural } from "@/lib/common/words";
import type { Report } from "@/lib/history/report";
import { hours, percent, plannedAndFaults } from "@/lib/history/figures";
import { addressOf, withQuery } from "../live/api";
import { useRead } from "../live/hooks";
import { RabbitNames } from "../rabbit/rabbit-names";
import { Button, buttonClass } from "../ui/button";
import { Link } from "../ui/link";
import { Failure } from "../ui/notice";
import { Empty, Heading, Section } from "../ui/section";
import { Table } from "../ui/table";
import { Clock } from "../ui/time";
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
        From <Clock time={since} /> to <Clock time={until} />, in your own zone.{" "}
        {seconds.unknown > 0 &&
          `Warren was not watching for ${hours(seconds.unknown)} rabbit-hours, which count neither way. `}
        {historyBegins && historyBegins > since && (
          <>
            The history begins at <Clock time={historyBegins} />.
          </>
        )}
      </p>
    </div>
  );
}

function Losses({ report: { since, until, seconds, causes, rabbits } }: { report: Report }) {
  return (
    <div className="grid items-start gap-x-6 gap-y-4 [&_tr]:break-inside-avoid lg:grid-cols-[24rem_minmax(0,1fr)]">
      <Section title="Rabbit-hours lost by cause">
        <Table
          items={causes}
          noun="time lost"
          columns={{
            Cause: ({ cause, label }) => <Swatch state={cause}>{label}</Swatch>,
            Hours: (cause) => hours(cause.seconds),
            Share: (cause) => `${Math.round((100 * cause.seconds) / seconds.out) || "< 1"}%`,
          }}
        />
      </Section>
      <Section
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
              <span className="wrap-anywhere">{lastReason ? `${lastCause}: ${lastReason}` : lastCause}</span>
            ),
          }}
        />
      </Section>
    </div>
  );
}

function Problems({ report: { problems, since, until } }: { report: Report }) {
  if (problems.length === 0) return null;
  return (
    <Section
      title="Problems that were open"
      aside={<Link href={withQuery("/problems", { since, until })}>The closed ones</Link>}
    >
      <Table
        items={problems}
        noun="problems"
        columns={{
          Problem: ({ code }) => PROBLEM_LABELS[code],
          Count: ({ count }) => count,
          Rabbits: ({ rabbits }) => rabbits.length > 0 && <RabbitNames names={rabbits} />,
        }}
      />
    </Section>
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
          <Section title="Rabbit-hours lost over time">
            <ReportChart report={report} />
          </Section>
          <Losses report={report} />
        </>
      )}
      {report && <Problems report={report} />}
    </>
  );
}
