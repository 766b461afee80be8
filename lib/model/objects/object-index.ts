import { groupBy, present, unique } from "@/lib/common/collections";
import { workflowOf } from "./job-objects";
import type { ControllerObject, Kind, Link, Objects } from "./objects";
import { RABBIT_KEY } from "@/lib/model/pods/taints";
import { Table } from "./table";

/** For each kind, the values by which its table can be searched besides the key, such as a pod's node. */
const TAGS: { [K in Kind]: ((object: Objects[K]) => string[]) | undefined } = {
  storages: ({ computes }) => computes.map(({ name }) => name),
  nodes: undefined,
  pods: ({ node }) => [node],
  daemonsets: ({ role }) => [role],
  deployments: undefined,
  nnfsystemstorages: undefined,
  // By the file systems that it will destroy. Not while it is in Proposal, where a job can be queued for days.
  workflows: ({ state, destroys = [] }) => (state === "Proposal" ? [] : destroys),
  // By owner and by rabbit. The two cannot collide, as an owner's tag has a slash and a rabbit's name never does.
  servers: ({ owner, allocations }) => [`${owner.kind}/${owner.key}`, ...Object.keys(allocations)],
  computes: ({ hosts }) => hosts,
  persistentstorageinstances: ({ workflows, mgsFor, changedBy }) =>
    present([...workflows, changedBy, ...mgsFor, ...mgsFor.map(workflowOf)]),
  systemconfigurations: undefined,
  systemstatuses: undefined,
  nnfnodes: undefined,
};

type Tables = { [K in Kind]: Table<Objects[K]> };

export const newTable = <K extends Kind>(kind: K) => new Table<Objects[K]>(TAGS[kind]);

/**
 * The cluster's objects, in one table for each kind. It follows the references between them, so that it can say which
 * rabbits a change affects. Both the cache and each fresh read keep their objects in one of these.
 */
export class ObjectIndex {
  /** The kinds that have been read. For any other kind, an empty table means "unknown", not "none". */
  readonly readable = new Set<Kind>();

  readonly tables = Object.fromEntries((Object.keys(TAGS) as Kind[]).map((kind) => [kind, newTable(kind)])) as Tables;

  /** For each SystemConfiguration object, its rabbits by compute. Computed on first use. */
  readonly #configuredLinks = new WeakMap<object, Map<string, { rabbit: string }[]>>();

