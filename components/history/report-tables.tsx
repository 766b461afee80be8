import { type ReactNode, useState } from "react";
import { present } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import { hours } from "@/lib/record/history/figures";
import type { Report } from "@/lib/record/history/whole-report";
import { withQuery } from "@/components/live/api";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Meter } from "@/components/ui/meter";
import { Prose } from "@/components/ui/text/prose";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/text/time";
import { CountedProblems } from "./counted-problems";
import { CountedOutages } from "./outage-list";
import { Count, Counted, TopTable } from "./top-table";

const WithBar = ({ share, children }: { share: number; children: ReactNode }) => (
  <span className="flex items-center gap-1">
    {children}
    <Meter share={share} className="w-12" />
  </span>
);

const lasting = (seconds: number | null) =>
  seconds !== null && <span className="whitespace-nowrap">{duration(seconds * 1000)}</span>;

export function Faults({ report: { problems, since, until } }: { report: Report }) {
  const [opened, open] = useState<Report["problems"][number]>();
  return (
    <>
      <TopTable
        title="Faults"
        items={problems}
        columns={{
          Fault: ({ label }) => label,
          Times: (fault) => (
            <WithBar share={fault.count / (problems[0]?.count ?? 1)}>
              <Count count={fault.count} onOpen={() => open(fault)} />
            </WithBar>
          ),
          "Still open": (fault) => fault.open > 0 && fault.open.toLocaleString("en-US"),
          "Median to mend": ({ medianSecondsToMend }) => lasting(medianSecondsToMend),
          Longest: ({ longestSecondsToMend }) => lasting(longestSecondsToMend),
          Rabbits: ({ rabbits }) => rabbits.length > 0 && <Hostlist link of={rabbits} longest={22} />,
        }}
      />
      {opened && (
        <Counted title={opened.label} onClose={() => open(undefined)}>
          <CountedProblems of={{ code: opened.code }} since={since} until={until} />
        </Counted>
      )}
    </>
  );
}

export function RabbitsOut({ report: { rabbits, since, until } }: { report: Report }) {
  const [opened, open] = useState<{ name: string; list: "Outages" | "Faults" }>();
  return (
    <>
      <TopTable
        title="Out most often"
        items={rabbits}
        columns={{
          Rabbit: ({ name }) => <Hostlist link of={[name]} />,
          Outages: ({ name, outages }) => <Count count={outages} onOpen={() => open({ name, list: "Outages" })} />,
          Faults: ({ name, problems }) =>
            problems > 0 && <Count count={problems} onOpen={() => open({ name, list: "Faults" })} />,
          "Hours out": ({ outSeconds }) => hours(outSeconds),
          "Hours to faults": ({ faultSeconds }) => faultSeconds > 0 && hours(faultSeconds),
          Latest: ({ lastCause, lastReason }) => (
            <>
              {lastCause}{" "}
              <span className="ml-1 text-muted">
                <Prose text={lastReason ?? ""} />
              </span>
            </>
          ),
        }}
      />
      {opened && (
        <Counted title={`${opened.list} of ${opened.name}`} onClose={() => open(undefined)}>
          {opened.list === "Faults" ? (
            <CountedProblems of={{ rabbit: opened.name }} since={since} until={until} />
          ) : (
            <CountedOutages rabbit={opened.name} since={since} until={until} />
          )}
          <div>
            <Link href={withQuery("/audit", { rabbit: opened.name, since, until })}>Its record of this period</Link>
          </div>
        </Counted>
      )}
    </>
  );
}

const known = (text: string | null) => (text === null ? <span className="text-muted">Unknown</span> : text);

const FAILURE_COLUMNS: Record<string, (failure: Report["drives"][number]["failures"][number]) => ReactNode> = {
  Failed: ({ time }) => <Time at={time} />,
  Rabbit: ({ rabbit }) => <Hostlist link of={[rabbit]} />,
  Slot: ({ slot }) => known(slot),
  "Serial number": ({ serialNumber }) => known(serialNumber),
};

export function FailedDrives({ report: { drives } }: { report: Report }) {
  const [opened, open] = useState<Report["drives"][number]>();
  if (drives.length === 0) return null;
  const latest = drives.flatMap(({ failures }) => failures).sort((a, b) => b.time.localeCompare(a.time));
  return (
    <div className="grid min-w-0 gap-3">
      <TopTable
        title="Failed drives"
        items={drives}
        columns={{
          Model: ({ model }) => known(model),
          Firmware: ({ firmware }) => known(firmware),
          Failed: (kind) => (
            <WithBar share={kind.count / (drives[0]?.count ?? 1)}>
              <Count count={kind.count} onOpen={() => open(kind)} />
            </WithBar>
          ),
          "Working now": ({ inFleet }) => inFleet?.toLocaleString("en-US"),
        }}
      />
      <TopTable title="Latest to fail" items={latest} atFirst={4} columns={FAILURE_COLUMNS} />
      {opened && (
        <Counted
          title={present(["Failed drives", opened.model, opened.firmware]).join(" · ")}
          onClose={() => open(undefined)}
        >
          <Table items={opened.failures} noun="drives" columns={FAILURE_COLUMNS} />
        </Counted>
      )}
    </div>
  );
}
