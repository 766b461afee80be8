// Objects for tests. With nothing given, each describes a healthy rabbit in service.
import type { Context } from "./condition";
import type { Known } from "./condition";
import { signedAnnotations, type ReasonKind, toSecond } from "@/lib/model/outages/reason-annotations";
import { ObjectIndex } from "@/lib/model/objects/object-index";
import {
  isNodeReady,
  type Drive,
  type Kind,
  type NodeObject,
  type Objects,
  type PodObject,
  type PodRole,
} from "@/lib/model/objects/objects";
import { type DrainPolicy, joinRabbit, type Rabbit } from "./rabbit";
import { DRAIN_KEY, DRAIN_TAINTS, drainsRabbit, RABBIT_KEY, SLURM_KEY } from "@/lib/model/pods/taints";

export const NOW = Date.parse("2025-03-02T12:00:00Z");
export const ago = (seconds: number) => toSecond(new Date(NOW - seconds * 1000));

export const POLICY: DrainPolicy = {
  nodeTaint: true,
  drainScope: "node",
  managedNamespaces: [],
  settle: 10_000,
  fluxMarksComputes: "drain",
};
export const SCOPED: DrainPolicy = { ...POLICY, drainScope: "namespaces", managedNamespaces: ["nnf-system"] };
export const NO_TAINTS: DrainPolicy = { ...POLICY, nodeTaint: false };
export const SLURM_TAINT = { key: SLURM_KEY, value: "slurm-bridge-scheduler", effect: "NoExecute" };

const versioned = (key: string) => ({ key, uid: `${key}-uid`, resourceVersion: "1", created: ago(90_000) });
export const readyFor = (seconds: number, status = "True") => ({
  conditions: [{ type: "Ready", status, since: ago(seconds) }],
});
export const OFF = readyFor(60, "Unknown");

/** A rabbit's 18 slots as its Storage has them. By default only the two empty ones are Offline. */
export const slots = (offline = [1, 13]): Drive[] =>
  Array.from({ length: 18 }, (_, at) => String(at + 1)).map((slot) =>
    offline.includes(Number(slot))
      ? { slot, status: "Offline" }
      : { slot, status: "Ready", model: "NVMe", serialNumber: `SN${slot}`, firmware: "104", wearLevel: 0 },
  );

export const storage = (fields: Partial<Objects["storages"]> = {}): Objects["storages"] => ({
  ...versioned(fields.key ?? "rabbit1"),
  annotations: {},
  disabled: false,
  testing: false,
  stateWriter: null,
  annotationWriters: {},
  status: "Ready",
  rebootRequired: false,
  computes: [{ name: `${fields.key ?? "rabbit1"}-compute`, status: "Ready" }],
  drives: slots(),
  ...fields,
});

export const node = (fields: Partial<NodeObject> = {}): NodeObject => ({
  ...versioned(fields.key ?? "rabbit1"),
  labels: {},
  taints: [],
  cordoned: false,
  ...readyFor(90_000),
  bootId: "first-boot",
  taintsWriter: null,
  cordonWriter: null,
  ...fields,
});

export function pod(role: PodRole, fields: Partial<PodObject> = {}): PodObject {
  const { name = role, namespace = role === "other" ? "monitoring" : "nnf-system" } = fields;
  const tolerated = role === "csi" ? [RABBIT_KEY, DRAIN_KEY] : [RABBIT_KEY];
  return {
    key: `${namespace}/${name}`,
    uid: `${name}-uid`,
    namespace,
    name,
    node: "rabbit1",
    role,
    owner: { kind: "DaemonSet", name: role },
    scheduler: "default-scheduler",
    tolerations: tolerated.map((key) => ({ key, operator: "Exists" })),
    phase: "Running",
    ready: true,
    graceEnds: null,
    restarts: 0,
    lastExit: null,
    lastExitCode: null,
    lastExitAt: null,
    waiting: null,
    waitingMessage: null,
    images: [],
    containers: [],
    finalizers: [],
    ...fields,
  };
}
export const NNF_PODS = [pod("node-manager"), pod("dm-worker"), pod("csi")];