  /** For each kind, the names of the rabbits that an object of that kind affects. */
  readonly #touched: { [K in Kind]: (object: Objects[K]) => string[] } = {
    storages: ({ key }) => [key],
    nodes: ({ key }) => [key],
    nnfnodes: ({ key }) => [key],
    pods: ({ node }) => [node],
    daemonsets: ({ role }) => (role === "other" ? [] : [...this.names(), ...this.tables.pods.tags()]),
    servers: ({ allocations }) => Object.keys(allocations),
    computes: ({ hosts }) =>
      hosts.flatMap((host) => {
        const rabbits = this.#rabbitsOf(host);
        // A job on a rabbit's own cores names the rabbit itself.
        return rabbits.length > 0 ? rabbits : host;
      }),
    systemconfigurations: ({ computes }) => [...computes.keys()],
    systemstatuses: ({ disabled }) => [...disabled].flatMap((compute) => this.#rabbitsOf(compute)),
    deployments: () => this.names(),
    nnfsystemstorages: () => [],
    persistentstorageinstances: ({ key }) =>
      [{ key }, ...this.tables.persistentstorageinstances.tagged(key)].flatMap((itselfOrItsMgs) =>
        this.#allocatedTo(`persistent/${itselfOrItsMgs.key}`),
      ),
    workflows: ({ key, destroys = [] }) => [
      ...this.#allocatedTo(`workflow/${key}`),
      ...destroys.flatMap((fileSystem) => this.#touchedBy("persistentstorageinstances", fileSystem)),
      ...this.#touchedBy("computes", key),
      ...this.tables.persistentstorageinstances.tagged(key).flatMap(this.#touched.persistentstorageinstances),
    ],
  };

  /** Adds or replaces an object. Returns the names of the nodes that it affected before or affects now. */
  put<K extends Kind>(kind: K, object: Objects[K]): string[] {
    const before = this.#touchedBy(kind, object.key);
    this.tables[kind].put(object);
    return unique([...before, ...this.#touched[kind](object)]);
  }

  /** Uses a table that a fresh read has filled, and marks its kind as readable. Several indexes may share one table. */
  adopt<K extends Kind>(kind: K, table: Table<Objects[K]>): void {
    Object.assign(this.tables, { [kind]: table });
    this.readable.add(kind);
  }

  /** Returns the names of the nodes that the object affected. */
  remove(kind: Kind, key: string): string[] {
    const before = this.#touchedBy(kind, key);
    this.tables[kind].remove(key);
    return before;
  }

  /** Every rabbit, also one that has lost its Storage. */
  names(): string[] {
    const { storages, nodes, systemconfigurations } = this.tables;
    const configured = systemconfigurations.all().flatMap(({ computes }) => [...computes.keys()]);
    const others = [...nodes.all().map(({ key }) => key), ...configured].filter((name) => this.isMissing(name));
    return [...storages.all().map(({ key }) => key), ...unique(others)];
  }

  /** Its Node or the SystemConfiguration says that it is a rabbit, and it has no Storage. */
  isMissing(name: string): boolean {
    const { storages, nodes, systemconfigurations } = this.tables;
    if (storages.get(name) || !this.readable.has("storages")) return false;
    return (
      nodes.get(name)?.labels[RABBIT_KEY] === "true" ||
      systemconfigurations.all().some(({ computes }) => computes.has(name))
    );
  }

  /** The computes in the rabbit's Storage, and with the status Unknown any that only the SystemConfiguration lists. */
  computesOf(rabbit: string): Link[] {
    const linked = this.tables.storages.get(rabbit)?.computes ?? [];
    const configured = this.tables.systemconfigurations.all().flatMap(({ computes }) => computes.get(rabbit) ?? []);
    const unlinked = configured.filter((host) => !linked.some(({ name }) => name === host));
    return unlinked.length === 0 ? linked : [...linked, ...unlinked.map((name) => ({ name, status: "Unknown" }))];
  }

  rabbitOf(compute: string): string | undefined {
    return this.tables.storages.tagged(compute)[0]?.key ?? this.#rabbitsOf(compute)[0];
  }

  /**
   * NNF's controller, if it is known to be down. A missing Deployment does not count: a site may run it another way.
   */
  get downController(): ControllerObject | null {
    if (!this.readable.has("deployments")) return null;
    return this.tables.deployments.all().find(({ ready }) => ready === 0) ?? null;
  }

  /** The computes that SystemStatus marks as Disabled: Flux has them offline, or drained them for a failed unmount. */
  get givenUp(): ReadonlySet<string> | undefined {
    return this.readable.has("systemstatuses")
      ? this.tables.systemstatuses.get("default/default")?.disabled
      : undefined;
  }

  /**
   * A compute's rabbit. There are several while the Storages and the SystemConfiguration disagree, as after recabling.
   */
  #rabbitsOf(compute: string): string[] {
    const configured = this.tables.systemconfigurations.all().flatMap((configuration) => {
      const links =
        this.#configuredLinks.get(configuration) ??
        groupBy(
          [...configuration.computes].flatMap(([rabbit, hosts]) => hosts.map((host) => ({ host, rabbit }))),
          ({ host }) => host,
        );
      this.#configuredLinks.set(configuration, links);
      return links.get(compute) ?? [];
    });
    return [...this.tables.storages.tagged(compute).map(({ key }) => key), ...configured.map(({ rabbit }) => rabbit)];
  }

  #allocatedTo(owner: string): string[] {
    return this.tables.servers.tagged(owner).flatMap(this.#touched.servers);
  }

  #touchedBy<K extends Kind>(kind: K, key: string): string[] {
    const object = this.tables[kind].get(key);
    return object ? this.#touched[kind](object) : [];
  }
}
