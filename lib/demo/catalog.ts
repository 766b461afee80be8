// The resources that the embedded API serves and that the demo's client knows, by their plural names.
export const DWS = "dataworkflowservices.github.io";
export const NNF = "nnf.cray.hpe.com";

export interface Resource {
  group: string;
  /** The served versions, preferred first. None when the resource is not installed. */
  versions: string[];
  kind: string;
  namespaced: boolean;
  statusSubresource: boolean;
}

const core = { group: "", versions: ["v1"], namespaced: true, statusSubresource: true };
const dws = { ...core, group: DWS, versions: ["v1alpha7", "v1alpha6"] };
const nnf = { ...core, group: NNF, versions: ["v1alpha11", "v1alpha10"] };

export const CATALOG = {
  namespaces: { ...core, kind: "Namespace", namespaced: false },
  nodes: { ...core, kind: "Node", namespaced: false },
  pods: { ...core, kind: "Pod" },
  events: { ...core, kind: "Event", statusSubresource: false },
  daemonsets: { ...core, kind: "DaemonSet", group: "apps" },
  deployments: { ...core, kind: "Deployment", group: "apps" },
  poddisruptionbudgets: { ...core, kind: "PodDisruptionBudget", group: "policy" },
  leases: { ...core, kind: "Lease", group: "coordination.k8s.io", statusSubresource: false },
  storages: { ...dws, kind: "Storage" },
  workflows: { ...dws, kind: "Workflow", statusSubresource: false },
  servers: { ...dws, kind: "Servers" },
  computes: { ...dws, kind: "Computes", statusSubresource: false },
  persistentstorageinstances: { ...dws, kind: "PersistentStorageInstance" },
  systemconfigurations: { ...dws, kind: "SystemConfiguration" },
  systemstatuses: { ...dws, kind: "SystemStatus", statusSubresource: false },
  directivebreakdowns: { ...dws, kind: "DirectiveBreakdown" },
  clientmounts: { ...dws, kind: "ClientMount" },
  nnfnodes: { ...nnf, kind: "NnfNode" },
  nnfnodeblockstorages: { ...nnf, kind: "NnfNodeBlockStorage" },
  nnfnodestorages: { ...nnf, kind: "NnfNodeStorage" },
  nnfdatamovements: { ...nnf, kind: "NnfDataMovement" },
  nnfaccesses: { ...nnf, kind: "NnfAccess" },
  nnfstorages: { ...nnf, kind: "NnfStorage" },
  nnfsystemstorages: { ...nnf, kind: "NnfSystemStorage" },
} satisfies Record<string, Resource>;

export type Plural = keyof typeof CATALOG;
export type Catalog = Record<Plural, Resource>;

export const isPlural = (name: string): name is Plural => Object.hasOwn(CATALOG, name);
export const apiVersionOf = (group: string, version: string) => (group ? `${group}/${version}` : version);
