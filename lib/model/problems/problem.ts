// The one list behind Needs attention, `warren status`, the webhook and the metrics, and how it is cut into lines.
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";

/** `implied` stands for a person having taken the rabbit out, with the reason as the note. */
export type Ack = { by: string; note: string; since: string; until: string | null; implied?: true };

export type Problem = {
  /** `KEY:CODE`, where the key names the rabbit, job, file system, operation or part of the set-up. */
  id: string;
  code: string;
  urgent: boolean;
  rabbit: string | null;
  /** Of a problem that is about no rabbit: the start of `text`, which names what it is about. */
  subject: string | null;
  /** The page of what it is about. */
  path: string;
  /** One line, without a full stop. */
  text: string;
  remedy: string;
  /** When Warren first saw it. */
  since: string;
  /** When it last worsened or came back from being known. Else the same as `since`. */
  raisedAt: string;
  /** When it began, where the cluster says so. */
  began: string | null;
  ack: Ack | null;
};

export const idOf = (key: string, code: string) => `${key}:${code}`;
export const keyIn = (id: string) => id.slice(0, Math.max(0, id.lastIndexOf(":")));

export const inOrder = <One extends Problem>(problems: One[]) =>
  problems.toSorted(
    (a, b) =>
      Number(b.urgent) - Number(a.urgent) ||
      Date.parse(b.raisedAt) - Date.parse(a.raisedAt) ||
      Date.parse(a.began ?? a.since) - Date.parse(b.began ?? b.since),
  );

const MOST_JOBS_NAMED = 3;
const isNewStuckJob = ({ code, ack }: Problem) => code === "job-stuck" && !ack;

function merged(first: Problem, same: Problem[]): Problem {
  if (same.length === 1) return first;
  const keys = same.map(({ id }) => keyIn(id));
  const times = (field: "since" | "began") => same.flatMap((one) => one[field] ?? []).sort()[0];
  const line = { ...first, since: times("since") ?? first.since, began: times("began") ?? null };
  if (first.rabbit) {
    const rabbit = compressHostlist(keys);
    return { ...line, id: idOf(rabbit, first.code), rabbit, path: `/?q=${encodeURIComponent(rabbit)}` };
  }
  const subject = plural(same.length, "job");
  const words = { subject, text: `${subject} are stuck`, remedy: "Each job's page names what holds it." };
  return { ...line, ...words, id: idOf(keys.join(), first.code), path: "/jobs?stuck=true" };
}

/** Equal problems make one line, whose `rabbit` is a hostlist and whose `id` names them all. So do many stuck jobs. */
export function linesOf(problems: Problem[]): Problem[] {
  const manyJobs = problems.filter(isNewStuckJob).length > MOST_JOBS_NAMED;
  function lineKey(problem: Problem) {
    const { id, code, urgent, rabbit, text, remedy, ack } = problem;
    if (rabbit) return [urgent, text, remedy, ack?.by, ack?.note, ack?.until].join("\n");
    return manyJobs && isNewStuckJob(problem) ? code : id;
  }
  return [...groupBy(inOrder(problems), lineKey).values()].flatMap((same) => (same[0] ? merged(same[0], same) : []));
}

/** Of a row: what nobody has acknowledged. */
export const openOn = <One extends { known: boolean }>({ attention }: { attention: One[] }) =>
  attention.filter(({ known }) => !known);
