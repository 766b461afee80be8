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
  /** Further buttons for a problem, such as those that carry out its remedy. */
  actionsFor?: (problem: Problem) => ReactNode;

  /** The hostlist or the subject that the page is about, which a card need not repeat. */
  of: string;
};

/** The Workflows that a card links to after its remedy. */
function jobsToLink({ code, parts, jobs }: Problem): string[] {
  if (code === "holds-up-job") return parts;
  return code === "job-stuck" && jobs.length > 1 ? jobs : [];
}

function ProblemCard({ problem, actionsFor, of }: Extras & { problem: Problem }) {
  const { rabbit, text, remedy, command, cost, seen, ack } = problem;
  const mark = markOf(problem);
  const { tone, Icon, words } = MARKS[mark];
  const holdsUp = jobsToLink(problem);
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

/**
 * A card's key is its problem's code, and not its id, which changes when rabbits join or leave a merged problem. A new
 * key would discard what is being typed in the card.
 */
export const ProblemCards = ({ problems, ...extras }: Extras & { problems: Problem[] }) =>
  problems.map((problem, at) => {
    const nth = problems.slice(0, at).filter(({ code }) => code === problem.code).length;
    return <ProblemCard key={`${problem.code} ${nth}`} problem={problem} {...extras} />;
  });