export const workflow = (name: string, fields: Partial<Objects["workflows"]> = {}): Objects["workflows"] => ({
  key: `default/${name}`,
  name,
  jobId: name,
  user: 1000,
  state: "PreRun",
  ready: true,
  since: ago(600),
  error: null,
  ...fields,
});

export const servers = (
  kind: Objects["servers"]["owner"]["kind"],
  name: string,
  allocations: Record<string, number> = { rabbit1: 100 },
): Objects["servers"] => ({
  key: `default/${name}-0`,
  owner: { kind, key: `default/${name}` },
  allocations,
  empty: Object.keys(allocations).filter((rabbit) => allocations[rabbit] === 0),
});

export const fileSystem = (
  name: string,
  users: string[] = [],
  mgsFor: string[] = [],
): Objects["persistentstorageinstances"] => ({
  key: `default/${name}`,
  name,
  fsType: "lustre",
  workflows: users.map((user) => `default/${user}`),
  mgsFor: mgsFor.map((user) => `default/${user}`),
});

export const warrenAnnotations = (kind: ReasonKind, by: string, secondsAgo: number) =>
  signedAnnotations(kind, { by, reason: "bad drive", nodeUid: "rabbit1-uid" }, new Date(ago(secondsAgo)));

/** The status that NNF's controller gives a rabbit with no fault of its own. */
export function nnfStatus(disabled: boolean, host: NodeObject | undefined): string {
  if (disabled) return "Disabled";
  if (host && !isNodeReady(host)) return "Offline";
  return host?.taints.some(drainsRabbit) ? "Drained" : "Ready";
}

export type Scene = {
  storage?: Partial<Objects["storages"]>;
  node?: Partial<NodeObject> | null;
  pods?: PodObject[];
  /** Running jobs with storage on the rabbit. */
  jobs?: string[];
  fileSystem?: string;
  more?: { [K in Kind]?: Objects[K][] };
  unreadable?: Kind[];
};

export const DISABLED = { storage: { disabled: true } } satisfies Scene;
export const DRAINED = { node: { taints: DRAIN_TAINTS }, pods: [pod("csi")] } satisfies Scene;

export function indexOf(scene: Scene = {}): ObjectIndex {
  const index = new ObjectIndex();
  const host = scene.node === null ? undefined : node(scene.node);
  if (host) index.put("nodes", host);
  index.put("storages", storage({ status: nnfStatus(scene.storage?.disabled ?? false, host), ...scene.storage }));
  for (const running of scene.pods ?? NNF_PODS) index.put("pods", running);
  for (const job of scene.jobs ?? []) {
    index.put("workflows", workflow(job));
    index.put("servers", servers("workflow", job));
  }
  if (scene.fileSystem) index.put("servers", servers("persistent", scene.fileSystem));
  for (const kind of Object.keys(index.tables) as Kind[]) {
    for (const object of scene.more?.[kind] ?? []) index.put(kind, object);
    if (!scene.unreadable?.includes(kind)) index.readable.add(kind);
  }
  return index;
}

export function rabbitIn(index: ObjectIndex, name = "rabbit1"): Rabbit {
  const joined = joinRabbit(index, name);
  if (!joined) throw new Error(`${name} is not a rabbit`);
  return joined;
}

export const rabbit = (scene: Scene = {}) => rabbitIn(indexOf(scene), scene.storage?.key);

export const nnfNode = (fields: Partial<Objects["nnfnodes"]> = {}): Objects["nnfnodes"] => ({
  resourceVersion: "1",
  key: "rabbit1",
  status: "Ready",
  pod: null,
  fenced: false,
  capacity: null,
  lostDrives: [],
  readyDrives: null,
  readyLinks: null,
  workingDrives: null,
  ...fields,
});

export const context = (known: Partial<Known> = {}, policy = POLICY): Context => ({
  policy,
  now: NOW,
  problems: [],
  known: {
    draining: false,
    returning: false,
    inHand: false,
    confirmedSafe: true,
    rebooted: false,
    ...known,
  },
});
