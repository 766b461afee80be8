// How the list of problems is cut into lines, so that one fault on a whole cabinet reads as one.
import { groupBy, unique } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { idOf, inOrder, keyIn, type Problem } from "./problem";

const MOST_JOBS_NAMED = 3;
const isStuckJob = ({ code }: Problem) => code === "job-stuck";

function merged(first: Problem, same: Problem[]): Problem {
  if (same.length === 1) return first;
  const keys = same.map(({ id }) => keyIn(id));
  const earliest = (field: "since" | "began") => same.flatMap((one) => one[field] ?? []).sort()[0];
  const line = {
    ...first,
    since: earliest("since") ?? first.since,
    began: earliest("began") ?? null,
    hurts: unique(same.flatMap(({ hurts }) => hurts)),
    jobs: unique(same.flatMap(({ jobs }) => jobs)),
  };
  if (first.rabbit) {
    const rabbit = compressHostlist(keys);
    return { ...line, id: idOf(rabbit, first.code), rabbit, path: `/?q=${encodeURIComponent(rabbit)}` };
  }
  const subject = plural(same.length, "job");
  const words = { subject, text: `${subject} are stuck`, remedy: "Each job's page names what holds it." };
  return { ...line, ...words, id: idOf(keys.join(), first.code), path: "/jobs?stuck=true" };
}

/** Problems can share a line only if all that people have said of them is the same, or the line would hide some of it. */
const standingKey = ({ urgent, seen, ack, notes }: Problem) =>
  JSON.stringify([urgent, seen, ack?.by, ack?.note, ack?.until, notes.map(({ by, text }) => [by, text])]);

/** Equal problems make one line, whose `rabbit` is a hostlist and whose `id` names them all. So do many stuck jobs. */
export function linesOf(problems: Problem[]): Problem[] {
  const stuckJobs = groupBy(problems.filter(isStuckJob), standingKey);
  function lineKey(problem: Problem) {
    const { id, code, rabbit, text, remedy } = problem;
    const standing = standingKey(problem);
    if (rabbit) return [code, text, remedy, standing].join("\n");
    return isStuckJob(problem) && (stuckJobs.get(standing)?.length ?? 0) > MOST_JOBS_NAMED ? standing : id;
  }
  return [...groupBy(inOrder(problems), lineKey).values()].flatMap((same) => (same[0] ? merged(same[0], same) : []));
}
