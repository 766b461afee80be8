// Warnings for jobs and file systems. They are worked out from the problems of the rabbits that those depend on.
import { isNodeDown } from "@/lib/model/pods/pods";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { CHECKS } from "./checks";
import type { Problem } from "./problem";

const weightOf = ({ harm, urgent }: Problem) => (harm === "stops-jobs" ? 2 : 0) + Number(urgent);

/**
 * The rabbit's problems that affect this Workflow, the gravest first. With no `workflow`, those that affect everything
 * on the rabbit, and not just the jobs on certain computes.
 */
export const problemsFor = (problems: Problem[], workflow?: string) =>
  problems
    .filter(({ code, hurts }) => {
      const { toDependents, cutsOff } = CHECKS[code];
      return toDependents && (!cutsOff || hurts.includes(workflow ?? ""));
    })
    .sort((a, b) => weightOf(b) - weightOf(a));

/**
 * What is wrong with the rabbit for a job or file system, to follow its name ("is offline"), or null. A planned
 * power-off or drain opens no problem but stops jobs all the same, so those are tested first.
 */
export function troubleFrom(rabbit: Rabbit | null, problems: Problem[], workflow?: string): string | null {
  if (!rabbit || rabbit.retired) return "is missing";
  if (isNodeDown(rabbit)) return "is offline";
  if (rabbit.drained) return "is drained";
  const [gravest] = problemsFor(problems, workflow);
  return (gravest && CHECKS[gravest.code].toDependents?.(gravest)) ?? null;
}

/** A sentence on why the rabbit's jobs may not finish, or null where nothing is in their way. */
export function whyJobsStall(rabbit: Rabbit, problems: Problem[]): string | null {
  const stalling = problems.filter(({ code, harm }) => harm === "stops-jobs" || CHECKS[code].cutsOff);
  const [trouble] = rabbit.jobs?.flatMap(({ workflow }) => troubleFrom(rabbit, stalling, workflow) ?? []) ?? [];
  if (!trouble) return null;
  return `Its jobs ${isNodeDown(rabbit) || rabbit.drained ? "cannot" : "may not"} finish while it ${trouble}.`;
}
