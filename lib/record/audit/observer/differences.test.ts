import { expect, test } from "vitest";
import { ago, node, OFF, SLURM_TAINT, storage } from "@/lib/model/rabbits/builders.test-support";
import type { Drive, NodeObject, StorageObject } from "@/lib/model/objects/objects";
import { CSI_DRAIN_TAINTS, DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { nodeDifferences, nodeFacts, storageDifferences, storageFacts } from "./differences";

const disabled = (reason: string) => ({ disabled: true, status: "Disabled", annotations: { disable_reason: reason } });
const stateWriter = { manager: "kubectl-patch", time: ago(1) };
const drive = (serialNumber: string, firmware: string) => ({ slot: "3", status: "Ready", serialNumber, firmware });
const DEAD = { slot: "3", status: "Offline" };
const slots = (third: Drive) => ({ drives: [{ slot: "1", status: "Offline" }, third] });
const failed = { status: "Failed" };

test.each<[Partial<StorageObject>, Partial<StorageObject>, object[]]>([
  [{}, { capacity: 5 }, []],
  [{}, { ...disabled("fan"), stateWriter }, [{ action: "disable", manager: "kubectl-patch" }]],
  [disabled("fan"), { annotations: { disable_reason: "fan" } }, [{ action: "enable" }]],
  [slots(drive("A", "104")), slots(DEAD), [{ action: "health", message: "Now: drive 3 Offline." }]],
  // A first boot.
  [{ drives: [] }, slots(drive("A", "104")), []],
  [slots(drive("A", "104")), { drives: [] }, []],
  [
    slots(drive("A", "104")),
    slots(drive("A", "105")),
    [{ action: "firmware", message: "The firmware went from 104 to 105 in slot 3." }],
  ],
  [
    slots(drive("A", "104")),
    slots(drive("B", "105")),
    [{ action: "drive", message: "Slot 3 now holds B with firmware 105, in place of A." }],
  ],
  [failed, {}, [{ action: "health", message: "No longer: status Failed." }]],
  // These three hide the rabbit's own status, which is no recovery.
  [failed, disabled("fan"), [{ action: "disable" }]],
  [failed, { status: "Offline" }, []],
  [failed, { status: "Drained" }, []],
])("a Storage going from %j to %j", (was, now, entries) => {
  expect(storageDifferences(storageFacts(storage(was)), storage(now), true)).toMatchObject(entries);
});

test("a drive is remembered while it is blank, so that its return is no swap and its successor is", () => {
  const blank = storageFacts(storage(slots(DEAD)), storageFacts(storage(slots(drive("A", "104")))));
  const actions = (back: Drive) => storageDifferences(blank, storage(slots(back)), true).map(({ action }) => action);
  expect(actions(drive("A", "104"))).toEqual(["health"]);
  expect(actions(drive("B", "104"))).toEqual(["health", "drive"]);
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
  expect(nodeDifferences(nodeFacts(node(was)), node(now), true).map(({ action }) => action)).toEqual(actions);
});
