// Which of the cluster's objects go into a support bundle.
import type { Selection } from "@/lib/cluster/cluster";
import type { HttpCluster } from "@/lib/cluster/http-cluster";
import { WORKFLOW_LABEL } from "@/lib/cluster/kinds/job-parts";
import { DWS } from "@/lib/cluster/kinds/raw";
import { unique } from "@/lib/common/collections";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";

type Listable = Parameters<HttpCluster["listWhole"]>[0];
export type Wanted = [Listable, Selection];

const NODE_STORAGE: Listable[] = ["nnfnodestorages", "nnfnodeblockstorages"];
const OF_NODES: Listable[] = [...NODE_STORAGE, "clientmounts", "nnfdatamovements"];
const OF_DIRECTIVES: Listable[] = ["servers", "nnfstorages", "nnfaccesses"];

const each = (kinds: Listable[], selection: Selection) => kinds.map((kind): Wanted => [kind, selection]);
const named = (name: string) => ({ fieldSelector: `metadata.name=${name}` });

/** What goes into every bundle. Warren may read only one Deployment, NNF's controller, so that list holds no other. */
export const objectsOfSite = each(["deployments", "nnfsystemstorages"], {});

export const objectsOfRabbit = (name: string): Wanted[] => [
  ...each(["storages", "nodes"], named(name)),
  ...each(["nnfnodes", ...OF_NODES], { namespace: name }),
  ["pods", { fieldSelector: `spec.nodeName=${name}` }],
];

export function objectsOfJobsOn({ jobs }: Rabbit): Wanted[] {
  const names = unique((jobs ?? []).map(({ workflow }) => workflow));
  return names.length > 0 ? each(OF_DIRECTIVES, { labelSelector: `${WORKFLOW_LABEL} in (${names.join()})` }) : [];
}

export const objectsOfJob = (namespace: string, name: string): Wanted[] => [
  ["workflows", { namespace, ...named(name) }],
  ...each(["computes", "directivebreakdowns", "pods", ...OF_DIRECTIVES, ...OF_NODES], {
    labelSelector: `${WORKFLOW_LABEL}=${name}`,
  }),
];

/**
 * The names of the persistent file systems that a job makes, uses or destroys. A user writes the directives, and the
 * name goes into a file path and a selector, so only well-formed names are taken.
 */
export const fileSystemsOf = ({ directives = [] }: WorkflowObject) =>
  unique(
    directives
      .filter((directive) => /^#DW (create_persistent|destroy_persistent|persistentdw) /.test(directive))
      .flatMap((directive) => / name=([a-z\d][a-z\d.-]*)(?!\S)/.exec(directive)?.[1] ?? []),
  );

/**
 * A persistent file system's objects are found by name and owner. They lack the labels of the job that uses them: they
 * have no job's labels, or those of the job that made the file system.
 */
export const objectsOfFileSystem = (namespace: string, name: string): Wanted[] => [
  ...each(["persistentstorageinstances", "servers", "nnfstorages"], { namespace, ...named(name) }),
  ...each(NODE_STORAGE, {
    labelSelector: `${DWS}/owner.kind=NnfStorage,${DWS}/owner.namespace=${namespace},${DWS}/owner.name=${name}`,
  }),
];
