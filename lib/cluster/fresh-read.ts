// Reads straight from the API server, for decisions that lead to a write.
import pLimit from "p-limit";
import { ObjectIndex } from "@/lib/rabbits/object-index";
import type { Kind, Objects } from "@/lib/rabbits/objects";
import { failedWith } from "./api";
import { isEmptyWhenNotInstalled, NotInstalled, type Resources } from "./resources";

export const REQUESTS_AT_ONCE = 16;

export type Scope = {
  names: string[];
  /** Beyond Storages and Nodes, which are always read. */
  kinds: Kind[];
  fleetSize: number;
  /** Read every Storage and Node, to count who is out. */
  wholeFleet?: boolean;
};

/** One request for each rabbit is cheaper than a list until the rabbits are this share of the fleet. */
const LIST_FROM_SHARE = 0.25;
/** To select one node's pods the API server may have to decode every pod in etcd, so a few such lists cost as much as all. */
const MOST_POD_LISTS = 3;

/** A kind that is forbidden or not installed is left unreadable in the result. Any other failure throws. */
export async function readFresh(
  resources: Resources,
  { names, kinds, fleetSize, wholeFleet }: Scope,
): Promise<ObjectIndex> {
  const index = new ObjectIndex();
  const limit = pLimit(REQUESTS_AT_ONCE);
  const few = names.length <= Math.max(4, fleetSize * LIST_FROM_SHARE);

  async function fetchKind(kind: Kind): Promise<Objects[Kind][]> {
    const each = async (read: (name: string) => Promise<Objects[Kind][]>) =>
      (await Promise.all(names.map((name) => limit(read, name)))).flat();
    if (kind === "pods" && names.length <= MOST_POD_LISTS) {
      return each(async (name) => (await resources.list(kind, { fieldSelector: `spec.nodeName=${name}` })).objects);
    }
    if (few && (kind === "nnfnodes" || (!wholeFleet && (kind === "storages" || kind === "nodes")))) {
      try {
        return await each((name) => resources.get(kind, name));
      } catch (error) {
        // A role may grant list without get.
        if (!failedWith(error, 403)) throw error;
      }
    }
    return (await resources.list(kind)).objects;
  }

  async function read(kind: Kind) {
    try {
      for (const object of await fetchKind(kind)) index.put(kind, object);
      index.readable.add(kind);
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
