import type { ObjectIndex } from "./object-index";
import type { Kind, Link, WorkflowObject } from "./objects";

/** How a job depends on a rabbit: its own storage, its computes, or a persistent file system that it uses. */
export type JobLink = "storage" | "computes" | "persistent";

export type Job = Pick<WorkflowObject, "jobId" | "user" | "state" | "ready" | "since" | "error"> & {
  workflow: string;
  links: JobLink[];
  bytes: number;
};

/** Storage that waiting does not free. "leftover" belongs to a Workflow that no longer exists. */
export type StandingStorage = {
  kind: "persistent" | "system" | "leftover" | "other";
  name: string;
  bytes: number;
  fsType: string | null;
  /** File systems that use this one as their Lustre MGS. */
  mgsFor: string[];
};

export const JOB_KINDS = [
  "workflows",
  "servers",
  "computes",
  "persistentstorageinstances",
  "systemconfigurations",
] as const satisfies Kind[];

/** A job in Proposal counts too once it has been placed: it is seconds away from Setup. */
const isActive = ({ state, ready }: WorkflowObject) => !(state === "Teardown" && ready);

type Tie = { key: string; how: JobLink; bytes?: number };

/** Every Workflow that something ties to the rabbit, whether or not it exists or is active. */
export function jobTies(index: ObjectIndex, rabbit: string, computes = index.computesOf(rabbit)): Tie[] {
  const { tables } = index;
  const byStorage = tables.servers.tagged(rabbit).flatMap(({ owner, allocations }): Tie[] => {
    if (owner.kind === "workflow") return [{ key: owner.key, how: "storage", bytes: allocations[rabbit] }];
    const instance = owner.kind === "persistent" ? tables.persistentstorageinstances.get(owner.key) : undefined;
    return instance?.workflows.map((key) => ({ key, how: "persistent" })) ?? [];
  });
  const placed = computes.flatMap(({ name }) => tables.computes.tagged(name));
  return [...byStorage, ...placed.map(({ key }): Tie => ({ key, how: "computes" }))];
}

/** Null when any link that could tie a job to this rabbit cannot be read. */
export function jobsOn(index: ObjectIndex, rabbit: string, computes: Link[]): Job[] | null {
  const { readable, tables } = index;
  if (!readable.has("workflows") || !readable.has("servers") || !readable.has("computes")) return null;
  if (computes.length === 0 && !readable.has("systemconfigurations")) return null;
  const holdsPersistent = tables.servers.tagged(rabbit).some(({ owner }) => owner.kind === "persistent");
  if (holdsPersistent && !readable.has("persistentstorageinstances")) return null;

  const jobs = new Map<string, Job>();
  for (const { key, how, bytes = 0 } of jobTies(index, rabbit, computes)) {
    const workflow = tables.workflows.get(key);
    if (!workflow || !isActive(workflow)) continue;
    const { name, jobId, user, state, ready, since, error } = workflow;
    const job = jobs.get(key) ?? { workflow: name, jobId, user, state, ready, since, error, links: [], bytes: 0 };
    if (!job.links.includes(how)) job.links.push(how);
    job.bytes += bytes;
    jobs.set(key, job);
  }
  return [...jobs.values()].sort((a, b) => (a.workflow < b.workflow ? -1 : 1));
}

export function standingStorageOn({ readable, tables }: ObjectIndex, rabbit: string): StandingStorage[] | null {
  if (!readable.has("servers")) return null;
  return tables.servers
    .tagged(rabbit)
    .flatMap(({ owner, allocations }): StandingStorage[] => {
      const bytes = allocations[rabbit] ?? 0;
      const name = owner.key.slice(owner.key.indexOf("/") + 1);
      if (owner.kind === "workflow") {
        const orphaned = readable.has("workflows") && !tables.workflows.get(owner.key) && bytes > 0;
        return orphaned ? [{ kind: "leftover", name, bytes, fsType: null, mgsFor: [] }] : [];
      }
      const instance = owner.kind === "persistent" ? tables.persistentstorageinstances.get(owner.key) : undefined;
      return [{ kind: owner.kind, name, bytes, fsType: instance?.fsType ?? null, mgsFor: instance?.mgsFor ?? [] }];
    })
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
