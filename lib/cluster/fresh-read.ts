// Fresh reads: straight from the API server, for decisions that lead to a write. The reads of rabbits that ask at the
// same moment are batched by kind, so that a hundred rabbits cost a few lists. Each rabbit waits only for the requests
// that it needs, so an error fails only the rabbits that it concerns.
import pLimit from "p-limit";
import { type Clock, sleep } from "@/lib/common/clock";
import { unique } from "@/lib/common/collections";
import { holdsFileSystem, jobTies } from "@/lib/model/jobs/jobs";
import { newTable, ObjectIndex } from "@/lib/model/objects/object-index";
import { HOSTNAME_LABEL, type Kind, type Objects } from "@/lib/model/objects/objects";
import type { Table } from "@/lib/model/objects/table";
import { type Cluster, type Gettable, REQUESTS_AT_ONCE, type Selection } from "./cluster";
import { failedWith, NotInstalled } from "./errors";
import { WATCHED } from "./kinds/kinds";
import { BESIDES_NNF_WORKERS } from "./kinds/pod-roles";
import { RetryBudget } from "./retry-budget";

export type WhatToRead = {
  /** The kinds to read besides the Storage and the Node, which are always read. */
  kinds: Kind[];
  /** Lets the read leave out NNF's node managers and data movers, which are most of the pods. */
  withoutNnfWorkers?: boolean;
};

/** Null for a kind that is forbidden or not installed. */
type Found = Table<Objects[Kind]> | null;
/** `sent` resolves once the batch's requests have gone out, to a function that gives the answer for each key. */
type Batch = { keys: Set<string>; sent: Promise<(key: string) => Promise<Found>> };

/** One request for each object is cheaper than a list until they are this share of it. Custom resources list slowly. */
const LIST_FROM_SHARE: Record<Gettable, number> = { nodes: 0.1, storages: 0.25, nnfnodes: 0.25, workflows: 0.25 };
/** To select one node's pods the API server may have to decode every pod in etcd, so a few such lists cost as much as all. */
const MOST_POD_LISTS = 3;
/** A proxy may refuse a URL of 8 KB. */
const LONGEST_SELECTOR = 3000;
/**
 * A batch gathers keys while the batch before it is in flight, but if that one hangs, only for this many milliseconds.
 */
const GATHER_AT_MOST = 500;

/** Given in place of a key, this makes the batch list the whole kind. */
const ALL = "*";

const isGettable = (kind: Kind): kind is Gettable => kind in LIST_FROM_SHARE;

export class FreshReads {
  /**
   * Both maps are by lane: a kind, and whether NNF's workers are left out. A lane has one batch gathering at a time.
   */
  readonly #gathering = new Map<string, Batch>();
  readonly #underWay = new Map<string, Promise<unknown>>();
  readonly #retries = new RetryBudget();
  readonly #fewAtOnce = pLimit(REQUESTS_AT_ONCE);

  /** `cached` only helps to choose the cheapest requests: nothing of it gets into a result. */
  constructor(
    private readonly cluster: Cluster,
    private readonly clock: Clock,
    private readonly cached: ObjectIndex,
  ) {}

  /** The result is complete for this rabbit alone. A kind that is forbidden or not installed is unreadable in it. */
  async ofRabbit(name: string, { kinds, withoutNnfWorkers = false }: WhatToRead): Promise<ObjectIndex> {
    const index = new ObjectIndex();
    const load = async (kind: Kind, keys = [name]) => {
      const found = await this.#join(kind, keys, kind === "pods" && withoutNnfWorkers);
      if (found) index.adopt(kind, found);
    };
    // Pods come first, as they can be slow to list. The jobs must be read last, so that what is known of them is as
    // recent as it can be when the write is sent.
    if (kinds.includes("pods")) await load("pods");
    const others = unique<Kind>(["storages", "nodes", ...kinds]).filter(
      (kind) => kind !== "pods" && kind !== "workflows",
    );
    await Promise.all(others.map((kind) => load(kind)));
    if (!kinds.includes("workflows")) return index;

    const tied = unique(jobTies(index, name).map(({ key }) => key));
    // A tie is an object, such as a Servers, that links a job to this rabbit. Usually only the tied Workflows are
    // fetched. All are listed in two cases:
    // - The cache cannot read Workflows. With no tie there would be no request, and so no 403 to show that jobs are
    //   unknown.
    // - The rabbit holds a persistent file system. A job that is to destroy it has no tie, only a directive in its
    //   Workflow.
    if (!this.cached.readable.has("workflows") || holdsFileSystem(index, name)) await load("workflows", [ALL]);
    else if (tied.length > 0) await load("workflows", tied);
    else index.readable.add("workflows");
    return index;
  }

  /** Every Storage and Node, to count who is out. */
  async ofFleet(): Promise<ObjectIndex> {
    const index = new ObjectIndex();
    const load = async (kind: Kind) => {
      const found = await this.#fill(kind, newTable(kind), () => this.#list(kind));
      if (found) index.adopt(kind, found);
    };
    await Promise.all([load("storages"), load("nodes")]);
    return index;
  }

