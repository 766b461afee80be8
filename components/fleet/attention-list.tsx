import { replaceEqualDeep } from "@tanstack/react-query";
import { memo, type ReactElement } from "react";
import { groupBy } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/live/messages";
import { findingsOf } from "@/lib/peers/fleet-summary";
import { usePushed } from "../live/hooks";
import { RabbitNames } from "../rabbit/rabbit-names";
import { Remedy } from "../rabbit/remedy";
import { Empty, Section } from "../ui/section";
import { ShortList } from "../ui/short-list";
import { AttentionLine } from "./attention-line";
import { TroubleLine } from "./trouble-line";
import { useByRuns } from "./use-by-runs";

const SHOWN_AT_FIRST = 6;

type Found = ReturnType<typeof findingsOf>[number] & { name: string };

const problemsIn = (rows: FleetRow[], before?: Found[]) =>
  replaceEqualDeep(
    before,
    rows.flatMap((row) => findingsOf(row).map((problem) => ({ name: row.name, ...problem }))),
  );

export const AttentionList = ({ rows }: { rows: FleetRow[] }) => <Lines found={useByRuns(rows, problemsIn)} />;

const isUrgent = (line: ReactElement<{ urgent: boolean }>) => line.props.urgent;

const Lines = memo(function Lines({ found }: { found: Found[][] }) {
  const { ready, unreadable, troubles } = usePushed("overview");
  const ofRabbits = [...groupBy(found.flat(), ({ problem, remedy }) => problem + remedy).values()]
    .flatMap((same) => (same[0] ? [{ ...same[0], names: same.map(({ name }) => name) }] : []))
    .map(({ names, urgent, problem, remedy }) => (
      <AttentionLine key={problem + remedy} urgent={urgent}>
        <RabbitNames names={names} /> {problem}.{" "}
        <span className="text-muted">
          <Remedy text={remedy} />
        </span>
      </AttentionLine>
    ));
  const lines = [...troubles.map((trouble, at) => <TroubleLine key={at} {...trouble} />), ...ofRabbits].sort(
    (a, b) => Number(isUrgent(b)) - Number(isUrgent(a)),
  );
  if (lines.length > 0) return <ShortList title="Needs attention" lines={lines} atFirst={SHOWN_AT_FIRST} />;
  return (
    <Section title="Needs attention">
      <Empty>
        {ready && unreadable.length === 0
          ? "Nothing needs attention."
          : "Nothing needs attention in the part that Warren has read."}
      </Empty>
    </Section>
  );
});
