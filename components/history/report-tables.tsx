import { type ReactNode, useState } from "react";
import { duration } from "@/lib/common/words";
import { hours } from "@/lib/history/figures";
import type { Report } from "@/lib/history/whole-report";
import { withQuery } from "../live/api";
import { Button } from "../ui/button";
import { Hostlist } from "../ui/hostlist";
import { Link } from "../ui/link";
import { Meter } from "../ui/meter";
import { Empty, Panel } from "../ui/panel";
import { Table } from "../ui/table";
import { Time } from "../ui/time";

const ROWS_AT_FIRST = 8;
const SHORT_HOSTLIST = 24;

type Props<Item> = { title: string; none: string; items: Item[]; columns: Record<string, (item: Item) => ReactNode> };

/** The items come worst first, so the first few say the most. */
function TopTable<Item>({ title, none, items, columns }: Props<Item>) {
  const [isWhole, setWhole] = useState(false);
  const toggle = items.length > ROWS_AT_FIRST && (
    <Button look="quiet" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Show fewer" : `Show all ${items.length.toLocaleString("en-US")}`}
    </Button>
  );
  return (
    <Panel title={title} aside={toggle} className="[&_tr]:break-inside-avoid">
      {items.length === 0 ? (
        <Empty>{none}</Empty>
      ) : (
        <Table items={isWhole ? items : items.slice(0, ROWS_AT_FIRST)} noun={title} columns={columns} />
      )}
    </Panel>
  );
}

const Count = ({ count, most }: { count: number; most: number }) => (
  <span className="flex items-center gap-2">
    <span className="min-w-5">{count.toLocaleString("en-US")}</span>
    <Meter share={count / most} className="w-16" />
  </span>
);

const lasting = (seconds: number | null) =>
  seconds !== null && <span className="whole">{duration(seconds * 1000)}</span>;

export function Faults({ report: { problems, since, until } }: { report: Report }) {
  return (
    <TopTable
      title="Faults"
      none="No problem was open."
      items={problems}
      columns={{
        Fault: ({ label }) => label,
        Times: ({ count }) => <Count count={count} most={problems[0]?.count ?? count} />,
        "Still open": ({ open }) => open > 0 && open.toLocaleString("en-US"),
        Closed: ({ code, count, open }) =>
          count > open && (
            <Link href={withQuery("/problems", { code, since, until })}>{(count - open).toLocaleString("en-US")}</Link>
          ),
        "Median to mend": ({ medianSecondsToMend }) => lasting(medianSecondsToMend),
        Longest: ({ longestSecondsToMend }) => lasting(longestSecondsToMend),
        Rabbits: ({ rabbits }) => rabbits.length > 0 && <Hostlist link of={rabbits} longest={2 * SHORT_HOSTLIST} />,
      }}
    />
  );
}

export function RabbitsOut({ report: { rabbits, since, until } }: { report: Report }) {
  const inRecord = (rabbit: string) => withQuery("/audit", { rabbit, since, until });
  return (
    <TopTable
      title="Out most often"
      none="No rabbit was seen to be out."
      items={rabbits}
      columns={{
        Rabbit: ({ name }) => <Hostlist link of={[name]} />,
        Outages: ({ name, outages }) => <Link href={inRecord(name)}>{outages}</Link>,
        Faults: ({ problems }) => problems > 0 && problems,
        "Hours out": ({ outSeconds }) => hours(outSeconds),
        "To faults": ({ faultSeconds }) => faultSeconds > 0 && hours(faultSeconds),
        Latest: ({ lastCause, lastReason }) => (
          <>
            {lastCause} {lastReason && <span className="ml-1 text-muted">{lastReason}</span>}
          </>
        ),
      }}
    />
  );
}

const Known = ({ text }: { text: string | null }) =>
  text === null ? <span className="text-muted">Unknown</span> : <span className="whole">{text}</span>;

function Failures({ failures }: Pick<Report["drives"][number], "failures">) {
  return (
    <details>
      <summary className="text-accent">{failures.length === 1 ? "The drive" : "The drives"}</summary>
      <ul className="space-y-1 pt-1">
        {failures.map(({ time, rabbit, slot, serialNumber }, at) => (
          <li key={at} className="flex flex-wrap gap-x-3">
            <Hostlist link of={[rabbit]} /> {slot && <span className="whole">slot {slot}</span>}{" "}
            {serialNumber && <span className="whole">{serialNumber}</span>}{" "}
            <span className="text-muted">
              <Time at={time} />
            </span>
          </li>
        ))}
      </ul>
    </details>
  );
}

export function FailedDrives({ report: { drives } }: { report: Report }) {
  return (
    <TopTable
      title="Failed drives"
      none="No drive was seen to fail."
      items={drives}
      columns={{
        Model: ({ model }) => <Known text={model} />,
        Firmware: ({ firmware }) => <Known text={firmware} />,
        Failed: ({ count }) => <Count count={count} most={drives[0]?.count ?? count} />,
        "Working now": ({ inFleet }) => inFleet?.toLocaleString("en-US"),
        Which: ({ failures }) => <Failures failures={failures} />,
      }}
    />
  );
}