  /** Joins the lane's next batch. It never joins one that has been sent, whose answer could be older than this call. */
  async #join(kind: Kind, keys: string[], withoutNnfWorkers: boolean): Promise<Found> {
    const lane = `${kind} ${withoutNnfWorkers}`;
    const batch = this.#gathering.get(lane) ?? this.#gather(lane, kind, withoutNnfWorkers);
    for (const key of keys) batch.keys.add(key);
    const found = await Promise.all(keys.map(await batch.sent));
    return found.includes(null) ? null : (found[0] ?? null);
  }

  #gather(lane: string, kind: Kind, withoutNnfWorkers: boolean): Batch {
    const keys = new Set<string>();
    const sent = Promise.all([sleep(this.clock, 0), this.#underWay.get(lane)]).then(() => {
      this.#gathering.delete(lane);
      const answer = this.#send(kind, [...keys], withoutNnfWorkers);
      const over = new Promise<void>((resolve) => {
        const cancel = this.clock.after(GATHER_AT_MOST, resolve);
        void Promise.allSettled(unique([...keys].map(answer)))
          .then(cancel)
          .then(resolve);
      });
      this.#underWay.set(lane, over);
      return answer;
    });
    const batch = { keys, sent };
    this.#gathering.set(lane, batch);
    return batch;
  }

  /**
   * Sends a batch, as one request for each key or as one list, whichever is cheaper. Returns a function that gives each
   * key's answer. All the requests fill the same table.
   */
  #send(kind: Kind, keys: string[], withoutNnfWorkers: boolean): (key: string) => Promise<Found> {
    const table = newTable(kind);
    let listed: Promise<Objects[Kind][]> | undefined;
    const listAll = () => (listed ??= this.#listFor(kind, keys, withoutNnfWorkers));
    const each = (read: (key: string) => Promise<Objects[Kind][]>) => {
      const answers = new Map(keys.map((key) => [key, this.#fill(kind, table, () => read(key))]));
      return (key: string) => answers.get(key) ?? Promise.resolve(null);
    };

    if (kind === "pods" && keys.length <= MOST_POD_LISTS) {
      return each((name) => this.#list(kind, { fieldSelector: `spec.nodeName=${name}` }));
    }
    if (isGettable(kind) && this.cached.readable.has(kind) && !keys.includes(ALL)) {
      const get = (key: string) => this.#fewAtOnce(() => this.#retries.run(() => this.cluster.get(kind, key)));
      // A role may grant list without get.
      const orList = (error: unknown) => (failedWith(error, 403) ? listAll() : Promise.reject(error));
      const few = keys.length <= Math.max(4, this.cached.tables[kind].size * LIST_FROM_SHARE[kind]);
      if (few) return each((key) => get(key).catch(orList));
    }
    const whole = this.#fill(kind, table, listAll);
    return () => whole;
  }

  /**
   * Puts what `read` gives into the table. A kind that is forbidden or not installed gives null, but an optional kind
   * that is not installed is just empty. Nothing can be decided without Storages, so any error on those is thrown.
   */
  async #fill(kind: Kind, table: NonNullable<Found>, read: () => Promise<Objects[Kind][]>): Promise<Found> {
    try {
      for (const object of await read()) table.put(object);
      return table;
    } catch (error) {
      if (kind === "storages" || !(error instanceof NotInstalled || failedWith(error, 403))) throw error;
      return error instanceof NotInstalled && WATCHED[kind].optional ? table : null;
    }
  }

  async #listFor(kind: Kind, names: string[], withoutNnfWorkers: boolean): Promise<Objects[Kind][]> {
    if (withoutNnfWorkers) {
      return (await Promise.all(BESIDES_NNF_WORKERS.map((selection) => this.#list(kind, selection)))).flat();
    }
    const byLabel = kind === "nodes" ? await this.#nodesByLabel(names) : null;
    return byLabel ?? this.#list(kind);
  }

  /**
   * Lists just these Nodes, by their hostname label. That label equals the Node's name only by convention, so this
   * gives null, and the caller lists all Nodes, unless every one was found.
   */
  async #nodesByLabel(names: string[]): Promise<Objects[Kind][] | null> {
    const labelSelector = `${HOSTNAME_LABEL} in (${names.join()})`;
    const labelled = names.every((name) => this.cached.tables.nodes.get(name)?.labels[HOSTNAME_LABEL] === name);
    if (!labelled || labelSelector.length > LONGEST_SELECTOR) return null;
    const nodes = await this.#list("nodes", { labelSelector });
    const found = new Set(nodes.map(({ key }) => key));
    return names.every((name) => found.has(name)) ? nodes : null;
  }

  async #list(kind: Kind, selection?: Selection): Promise<Objects[Kind][]> {
    return (await this.#retries.run(() => this.cluster.list(kind, selection))).objects;
  }
}
