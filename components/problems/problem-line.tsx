import clsx from "clsx";
import { ChevronDown, CircleAlert, CircleCheck, OctagonAlert } from "lucide-react";
import { memo, useState } from "react";
import { type Problem, textAfterName } from "@/lib/model/problems/problem";
import { Remedy } from "../rabbit/remedy";
import { Link } from "../ui/link";
import { Time } from "../ui/time";
import { ProblemControls } from "./controls";
import { JobsHit, Notes } from "./notes";

export function ProblemIcon({ urgent, known }: { urgent: boolean; known?: boolean }) {
  if (known) return <CircleCheck aria-hidden className="mt-0.5 size-4 shrink-0 text-muted" />;
  if (urgent) return <OctagonAlert aria-label="Urgent" className="mt-0.5 size-4 shrink-0 text-bad" />;
  return <CircleAlert aria-hidden className="mt-0.5 size-4 shrink-0 text-warn" />;
}

export const Unseen = ({ problem }: { problem: Problem }) =>
  !problem.seen && (
    <span
      title="Something hides it at the moment, such as a power-off or a drain. It stays until it is seen mended."
      className="font-normal whitespace-nowrap text-muted"
    >
      {" "}
      As last seen.
    </span>
  );

/** One line, with its remedy a click away. */
export const ProblemLine = memo(function ProblemLine({ problem, isNew }: { problem: Problem; isNew?: boolean }) {
  const [open, setOpen] = useState(false);
  const { urgent, rabbit, subject, path, remedy, command, began, since, ack } = problem;
  return (
    <li className="px-3 py-1">
      <div className="flex items-start gap-x-2 max-sm:flex-wrap">
        <ProblemIcon urgent={urgent} known={ack !== null} />
        <Link href={path} className={clsx("link max-w-1/2 shrink-0 font-medium", !open && "truncate")}>
          {rabbit ?? subject}
        </Link>{" "}
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="flex min-w-0 grow gap-2 text-left max-sm:basis-full max-sm:pl-6"
        >
          <span className={clsx("grow", !open && "sm:truncate")}>
            {textAfterName(problem)}.<Unseen problem={problem} />
          </span>{" "}
          {isNew && (
            <span className="h-5 shrink-0 rounded-full bg-accent px-1.5 text-xs leading-5 font-medium text-panel">
              New
            </span>
          )}
          <span className="shrink-0 text-muted">
            <Time at={began ?? since} as="age" />
          </span>
          <ChevronDown aria-hidden className={clsx("mt-0.5 size-4 shrink-0 text-muted", open && "rotate-180")} />
        </button>
      </div>
      <div className="pl-6">
        <Notes problem={problem} />
        <div hidden={!open} className="space-y-1.5 py-1">
          <p className="text-muted">
            <Remedy text={remedy} command={command} />
          </p>
          <JobsHit problem={problem} />
          {open && <ProblemControls problem={problem} />}
        </div>
      </div>
    </li>
  );
});
