import clsx from "clsx";
import type { ReactNode } from "react";
import { jobIdFor, jobPath } from "@/lib/model/jobs/job-ids";
import { type Problem, startOf } from "@/lib/model/problems/problem";
import { Remedy } from "@/components/rabbit/remedy";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";
import { TONES } from "@/components/ui/tones";
import { NoteBox, ProblemControls } from "./controls";
import { markOf, MARKS } from "./marks";
import { JobsHit, Notes } from "./notes";

const FRAMES = { urgent: "border-bad", open: "border-warn", known: "border-dashed border-warn" };

type Extras = {
  /** Buttons that deal with it, where the page has any. */
  actionsFor?: (problem: Problem) => ReactNode;

  /** The hostlist or the subject that the page is about, which a card need not repeat. */
  of: string;
};

function ProblemCard({ problem, actionsFor, of }: Extras & { problem: Problem }) {
  const { rabbit, text, remedy, command, cost, seen, ack, code, jobs } = problem;
  const mark = markOf(problem);
  const { tone, Icon, words } = MARKS[mark];
  const holdsUp = code === "holds-up-job" ? problem.parts : code === "job-stuck" && jobs.length > 1 ? jobs : [];
  return (
    <article aria-label={text} className={clsx("panel space-y-2 px-4 py-3", FRAMES[mark])}>
      <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2 has-[form]:*:basis-full">
        <div className="flex min-w-0 grow basis-80 flex-wrap items-baseline gap-x-3 sm:pt-1.5">
          <h2 className={clsx("min-w-0 font-semibold", TONES[tone])}>
            <Icon aria-label={words} className="mr-1.5 inline size-4 align-[-0.2em]" />
            {rabbit && rabbit !== of && (
              <>
                <Hostlist of={rabbit} />:{" "}
              </>
            )}
            <Prose text={text} />
          </h2>{" "}
          <p className="text-muted">
            {!("ages" in problem) && (
              <>
                Since <Time at={startOf(problem)} />
              </>
            )}
            {ack && " · Known"}
            {ack?.until && (
              <>
                {" "}
                until <Time at={ack.until} />
              </>
            )}
            {!seen && (
              <span title="Something hides it at the moment, such as a power-off or a drain. It stays until it is seen mended.">
                {" "}
                · As last seen
              </span>
            )}
          </p>
        </div>
        <ProblemControls problem={problem}>{actionsFor?.(problem)}</ProblemControls>
      </div>
      <p>
        <Remedy text={remedy} command={command} cost={cost} />
        {holdsUp.map((workflow) => (
          <Link key={workflow} href={jobPath({ workflow })} className="link whole mr-2">
            {jobIdFor(workflow)}
          </Link>
        ))}
      </p>
      <JobsHit problem={problem} />
      <Notes problem={problem} />
      <NoteBox problem={problem} />
    </article>
  );
}

/** A card goes by its code, and not by its id, which changes with its rabbits. So what is typed in it stays. */
export const ProblemCards = ({ problems, ...extras }: Extras & { problems: Problem[] }) =>
  problems.map((problem, at) => {
    const nth = problems.slice(0, at).filter(({ code }) => code === problem.code).length;
    return <ProblemCard key={`${problem.code} ${nth}`} problem={problem} {...extras} />;
  });
