import { duration } from "@/lib/common/words";
import { type Code, lastingOf, type Problem, startOf } from "@/lib/model/problems/problem";
import { useRead } from "@/components/live/hooks";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Failure } from "@/components/ui/notice";
import { Empty } from "@/components/ui/panel";
import { Prose } from "@/components/ui/text/prose";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/text/time";

type Props = { of: { code: Code } | { rabbit: string }; since: string; until: string };

/** The problems that were open at some time in the period, which is what a report counts. */
export function CountedProblems({ of, since, until }: Props) {
  const open = useRead("activity", "/problems", of);
  const closed = useRead("activity", "/problems", { ...of, closed: "true", since, until });
  const error = open.error ?? closed.error;
  if (error) return <Failure error={error} />;
  if (!open.data || !closed.data) return <Empty>Loading…</Empty>;
  return (
    <>
      <Table<Problem>
        items={[...open.data.problems.filter((problem) => problem.since < until), ...closed.data.problems]}
        noun="problems"
        columns={{
          Began: (problem) => <Time at={startOf(problem)} />,
          ...("code" in of && { Rabbit: ({ rabbit }) => rabbit && <Hostlist link of={[rabbit]} /> }),
          Problem: ({ text }) => <Prose text={text} />,
          Lasted: (problem) => (
            <span className="whitespace-nowrap">{problem.closed ? duration(lastingOf(problem)) : "Still open"}</span>
          ),
        }}
      />
      {closed.data.next && <p className="text-muted">For the older ones, choose a shorter period.</p>}
    </>
  );
}
