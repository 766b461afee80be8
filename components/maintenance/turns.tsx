import { groupBy } from "@/lib/common/collections";
import { acts, type Plan, type PlanStep } from "@/lib/maintenance/planning/plan";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Time } from "@/components/ui/text/time";
import { Term } from "./terms-line";

/**
 * The drain buffer spaces out the starts, so each rabbit has its own time. The first few and the last show the pace.
 */
const MOST_TIMES = 4;

const awaitsTurn = ({ findings }: PlanStep) =>
  findings.some(({ code }) => code === "waits-for-slot" || code === "drain-buffer");

/** Who goes now and who later, where the rabbits of a batch do not all begin together. */
export function Turns({ plan: { rabbits } }: { plan: Plan }) {
  const acting = rabbits.filter(acts);
  const waiting = acting.filter(awaitsTurn);
  const first = acting.filter((step) => !waiting.includes(step));
  const untimed = waiting.filter((step) => !step.expectedAt);
  const times = [...groupBy(waiting, ({ expectedAt }) => expectedAt)]
    .flatMap(([time, steps]) => (time ? { time, steps } : []))
    .sort((a, b) => a.time.localeCompare(b.time));
  if (waiting.length === 0 || (first.length === 0 && times.length === 0)) return null;
  const last = times.length > MOST_TIMES ? times.at(-1) : undefined;
  const shownTimes = last ? [...times.slice(0, MOST_TIMES - 1), last] : times;
  return (
    <dl className="flex flex-wrap gap-x-5 gap-y-0.5">
      {first.length > 0 && (
        <Term label="Now">
          <Hostlist of={first} />
        </Term>
      )}
      {shownTimes.map(({ time, steps }) => (
        <Term key={time} label={time === last?.time ? "Last" : "Then"}>
          <Hostlist of={steps} /> <Time at={time} as="from-now" />
        </Term>
      ))}
      {untimed.length > 0 && (
        <Term label="In turn">
          <Hostlist of={untimed} />
        </Term>
      )}
    </dl>
  );
}
