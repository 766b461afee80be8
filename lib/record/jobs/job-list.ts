// Which jobs a request asks for, and in what order.
import { namesJob } from "@/lib/model/jobs/job-ids";
import { JOB_STATES } from "@/lib/model/jobs/job-words";
import { rabbitsNamed } from "@/lib/model/objects/rabbits-named";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import type { BoardJob } from "./job-board";
import type { JobView } from "./job-view";

export type JobFilter = {
  id?: string;
  user?: string;
  rabbit?: string;
  state?: string;
  stuck?: boolean;
  atRisk?: boolean;
};

/** The job is not stuck, but something that it depends on has a fault. */
export const isAtRisk = ({ stuck, warning }: Pick<JobView, "stuck" | "warning">) => !stuck && warning !== null;

/** Stuck ones first, then those at risk, and among equals those that have been longest in their state. */
export const inOrder = (entries: BoardJob[]) =>
  entries.toSorted(
    ({ view: a }, { view: b }) =>
      Number(b.stuck) - Number(a.stuck) ||
      Number(isAtRisk(b)) - Number(isAtRisk(a)) ||
      Date.parse(a.since) - Date.parse(b.since),
  );

export function filterJobs(
  index: ObjectIndex,
  entries: BoardJob[],
  { id, user, rabbit, state, stuck, atRisk }: JobFilter,
): JobView[] {
  const isNamed = id === undefined ? () => true : namesJob(id);
  const rabbits = rabbit === undefined ? null : rabbitsNamed(index, rabbit);
  const isTheirs = (view: JobView) =>
    user === undefined ||
    (/^\d+$/.test(user) && view.user === Number(user)) ||
    view.userName?.toLowerCase() === user.toLowerCase();
  const matching = entries.filter(
    ({ view, facts }) =>
      isNamed(view) &&
      isTheirs(view) &&
      (state === undefined || view.state.toLowerCase() === state) &&
      (stuck === undefined || view.stuck === stuck) &&
      (atRisk === undefined || isAtRisk(view) === atRisk) &&
      (rabbits === null || facts.rabbits.some((name) => rabbits.has(name))),
  );
  return inOrder(matching).map(({ view }) => view);
}

export const countsByState = (views: JobView[]) =>
  JOB_STATES.map((state) => {
    const inState = views.filter((view) => view.state === state);
    return { state, jobs: inState.length, stuck: inState.filter(({ stuck }) => stuck).length };
  });
