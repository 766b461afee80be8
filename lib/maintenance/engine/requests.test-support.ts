// Requests for tests, and a cluster in memory that applies their writes.
import { indexOf, nnfStatus, NOW, POLICY, rabbitIn, type Scene } from "@/lib/model/rabbits/builders.test-support";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import type { Request } from "@/lib/maintenance/actions/situation";
import type { Action } from "@/lib/model/actions/names";
import type { Write } from "@/lib/model/objects/writes";
import type { StepSituation } from "./decide";

export type Given = Scene & { request?: Partial<Request>; step?: Partial<StepSituation> };

export function situation(action: Action, given: Given = {}, rabbit = rabbitIn(indexOf(given))): StepSituation {
  return {
    rabbit,
    request: { action, actor: "admin", source: "warren", force: false, override: false, ...given.request },
    policy: POLICY,
    now: NOW,
    operation: { id: "1", reason: "bad drive" },
    made: [],
    quietFor: null,
    faults: [],
    accepted: [],
    shown: [],
    storageUid: rabbit.storage.uid,
    occurrence: null,
    heldUp: undefined,
    rulesPaused: false,
    rivals: [],
    others: [],
    refused: new Map(),
    ...given.step,
  };
}

const nextVersion = ({ resourceVersion }: { resourceVersion: string }) => String(Number(resourceVersion) + 1);

/** What NNF's controller does after any change. */
function updateStatus(index: ObjectIndex, name: string): void {
  const { storage, node } = rabbitIn(index, name);
  const status = node || storage.disabled ? nnfStatus(storage.disabled, node ?? undefined) : storage.status;
  if (status !== storage.status) index.put("storages", { ...storage, status, resourceVersion: nextVersion(storage) });
}

export function changeNode(index: ObjectIndex, name: string, fields: Scene["node"]): void {
  const node = index.tables.nodes.get(name);
  if (!node) throw new Error(`${name} has no Node`);
  index.put("nodes", { ...node, ...fields, resourceVersion: nextVersion(node) });
  updateStatus(index, name);
}

export function applyWrite(index: ObjectIndex, name: string, write: Write): void {
  if (write.on === "pods") return void index.remove("pods", `${write.pod.namespace}/${write.pod.name}`);
  if (write.on === "nodes") {
    return changeNode(index, name, "taints" in write ? { taints: write.taints } : { cordoned: write.unschedulable });
  }
  const { storage } = rabbitIn(index, name);
  const merged = Object.entries({ ...storage.annotations, ...write.annotations });
  index.put("storages", {
    ...storage,
    annotations: Object.fromEntries(merged.flatMap(([key, value]) => (value === null ? [] : [[key, value]]))),
    disabled: write.state ? write.state === "Disabled" : storage.disabled,
    resourceVersion: nextVersion(storage),
  });
  updateStatus(index, name);
}
