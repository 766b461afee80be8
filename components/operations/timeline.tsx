import { Flag } from "lucide-react";
import type { OperationView } from "@/lib/operations/views";
import { Link } from "../ui/link";
import { useMinute, useZone } from "../ui/clock";
import { Panel } from "../ui/panel";
import { Time } from "../ui/time";
import { operationPath, titleOf } from "./operation-words";
import { endOf, type Lane, laneOf, ticksOf } from "./time-axis";

const COLUMNS = "grid gap-x-4 gap-y-1 px-3 md:grid-cols-[24rem_minmax(0,1fr)]";

const tickLabel = (tick: Date) =>
  tick.toLocaleString(
    "en-US",
    tick.getHours() === 0 ? { month: "short", day: "numeric" } : { timeStyle: "short", hourCycle: "h23" },
  );

function NextEvents({ lane: { operation, open, due }, now }: { lane: Lane; now: number }) {
  const [next] = open;
  const time = (at: number) => <Time at={new Date(at).toISOString()} as="expected" />;
  return (
    <p className="text-xs text-muted">
      {operation.paused && "It is paused, and starts no rabbit until it is resumed. "}
      {next && next.from > now && !operation.paused && (
        <>
          {operation.window ? "Its window opens" : "It starts"} on {time(next.from)}.{" "}
        </>
      )}
      {next && next.from <= now && operation.window && <>Its window closes on {time(next.until)}. </>}
      {due !== null && <>It is due on {time(due)}.</>}
    </p>
  );
}

/** The operations that have a start time, a window or a due time ahead of them, soonest first. */
export function Timeline({ operations }: { operations: OperationView[] }) {
  const [now, zone] = [useMinute(), useZone()];
  const startOf = ({ open }: Lane) => open[0]?.from ?? now;
  const lanes = operations.flatMap((operation) => laneOf(operation, now) ?? []).sort((a, b) => startOf(a) - startOf(b));
  if (lanes.length === 0) return null;
  const end = endOf(lanes, now);
  const along = (time: number) => `${(100 * (Math.min(end, Math.max(now, time)) - now)) / (end - now)}%`;
  const ticks = ticksOf(now, end);
  return (
    <Panel title="Coming up" aside={<span className="text-muted">Times are in {zone}.</span>}>
      <div className="panel">
        <div aria-hidden className={`${COLUMNS} pt-2 text-xs text-muted`}>
          <p className="flex items-center gap-1.5 max-md:pb-1">
            <i className="h-2 w-4 rounded-xs bg-accent" /> Rabbits may go out
            <Flag className="ml-2 size-3.5 fill-current text-bad" /> Due
          </p>
          <div className="relative h-5 overflow-hidden">
            {ticks.map((tick) => (
              <span key={+tick} className="absolute h-5 border-l pl-1 whitespace-nowrap" style={{ left: along(+tick) }}>
                {tickLabel(tick)}
              </span>
            ))}
          </div>
        </div>
        <ul>
          {lanes.map((lane) => (
            <li key={lane.operation.id} className={`${COLUMNS} border-t`}>
              <div className="min-w-0 pt-1.5 md:pb-1.5">
                <p className="truncate">
                  <Link href={operationPath(lane.operation.id)}>{titleOf(lane.operation)}</Link> {lane.operation.reason}
                </p>
                <NextEvents lane={lane} now={now} />
              </div>
              <div aria-hidden className="relative min-h-7 *:absolute">
                {ticks.map((tick) => (
                  <i key={+tick} className="inset-y-0 border-l" style={{ left: along(+tick) }} />
                ))}
                {lane.open.map(({ from, until }) => (
                  <i
                    key={from}
                    className={`top-1/2 h-2.5 min-w-1 -translate-y-1/2 rounded-xs ${until === Infinity ? "bg-linear-to-r from-accent to-accent/15" : "bg-accent"}`}
                    style={{ left: along(from), width: `calc(${along(until)} - ${along(from)})` }}
                  />
                ))}
                {lane.due !== null && (
                  <Flag
                    className="top-1/2 -ml-0.5 size-5 -translate-y-3/4 fill-current text-bad"
                    style={{ left: along(lane.due) }}
                  />
                )}
              </div>
            </li>
          ))}
        </ul>
      </div>
    </Panel>
  );
}
