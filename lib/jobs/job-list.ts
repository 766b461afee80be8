// Which jobs a request asks for, and in what order.
import { namesJob } from "@/lib/model/jobs/job-ids";
import { rabbitsNamed } from "@/lib/model/objects/rabbits-named";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import type { Entry } from "./job-board";
import type { JobView } from "./job-view";

export type JobFilter = { id?: string; user?: string; rabbit?: string; state?: string; stuck?: boolean };

/** Stuck ones first, and then those that have been longest in their state. */
export const inOrder = (entries: Entry[]) =>
  entries.toSorted(
    ({ view: a }, { view: b }) => Number(b.stuck) - Number(a.stuck) || Date.parse(a.since) - Date.parse(b.since),
  );

export function filterJobs(
  index: ObjectIndex,
  entries: Entry[],
  { id, user, rabbit, state, stuck }: JobFilter,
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
      (rabbits === null || facts.rabbits.some((name) => rabbits.has(name))),
  );
  return inOrder(matching).map(({ view }) => view);
}
