import { expect, test } from "vitest";
import { ago, node, OFF, SLURM_TAINT, storage } from "@/lib/rabbits/builders.test-support";
import type { NodeObject, StorageObject } from "@/lib/rabbits/objects";
import { CSI_DRAIN_TAINTS, DRAIN_TAINTS } from "@/lib/rabbits/taints";
import { nodeDifferences, nodeFacts, storageDifferences, storageFacts } from "./differences";

const disabled = (reason: string) => ({ disabled: true, status: "Disabled", annotations: { disable_reason: reason } });
const stateWriter = { manager: "kubectl-patch", time: ago(1) };
const failed = { status: "Failed" };

test.each<[Partial<StorageObject>, Partial<StorageObject>, object[]]>([
  [{}, { capacity: 5 }, []],
  [{}, { ...disabled("fan"), stateWriter }, [{ action: "disable", reason: "fan", manager: "kubectl-patch" }]],
  [disabled("fan"), { annotations: { disable_reason: "fan" } }, [{ action: "enable", reason: null }]],
  [disabled("fan"), disabled("drive"), [{ action: "reason", reason: "drive", before: { disableReason: "fan" } }]],
  [{}, { drives: [{ slot: "3", status: "Failed" }] }, [{ action: "health", message: "Now: drive 3 Failed." }]],
  [failed, {}, [{ action: "health", message: "No longer: status Failed." }]],
  // These three hide the rabbit's own status, which is no recovery.
  [failed, disabled("fan"), [{ action: "disable" }]],
  [failed, { status: "Offline" }, []],
  [failed, { status: "Drained" }, []],
])("a Storage going from %j to %j", (was, now, entries) => {
  expect(storageDifferences(storageFacts(storage(was)), storage(now))).toMatchObject(entries);
});

const drained = { taints: DRAIN_TAINTS };
const echo = (name: string) => [{ key: `node.kubernetes.io/${name}`, effect: "NoSchedule" }];

test.each<[Partial<NodeObject>, Partial<NodeObject>, string[]]>([
  [{}, drained, ["drain"]],
  [drained, { taints: DRAIN_TAINTS.toReversed().map((taint) => ({ ...taint, timeAdded: ago(1) })) }, []],
  [drained, { taints: [...DRAIN_TAINTS, ...CSI_DRAIN_TAINTS] }, ["drain-csi"]],
  [drained, { taints: [SLURM_TAINT] }, ["undrain", "taint"]],
  [{ taints: [SLURM_TAINT], cordoned: true }, {}, ["untaint", "uncordon"]],
  [{}, { cordoned: true, taints: echo("unschedulable") }, ["cordon"]],
  [{}, { ...OFF, taints: echo("unreachable") }, ["went-offline"]],
  [OFF, {}, ["came-back"]],
  [drained, { uid: "replacement" }, ["node-registered"]],
])("a Node's change %#", (was, now, actions) => {
  expect(nodeDifferences(nodeFacts(node(was)), node(now), storage()).map(({ action }) => action)).toEqual(actions);
});
