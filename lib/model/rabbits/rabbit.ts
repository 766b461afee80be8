import type * as z from "zod";
import { type Job, JOB_KINDS, jobsOn, type StandingStorage, standingStorageOn } from "@/lib/model/jobs/jobs";
import { type ReasonAnnotations, type ReasonKind, readReasonAnnotations } from "@/lib/model/outages/reason-annotations";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import type {
  Kind,
  Link,
  NnfNodeObject,
  NodeObject,
  PodObject,
  StorageObject,
  Taint,
} from "@/lib/model/objects/objects";
import { type NnfDaemon, nnfDaemonsFor } from "./software";
import { drainsRabbit } from "@/lib/model/pods/taints";
import type { drainPolicySchema } from "./rabbit-schemas";

/** The settings that change what Warren says of a rabbit at a site, such as "drained" and "safe to power off". */
export type DrainPolicy = z.infer<typeof drainPolicySchema>;

/** One rabbit's objects, joined. Null means "could not be read", except where a field says otherwise. */
export type Rabbit = {
  name: string;
  /** It has no Storage. Unless it is also `missing`, it has left the fleet and only Terminating pods still name it. */
  retired: boolean;
  /** It has no Storage, but its Node's label or the SystemConfiguration says that it is a rabbit. */
  missing: boolean;
  storage: StorageObject;
  /** Null if it has no Node, or if Nodes cannot be read. `nodeKnown` is false in the second case. */
  node: NodeObject | null;
  nodeKnown: boolean;
  disabled: boolean;
  drained: boolean;
  taints: Taint[];
  reasonAnnotations: Record<ReasonKind, ReasonAnnotations | null>;
  fenced: boolean;
  /** Also null for a rabbit that has none. */
  nnfNode: NnfNodeObject | null;
  computes: Link[];
  jobs: Job[] | null;
  /** The storage on it that stays when its jobs end: persistent file systems, system storage and leftovers. */
  standing: StandingStorage[] | null;
  /** The bytes in use now, by jobs and by all else. */
  allocated: number | null;
  pods: PodObject[] | null;
  /** The NNF daemons that should run on it. */
  daemons: NnfDaemon[];
};

/** The parts of a rabbit that come from more than its Storage and Node, and the kinds that each comes from. */
export const KINDS_OF_PART = {
  fenced: ["nnfnodes"],
  nnfNode: ["nnfnodes"],
  computes: ["systemconfigurations"],
  jobs: JOB_KINDS,
  standing: ["servers"],
  allocated: ["servers"],
  pods: ["pods"],
  daemons: ["daemonsets"],
} satisfies Partial<Record<keyof Rabbit, Kind[]>>;

export type Part = keyof typeof KINDS_OF_PART;
/** A rabbit with only the named parts. Code that takes one cannot use a part that a fresh read may have left out. */
export type RabbitWith<Reads extends Part> = Omit<Rabbit, Part> & Pick<Rabbit, Reads>;

/** A blank stand-in, so that `storage` is never null. */
const noStorage = (key: string): StorageObject => ({
  key,
  uid: "",
  resourceVersion: "",
  created: "",
  annotations: {},
  disabled: false,
  testing: false,
  stateWriter: null,
  annotationWriters: {},
  status: "Unknown",
  rebootRequired: false,
  computes: [],
  drives: [],
});

/** Null if `name` is not a rabbit. One that has left the fleet counts for as long as it has Terminating pods. */
export function joinRabbit(index: ObjectIndex, name: string): Rabbit | null {
  const { readable, tables } = index;
  const nodeKnown = readable.has("nodes");
  const node = (nodeKnown && tables.nodes.get(name)) || null;
  const pods = readable.has("pods") ? tables.pods.tagged(name).toSorted((a, b) => (a.key < b.key ? -1 : 1)) : null;
  const found = tables.storages.get(name);
  const missing = index.isMissing(name);
  const hasStrandedPods = nodeKnown && !node && pods?.some(({ graceEnds }) => graceEnds);
  if (!found && !missing && !hasStrandedPods) return null;

  const storage = found ?? noStorage(name);
  const nnfNode = readable.has("nnfnodes") ? tables.nnfnodes.get(name) : undefined;
  const computes = index.computesOf(name);
  return {
    name,
    retired: !found,
    missing,
    storage,
    node,
    nodeKnown,
    disabled: storage.disabled,
    drained: nodeKnown ? (node?.taints.some(drainsRabbit) ?? false) : storage.status === "Drained",
    taints: node?.taints ?? [],
    reasonAnnotations: readReasonAnnotations(storage, node),
    // Both signs are needed: NNF does not set `rebootRequired` on a disabled Storage, and NnfNodes may be unreadable.
    fenced: Boolean(nnfNode?.fenced) || storage.rebootRequired,
    nnfNode: nnfNode ?? null,
    computes,
    jobs: jobsOn(index, name, computes),
    standing: standingStorageOn(index, name),
    allocated: readable.has("servers")
      ? tables.servers.tagged(name).reduce((sum, { allocations }) => sum + (allocations[name] ?? 0), 0)
      : null,
    pods,
    daemons: nnfDaemonsFor(index, node),
  };
}

export const persistentOn = ({ standing }: RabbitWith<"standing">) =>
  standing?.filter(({ kind }) => kind === "persistent") ?? [];
