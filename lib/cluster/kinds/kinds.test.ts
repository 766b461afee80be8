import { expect, test } from "vitest";
import { DWS } from "./raw";
import { WATCHED } from "./kinds";

const metadata = { name: "x", namespace: "default", uid: "1", resourceVersion: "1", creationTimestamp: "" };

test("a Storage with no status is unknown, not empty", () => {
  expect(WATCHED.storages.slim({ metadata })).toMatchObject({ status: "Unknown", drives: [], disabled: false });
});

test.each([
  [{ capacity: 10, capacityAllocated: 17 }, 27],
  [{ capacityAllocated: 27 }, 27],
  [{ capacity: 0 }, null],
  [undefined, null],
])("an NnfNode's capacity is its free space, so that %j is a total of %j", (status, total) => {
  expect(WATCHED.nnfnodes.slim({ metadata, status }).capacity).toBe(total);
});

test.each([
  [{ [`${DWS}/workflow.name`]: "j", [`${DWS}/workflow.namespace`]: "flux" }, "workflow", "flux/j"],
  [{ [`${DWS}/persistentstorage.name`]: "fs" }, "persistent", "default/fs"],
  [{ [`${DWS}/owner.kind`]: "NnfSystemStorage", [`${DWS}/owner.name`]: "s" }, "system", "default/s"],
  [{}, "other", "default/x"],
])("Servers labelled %j are %s storage", (labels, kind, key) => {
  expect(WATCHED.servers.slim({ metadata: { ...metadata, labels } }).owner).toEqual({ kind, key });
});

test("Servers name a rabbit from the moment it is asked for, and add up its real use", () => {
  const used = { storage: { a: { allocationSize: 5 } } };
  const spec = { allocationSets: [{ storage: [{ name: "a" }, { name: "b" }] }] };
  expect(WATCHED.servers.slim({ metadata, spec, status: { allocationSets: [used, used] } }).allocations).toEqual({
    a: 10,
    b: 0,
  });
});

test("a file system's users are Workflows, less the directive's index", () => {
  const consumerReferences = [
    { kind: "Workflow", name: "fluxjob-123-0" },
    { kind: "NnfStorage", name: "other-fs" },
  ];
  expect(WATCHED.persistentstorageinstances.slim({ metadata, spec: { consumerReferences } })).toMatchObject({
    workflows: ["default/fluxjob-123"],
    mgsFor: ["default/other-fs"],
  });
});

test.each([
  ["f3Gx9tQ", "f3Gx9tQ"],
  [42, "42"],
  [2 ** 60, "x"],
])("the job id %j shows as %s, and never rounded", (jobID, shown) => {
  expect(WATCHED.workflows.slim({ metadata, spec: { jobID } }).jobId).toBe(shown);
});

test.each([
  ["ReplicaSet", "log-shipper-5d9c7b6f4", "Deployment log-shipper"],
  ["ReplicaSet", "log-shipper", "ReplicaSet log-shipper"],
  ["Job", "nightly-scrub-29015280", "CronJob nightly-scrub"],
  ["Job", "scrub-20250302", "Job scrub-20250302"],
  ["StatefulSet", "db-5d9c7b6f4", "StatefulSet db-5d9c7b6f4"],
])("a pod of the %s %s takes its tolerations from the %s", (kind, name, workload) => {
  const owned = {
    creationTimestamp: "2025-03-02T12:00:05Z",
    labels: { "pod-template-hash": "5d9c7b6f4" },
    ownerReferences: [{ kind, name, controller: true }],
  };
  const { owner } = WATCHED.pods.slim({ metadata: { ...metadata, ...owned } });
  expect(`${owner?.kind} ${owner?.name}`).toBe(workload);
});

test("a Ready drive with no wear figure has a wear of 0, and any other an unknown one", () => {
  const { drives } = WATCHED.storages.slim({
    metadata,
    status: { devices: [{ status: "Ready" }, { status: "Offline" }] },
  });
  expect(drives.map(({ wearLevel }) => wearLevel)).toEqual([0, undefined]);
});
