// Reads straight from the API server, for decisions that lead to a write.
import pLimit from "p-limit";
import { unique } from "@/lib/common/collections";
import { jobTies } from "@/lib/rabbits/jobs";
import { ObjectIndex } from "@/lib/rabbits/object-index";
import { HOSTNAME_LABEL, type Kind, type Objects } from "@/lib/rabbits/objects";
import { failedWith } from "./api";
import { BESIDES_NNF_WORKERS } from "./pod-roles";
import { type Gettable, isEmptyWhenNotInstalled, NotInstalled, type Resources, type Selection } from "./resources";

export const REQUESTS_AT_ONCE = 16;

export type Scope = {
  names: string[];
  /** Beyond Storages and Nodes, which are always read. */
  kinds: Kind[];
  /** The pods may lack NNF's node managers and data movers, which are most of them. */
  withoutNnfWorkers?: boolean;
  /** Read every Storage and Node, to count who is out. */
  wholeFleet?: boolean;
};

/** One request for each object is cheaper than a list until they are this share of it. Custom resources list slowly. */
const LIST_FROM_SHARE: Record<Gettable, number> = { nodes: 0.1, storages: 0.25, nnfnodes: 0.25, workflows: 0.25 };
/** To select one node's pods the API server may have to decode every pod in etcd, so a few such lists cost as much as all. */
const MOST_POD_LISTS = 3;
/** A proxy may refuse a URL of 8 KB. */
const LONGEST_SELECTOR = 3000;

/**
 * A kind that is forbidden or not installed is left unreadable in the result. Any other failure throws.
 * `cached` only helps to choose the cheapest requests: nothing of it gets into the result.
 */
export async function readFresh(
  resources: Resources,
  { names, kinds, withoutNnfWorkers, wholeFleet }: Scope,
  cached: ObjectIndex,
): Promise<ObjectIndex> {
  const index = new ObjectIndex();
  const limit = pLimit(REQUESTS_AT_ONCE);

  async function list(kind: Kind, selections: Selection[] = [{}]) {
    const lists = await Promise.all(selections.map((selection) => resources.list(kind, selection)));
    return lists.flatMap(({ objects }) => objects);
  }

  async function getIfFew(kind: Gettable, keys: string[]) {
    if (keys.length > Math.max(4, cached.tables[kind].size * LIST_FROM_SHARE[kind])) return null;
    try {
      return (await Promise.all(keys.map((key) => limit(() => resources.get(kind, key))))).flat();
    } catch (error) {
      // A role may grant list without get.
      if (failedWith(error, 403)) return null;
      throw error;
    }
  }

  /** The label is a Node's name only by custom, so the list counts only if every Node is in it. */
  async function nodesByLabel() {
    const labelSelector = `${HOSTNAME_LABEL} in (${names.join()})`;
    const labelled = names.every((name) => cached.tables.nodes.get(name)?.labels[HOSTNAME_LABEL] === name);
    if (!labelled || labelSelector.length > LONGEST_SELECTOR) return null;
    const nodes = await list("nodes", [{ labelSelector }]);
    const found = new Set(nodes.map(({ key }) => key));
    return names.every((name) => found.has(name)) ? nodes : null;
  }

  /** Null where the whole kind must be listed. */
  async function narrowly(kind: Kind): Promise<Objects[Kind][] | null> {
    if (kind === "pods" && names.length <= MOST_POD_LISTS) {
      const onEach = names.map((name) => ({ fieldSelector: `spec.nodeName=${name}` }));
      return list(kind, onEach);
    }
    if (kind === "pods" && withoutNnfWorkers) return list(kind, BESIDES_NNF_WORKERS);
    if (kind === "nodes" && !wholeFleet) return (await getIfFew(kind, names)) ?? nodesByLabel();
    if (kind === "nnfnodes" || (kind === "storages" && !wholeFleet)) return getIfFew(kind, names);
    // With no tie there is no request, and so no refusal to learn from that Workflows are unreadable.
    if (kind === "workflows" && cached.readable.has(kind)) {
      return getIfFew(kind, unique(names.flatMap((name) => jobTies(index, name).map(({ key }) => key))));
    }
    return null;
  }

  async function read(kind: Kind) {
    try {
      index.fill(kind, (await narrowly(kind)) ?? (await list(kind)));
    } catch (error) {
      if (kind === "storages" || !(error instanceof NotInstalled || failedWith(error, 403))) throw error;
      if (error instanceof NotInstalled && isEmptyWhenNotInstalled(kind)) index.readable.add(kind);
    }
  }

  try {
    const first = unique<Kind>(["storages", "nodes", ...kinds]).filter((kind) => kind !== "workflows");
    await Promise.all(first.map(read));
    // Only the other kinds tell which Workflows matter.
    if (kinds.includes("workflows")) await read("workflows");
  } finally {
    limit.clearQueue();
  }
  return index;
}
