import { duration } from "@/lib/common/words";
import { isOfOperation } from "@/lib/model/problems/checks";
import { lastingOf, type Problem, startOf, textAfterName } from "@/lib/model/problems/problem";
import { withQuery } from "@/components/live/api";
import { useRead } from "@/components/live/hooks";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Person } from "@/components/ui/text/person";
import { Prose } from "@/components/ui/text/prose";
import { Link } from "@/components/ui/controls/link";
import { Panel } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";
import { JobsHit, Notes } from "./notes";

const MOST_ON_A_RABBITS_PAGE = 5;

function ClosedLine({ problem, isNamed }: { problem: Problem; isNamed: boolean }) {
  const { rabbit, subject, path, closed } = problem;
  const lasted = duration(lastingOf(problem));
  const endedByItself = isOfOperation(problem) ? "Over" : "Mended";
  return (
    <li className="gap-x-4 px-4 py-2 sm:flex">
      <span className="block min-w-34 shrink-0 text-muted">
        <Time at={startOf(problem)} />
      </span>{" "}
      <div className="min-w-0 grow space-y-1">
        <p>
          {isNamed && <Link href={path}>{rabbit ? <Hostlist of={rabbit} /> : subject}</Link>}{" "}
          <Prose text={textAfterName(problem)} />
        </p>
        <JobsHit problem={problem} />
        <Notes problem={problem} />
      </div>{" "}
      <span className="shrink-0 text-muted">
        {closed?.by ? (
          <>
            Closed by <Person name={closed.by} />
          </>
        ) : (
          endedByItself
        )}{" "}
        after <span className="whole">{lasted}</span>
      </span>
    </li>
  );
}

export const ClosedList = ({ problems, isNamed }: { problems: Problem[]; isNamed: boolean }) => (
  <ul className="panel divide-y">
    {problems.map((problem) => (
      <ClosedLine key={problem.number} problem={problem} isNamed={isNamed} />
    ))}
  </ul>
);

/** A rabbit's most recently closed problems. Draws nothing if it has none. */
export function ClosedOnRabbit({ name }: { name: string }) {
  const { data } = useRead("activity", "/problems", { rabbit: name, closed: "true" });
  if (!data?.problems.length) return null;
  const oldest = data.problems.at(-1)?.since;
  const all = <Link href={withQuery("/problems", { rabbit: name, since: oldest })}>All of them</Link>;
  return (
    <Panel title="Closed problems" aside={data.problems.length > MOST_ON_A_RABBITS_PAGE && all}>
      <ClosedList problems={data.problems.slice(0, MOST_ON_A_RABBITS_PAGE)} isNamed={false} />
    </Panel>
  );
}
