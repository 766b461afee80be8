// One job's watched objects, joined. `model/jobs/jobs.ts` follows the same links the other way, from a rabbit.
import { present, unique } from "@/lib/common/collections";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { ServersObject, WorkflowObject } from "@/lib/model/objects/job-objects";
import type { ObjectIndex } from "@/lib/model/objects/object-index";

export type JobFacts = {
  workflow: WorkflowObject;
  servers: readonly ServersObject[];
  /** Every rabbit that it depends on. */
  rabbits: string[];
  hostlist: string;
  computes: number;
  bytes: number;
  /** The names of the persistent file systems that it uses. */
  fileSystems: string[];
};

export const rabbitsIn = (servers: readonly ServersObject[]) =>
  unique(servers.flatMap(({ allocations }) => Object.keys(allocations)));

export const bytesIn = (servers: readonly ServersObject[]) =>
  servers.flatMap(({ allocations }) => Object.values(allocations)).reduce((sum, bytes) => sum + bytes, 0);

function objectsOf({ tables }: ObjectIndex, key: string) {
  const used = tables.persistentstorageinstances.tagged(key);
  const withTheirMgs = [...used, ...used.flatMap((one) => tables.persistentstorageinstances.tagged(one.key))];
  return {
    used,
    own: tables.servers.tagged(`workflow/${key}`),
    shared: withTheirMgs.flatMap((one) => tables.servers.tagged(`persistent/${one.key}`)),
    computes: tables.computes.get(key),
  };
}

/** The facts stay the same for as long as each of these is the same object. */
export function sourcesOf(index: ObjectIndex, workflow: WorkflowObject): unknown[] {
  const { used, own, shared, computes } = objectsOf(index, workflow.key);
  const { storages, systemconfigurations } = index.tables;
  return [workflow, computes, ...used, ...own, ...shared, storages.size, ...systemconfigurations.all()];
}

export function factsOf(index: ObjectIndex, workflow: WorkflowObject): JobFacts {
  const { used, own, shared, computes } = objectsOf(index, workflow.key);
  const hosts = computes?.hosts ?? [];
  const { storages } = index.tables;
  // A job on a rabbit's own cores names the rabbit itself. `rabbitOf` is too slow to ask of each of 11,264 computes.
  const ofHosts = present(
    hosts.map((host) => (storages.tagged(host)[0] ?? storages.get(host))?.key ?? index.rabbitOf(host)),
  );
  const rabbits = unique([...rabbitsIn(own), ...ofHosts, ...rabbitsIn(shared)]);
  return {
    workflow,
    servers: own,
    rabbits,
    hostlist: compressHostlist(rabbits),
    computes: hosts.length,
    bytes: bytesIn(own),
    fileSystems: used.filter(({ workflows }) => workflows.includes(workflow.key)).map(({ name }) => name),
  };
}

export const isEnding = ({ state, deletedAt }: WorkflowObject) => state === "Teardown" || deletedAt !== undefined;

export const rabbitsWithStorage = ({ servers }: JobFacts) =>
  unique(servers.flatMap(({ allocations }) => Object.keys(allocations).filter((name) => allocations[name])));

/** The rabbits that, by the job's Servers, have yet to allocate or to free its storage. */
export function rabbitsBehind(facts: JobFacts): string[] {
  if (isEnding(facts.workflow)) return rabbitsWithStorage(facts);
  return facts.workflow.state === "Setup" ? unique(facts.servers.flatMap(({ unready = [] }) => unready)) : [];
}
