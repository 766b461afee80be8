// Joins one job's watched objects: its Workflow, Servers, Computes and persistent file systems. `model/jobs/jobs.ts`
// follows the same links the other way, from a rabbit to its jobs.
import { present, unique } from "@/lib/common/collections";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { ServersObject, WorkflowObject } from "@/lib/model/objects/job-objects";
import type { ObjectIndex } from "@/lib/model/objects/object-index";

export type JobFacts = {
  workflow: WorkflowObject;
  servers: readonly ServersObject[];
  /** The Servers that NNF works on for it: its own, and those of the file systems that it is making or destroying. */
  workedOn: readonly ServersObject[];
  /** The keys of the file systems that it is destroying. */
  destroying: string[];
  /** Every rabbit that it depends on. */
  rabbits: string[];
  hostlist: string;
  /** Its computes. */
  hosts: string[];
  bytes: number;
  /** The names of the persistent file systems that it uses. */
  fileSystems: string[];
};

export const rabbitsIn = (servers: readonly ServersObject[]) =>
  unique(servers.flatMap(({ allocations }) => Object.keys(allocations)));

export const bytesIn = (servers: readonly ServersObject[]) =>
  servers.flatMap(({ allocations }) => Object.values(allocations)).reduce((sum, bytes) => sum + bytes, 0);

function objectsOf({ tables }: ObjectIndex, { key, state, destroys = [] }: WorkflowObject) {
  const toDestroy = state === "Proposal" ? [] : destroys.map((one) => tables.persistentstorageinstances.get(one));
  const used = unique([...tables.persistentstorageinstances.tagged(key), ...present(toDestroy)]);
  const withTheirMgs = [...used, ...used.flatMap((one) => tables.persistentstorageinstances.tagged(one.key))];
  return {
    used,
    own: tables.servers.tagged(`workflow/${key}`),
    shared: withTheirMgs.flatMap((one) => tables.servers.tagged(`persistent/${one.key}`)),
    computes: tables.computes.get(key),
  };
}

/** What `factsOf` depends on. While each of these is the same object as before, the facts need not be made anew. */
export function sourcesOf(index: ObjectIndex, workflow: WorkflowObject): unknown[] {
  const { used, own, shared, computes } = objectsOf(index, workflow);
  const { storages, systemconfigurations } = index.tables;
  return [workflow, computes, ...used, ...own, ...shared, storages.size, ...systemconfigurations.all()];
}

export function factsOf(index: ObjectIndex, workflow: WorkflowObject): JobFacts {
  const { used, own, shared, computes } = objectsOf(index, workflow);
  const hosts = computes?.hosts ?? [];
  // A job on a rabbit's own cores names the rabbit itself.
  const ofHosts = present(hosts.map((host) => index.tables.storages.get(host)?.key ?? index.rabbitOf(host)));
  const changed = used.filter(({ changedBy }) => changedBy === workflow.key);
  const destroying = changed.filter(({ state }) => state === "Destroying").map(({ key }) => key);
  // A file system that the job has made outlives it, so an ending job works only on those that it destroys.
  const worked = isEnding(workflow) ? destroying : changed.map(({ key }) => key);
  const rabbits = unique([...rabbitsIn(own), ...ofHosts, ...rabbitsIn(shared)]);
  return {
    workflow,
    servers: own,
    workedOn: [...own, ...shared.filter(({ owner }) => worked.includes(owner.key))],
    destroying,
    rabbits,
    hostlist: compressHostlist(rabbits),
    hosts,
    bytes: bytesIn(own),
    fileSystems: used.filter(({ workflows }) => workflows.includes(workflow.key)).map(({ name }) => name),
  };
}

export const isEnding = ({ state, deletedAt }: WorkflowObject) => state === "Teardown" || deletedAt !== undefined;

export const rabbitsWithStorage = (servers: readonly ServersObject[]) =>
  unique(servers.flatMap(({ allocations }) => Object.keys(allocations).filter((name) => allocations[name])));

/** The rabbits that, by the job's Servers, have yet to allocate or to free its storage. */
export function rabbitsBehind({ workflow, workedOn }: JobFacts): string[] {
  if (isEnding(workflow)) return rabbitsWithStorage(workedOn);
  return workflow.state === "Setup" ? unique(workedOn.flatMap(({ unready = [] }) => unready)) : [];
}
