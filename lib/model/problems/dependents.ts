// The trouble of a job or a file system is that of the rabbits that it depends on.
import { isNodeDown } from "@/lib/model/pods/pods";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { CHECKS } from "./checks";
import type { Problem } from "./problem";

const weightOf = ({ harm, urgent }: Problem) => (harm === "stops-jobs" ? 2 : 0) + Number(urgent);

/** Those of a rabbit's problems that bear on a job, or with no Workflow on all that it holds. The gravest come first. */
export const problemsFor = (problems: Problem[], workflow?: string) =>
  problems
    .filter(({ code, hurts }) => {
      const { toDependents, cutsOff } = CHECKS[code];
      return toDependents && (!cutsOff || hurts.includes(workflow ?? ""));
    })
    .sort((a, b) => weightOf(b) - weightOf(a));

/** Words that follow the rabbit's name, or null. A planned power-off or drain is no problem, but stops them too. */
export function troubleFrom(rabbit: Rabbit | null, problems: Problem[], workflow?: string): string | null {
  if (!rabbit || rabbit.retired) return "is missing";
  if (isNodeDown(rabbit)) return "is offline";
  if (rabbit.drained) return "is drained";
  const [gravest] = problemsFor(problems, workflow);
  return (gravest && CHECKS[gravest.code].toDependents?.(gravest)) ?? null;
}

/** A sentence, or null where nothing keeps the rabbit's jobs from their end. */
export function whyJobsStall(rabbit: Rabbit, problems: Problem[]): string | null {
  const stalling = problems.filter(({ code, harm }) => harm === "stops-jobs" || CHECKS[code].cutsOff);
  const [trouble] = rabbit.jobs?.flatMap(({ workflow }) => troubleFrom(rabbit, stalling, workflow) ?? []) ?? [];
  if (!trouble) return null;
  return `Its jobs ${isNodeDown(rabbit) || rabbit.drained ? "cannot" : "may not"} finish while it ${trouble}.`;
}
