// Reads straight from the API server, for decisions that lead to a write.
import pLimit from "p-limit";
import { ObjectIndex } from "@/lib/rabbits/object-index";
import type { Kind, Objects } from "@/lib/rabbits/objects";
import { failedWith } from "./api";
import { BESIDES_NNF_WORKERS } from "./pod-roles";
import { isEmptyWhenNotInstalled, NotInstalled, type Resources, type Selection } from "./resources";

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

/** One request for each rabbit is cheaper than a list until they are this share of it. Custom resources list slowly. */
const LIST_FROM_SHARE = { nodes: 0.1, storages: 0.25, nnfnodes: 0.25 };
/** To select one node's pods the API server may have to decode every pod in etcd, so a few such lists cost as much as all. */
const MOST_POD_LISTS = 3;

/** A kind that is forbidden or not installed is left unreadable in the result. Any other failure throws. */
export async function readFresh(
  resources: Resources,
  { names, kinds, withoutNnfWorkers, wholeFleet }: Scope,
  sizeOf: (kind: Kind) => number,
): Promise<ObjectIndex> {
  const index = new ObjectIndex();
  const limit = pLimit(REQUESTS_AT_ONCE);
  const areFew = (kind: keyof typeof LIST_FROM_SHARE) =>
    names.length <= Math.max(4, sizeOf(kind) * LIST_FROM_SHARE[kind]);

  async function fetchKind(kind: Kind): Promise<Objects[Kind][]> {
    const listAll = async (selections: Selection[]) =>
      (await Promise.all(selections.map((selection) => resources.list(kind, selection)))).flatMap(
        ({ objects }) => objects,
      );
    if (kind === "pods" && names.length <= MOST_POD_LISTS) {
      return listAll(names.map((name) => ({ fieldSelector: `spec.nodeName=${name}` })));
    }
    if (kind === "pods" && withoutNnfWorkers) return listAll(BESIDES_NNF_WORKERS);
    if ((kind === "nnfnodes" || (!wholeFleet && (kind === "storages" || kind === "nodes"))) && areFew(kind)) {
      try {
        return (await Promise.all(names.map((name) => limit(() => resources.get(kind, name))))).flat();
      } catch (error) {
        // A role may grant list without get.
        if (!failedWith(error, 403)) throw error;
      }
    }
    return (await resources.list(kind)).objects;
  }

  async function read(kind: Kind) {
    try {
      index.fill(kind, await fetchKind(kind));
    } catch (error) {
      if (kind === "storages" || !(error instanceof NotInstalled || failedWith(error, 403))) throw error;
      if (error instanceof NotInstalled && isEmptyWhenNotInstalled(kind)) index.readable.add(kind);
    }
  }

  try {
    await Promise.all([...new Set<Kind>(["storages", "nodes", ...kinds])].map(read));
  } finally {
    limit.clearQueue();
  }
  return index;
}
