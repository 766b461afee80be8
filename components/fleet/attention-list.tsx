import { replaceEqualDeep } from "@tanstack/react-query";
import { CircleAlert, OctagonAlert } from "lucide-react";
import { memo, useState } from "react";
import { groupBy } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/live/messages";
import type { Attention } from "@/lib/rabbits/attention";
import { RabbitNames } from "../rabbit/rabbit-names";
import { Button } from "../ui/button";
import { Empty, Section } from "../ui/section";
import { useByRuns } from "./use-by-runs";

const SHOWN_AT_FIRST = 6;

function problemsOf({ attention, step }: FleetRow): Attention[] {
  if (step?.state !== "needs-answer") return attention;
  const problem = `The ${step.action} by ${step.actor} needs an answer`;
  return [
    { code: "needs-answer", urgent: true, problem, remedy: "Answer or cancel it under Operations." },
    ...attention,
  ];
}

type Problem = Attention & { name: string };

const problemsIn = (rows: FleetRow[], before?: Problem[]) =>
  replaceEqualDeep(
    before,
    rows.flatMap((row) => problemsOf(row).map((attention) => ({ name: row.name, ...attention }))),
  );

export const AttentionList = ({ rows }: { rows: FleetRow[] }) => <Lines found={useByRuns(rows, problemsIn)} />;

const Lines = memo(function Lines({ found }: { found: Problem[][] }) {
  const [all, setAll] = useState(false);
  const lines = [...groupBy(found.flat(), ({ problem, remedy }) => problem + remedy).values()]
    .flatMap((same) => (same[0] ? [{ ...same[0], names: same.map(({ name }) => name) }] : []))
    .sort((a, b) => Number(b.urgent) - Number(a.urgent));
  const toggle = lines.length > SHOWN_AT_FIRST && (
    <Button look="quiet" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show all ${lines.length}`}
    </Button>
  );
  return (
    <Section title="Needs attention" aside={toggle}>
      {lines.length === 0 ? (
        <Empty>Nothing needs attention.</Empty>
      ) : (
        <ul className="panel divide-y">
          {lines.slice(0, all ? undefined : SHOWN_AT_FIRST).map(({ names, urgent, problem, remedy }) => (
            <li key={problem + remedy} className="flex gap-2 px-3 py-1.5">
              {urgent ? (
                <OctagonAlert aria-label="Urgent" className="mt-0.5 size-4 shrink-0 text-bad" />
              ) : (
                <CircleAlert aria-hidden className="mt-0.5 size-4 shrink-0 text-warn" />
              )}
              <p className="min-w-0 wrap-anywhere">
                <RabbitNames names={names} /> {problem}. <span className="text-muted">{remedy}</span>
              </p>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
});
