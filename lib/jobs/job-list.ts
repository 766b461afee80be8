// Which jobs a request asks for, and in what order.
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { namesJob } from "@/lib/model/jobs/job-ids";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import type { Entry } from "./job-board";
import type { JobView } from "./job-view";

export type JobFilter = { id?: string; user?: string; rabbit?: string; state?: string; stuck?: boolean };

/** Stuck ones first, and then those that have been longest in their state. */
export const inOrder = (entries: Entry[]) =>
  entries.toSorted(
    ({ view: a }, { view: b }) => Number(b.stuck) - Number(a.stuck) || Date.parse(a.since) - Date.parse(b.since),
  );

/** A rabbit whose Storage is gone can still hold storage. */
export function rabbitsNamed(index: ObjectIndex, hostlist: string): Set<string> {
  const found = (name: string) =>
    index.tables.storages.get(name) || index.tables.servers.tagged(name).length > 0 ? name : undefined;
  const names = expandHostlist(hostlist);
  const unknown = names.filter((name) => !found(name));
  if (unknown.length === 0) return new Set(names);
  const described = unknown.slice(0, 10).map((name) => {
    const rabbit = index.rabbitOf(name);
    return rabbit ? `${name} (a compute of ${rabbit})` : name;
  });
  throw new Refusal(400, "unknown-rabbit", `No rabbit is called ${listed([...described, ...unknown.slice(10)], 10)}.`);
}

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
