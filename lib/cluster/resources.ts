// Where each kind lives on this cluster, and how to list and get it.
import type { Kind, Objects } from "@/lib/rabbits/objects";
import { type Api, failedWith } from "./api";
import { DWS, type Raw } from "./raw";
import { SLIM } from "./slim";

type Resource = { group: string; base?: string; namespace?: string; selectors?: Record<string, string> };
export type Selection = { namespace?: string; fieldSelector?: string; labelSelector?: string };
export type Gettable = "storages" | "nodes" | "nnfnodes" | "workflows";
type Page<K extends Kind> = { metadata: { resourceVersion: string; continue?: string }; items: Raw[K][] };

export const RESOURCES: Record<Kind, Resource> = {
  storages: { group: DWS, namespace: "default", selectors: { labelSelector: `${DWS}/storage=Rabbit` } },
  nodes: { group: "", base: "/api/v1" },
  pods: { group: "", base: "/api/v1" },
  daemonsets: { group: "apps", base: "/apis/apps/v1" },
  workflows: { group: DWS },
  servers: { group: DWS },
  computes: { group: DWS },
  persistentstorageinstances: { group: DWS },
  systemconfigurations: { group: DWS },
  nnfnodes: { group: "nnf.cray.hpe.com", selectors: { fieldSelector: "metadata.name=nnf-nlc" } },
};
export const KINDS = Object.keys(RESOURCES) as Kind[];

export class NotInstalled extends Error {}

/** Without its CRD no such object can exist, and a cluster works without these. */
export const isEmptyWhenNotInstalled = (kind: Kind) =>
  kind === "persistentstorageinstances" || kind === "systemconfigurations";

const PAGE_SIZE = "500";
/** A reference to a Workflow is free text. Any other names no object, and must stay out of a path. */
const NAMESPACED_KEY = /^[a-z\d][a-z\d-]*\/[a-z\d][a-z\d.-]*$/;

export class Resources {
  readonly #bases = new Map<Kind, Promise<string>>();

  constructor(readonly api: Api) {}

  /** Runs a request on the kind's collection. Sites serve different versions, and an upgrade can retire one. */
  async at<Reply>(
    kind: Kind,
    request: (path: string) => Promise<Reply>,
    namespace = RESOURCES[kind].namespace,
  ): Promise<Reply> {
    const base = this.#bases.get(kind) ?? this.#discover(kind);
    this.#bases.set(kind, base);
    const prefix = await base.catch((error: unknown) => {
      this.#bases.delete(kind);
      throw error;
    });
    try {
      return await request(`${prefix}${namespace ? `/namespaces/${namespace}` : ""}/${kind}`);
    } catch (error) {
      if (!failedWith(error, 404) || error.status.details?.name) throw error;
      this.#bases.delete(kind);
      if ((await this.#discover(kind)) !== prefix) return this.at(kind, request, namespace);
      throw new Error(`the API server lists ${kind} but does not serve them yet`, { cause: error });
    }
  }

  async list<K extends Kind>(
    kind: K,
    { namespace, ...selectors }: Selection = {},
  ): Promise<{ objects: Objects[K][]; version: string }> {
    const objects: Objects[K][] = [];
    for (let next: string | undefined; ;) {
      const query = { ...RESOURCES[kind].selectors, ...selectors, limit: PAGE_SIZE, continue: next };
      const page = await this.at(kind, (path) => this.api.read<Page<K>>(path, { query }), namespace);
      for (const item of page.items) objects.push(SLIM[kind](item));
      next = page.metadata.continue;
      if (!next) return { objects, version: page.metadata.resourceVersion };
    }
  }

  /** The object that has this key in an index, or none. */
  async get<K extends Gettable>(kind: K, key: string): Promise<Objects[K][]> {
    if (kind === "workflows" && !NAMESPACED_KEY.test(key)) return [];
    const [name, namespace] = kind === "nnfnodes" ? ["nnf-nlc", key] : key.split("/").reverse();
    try {
      const raw = await this.at(kind, (path) => this.api.read<Raw[K]>(`${path}/${name}`), namespace);
      return kind === "storages" && raw.metadata.labels?.[`${DWS}/storage`] !== "Rabbit" ? [] : [SLIM[kind](raw)];
    } catch (error) {
      if (failedWith(error, 404)) return [];
      throw error;
    }
  }

  async #discover(kind: Kind): Promise<string> {
    const { group, base } = RESOURCES[kind];
    if (base) return base;
    try {
      // The server lists the version that it prefers first.
      const { versions } = await this.api.read<{ versions: { groupVersion: string }[] }>(`/apis/${group}`);
      for (const { groupVersion } of versions) {
        const { resources } = await this.api.read<{ resources: { name: string }[] }>(`/apis/${groupVersion}`);
        if (resources.some(({ name }) => name === kind)) return `/apis/${groupVersion}`;
      }
    } catch (error) {
      if (!failedWith(error, 404)) throw error;
    }
    throw new NotInstalled(`the cluster has no ${kind}.${group}`);
  }
}
