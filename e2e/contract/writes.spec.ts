import { expect } from "@playwright/test";
import { DWS } from "@/lib/demo/catalog";
import type { KubeObject } from "@/lib/demo/kinds";
import { test } from "../cluster/fixtures";
import { DISABLE, failure, LEASES, NODES, onBothApis, STORAGES, TAINTS } from "./both-apis";

function ownersOf({ metadata }: KubeObject, field: string) {
  const owns = (fields: Record<string, unknown>) => `f:${field}` in ((fields["f:spec"] ?? {}) as object);
  return metadata.managedFields?.filter(({ fieldsV1 }) => owns(fieldsV1)).map(({ manager }) => manager);
}

onBothApis(() => {
  test("creates once, and generates names", async ({ cluster }) => {
    const lease = await cluster.api("POST", LEASES, { metadata: { name: "lock" } });
    expect(lease.metadata).toMatchObject({
      namespace: "default",
      uid: expect.any(String),
      creationTimestamp: expect.stringMatching(/T\d\d:\d\d:\d\dZ$/),
    });
    await expect(cluster.api("POST", LEASES, { metadata: { name: "lock" } })).rejects.toMatchObject(
      failure(409, "AlreadyExists"),
    );
    await expect(cluster.api("POST", LEASES, { metadata: {} })).rejects.toMatchObject(failure(422, "Invalid"));
    const event = { metadata: { generateName: "note-" }, involvedObject: { kind: "Node", name: "rabbit1" } };
    expect((await cluster.api("POST", "/api/v1/namespaces/default/events", event)).metadata.name).toMatch(
      /^note-\w{5}$/,
    );
  });

  test("replaces an object only from its latest version", async ({ cluster }) => {
    const lease = await cluster.api("POST", LEASES, {
      metadata: { name: "lock" },
      spec: { leaseDurationSeconds: 5 },
    });
    const take = (holderIdentity: string) =>
      cluster.api("PUT", `${LEASES}/lock`, { ...lease, spec: { holderIdentity } });
    expect((await take("first")).spec).toEqual({ holderIdentity: "first" });
    await expect(take("second")).rejects.toMatchObject(failure(409, "Conflict"));
  });

  test("merges a patch, under a precondition", async ({ fleet }) => {
    const { metadata } = await fleet.patchStorage("rabbit1", { metadata: { annotations: { a: "1", b: "2" } } });
    const patch = { ...DISABLE, metadata: { resourceVersion: metadata.resourceVersion, annotations: { a: null } } };
    const patched = await fleet.patchStorage("rabbit1", patch);
    expect([patched.metadata.annotations, patched.spec]).toEqual([{ b: "2" }, { state: "Disabled", mode: "Live" }]);
    await expect(fleet.patchStorage("rabbit1", patch)).rejects.toMatchObject(failure(409, "Conflict"));
  });

  test("drops a Node's empty fields", async ({ fleet }) => {
    const node = await fleet.patchNode("rabbit1", {
      metadata: { annotations: {} },
      spec: { taints: [], unschedulable: false },
    });
    expect([node.spec, node.metadata.annotations]).toEqual([{}, undefined]);
  });

  test("keeps the version through a write that changes nothing", async ({ cluster, fleet }) => {
    const [storage, node] = [await fleet.storage("rabbit1"), await fleet.node("rabbit1")];
    expect(await fleet.patchStorage("rabbit1", { spec: { state: "Enabled" } })).toEqual(storage);
    expect(await cluster.api("PUT", `${NODES}/rabbit1`, node)).toEqual(node);
  });

  test("counts generations of the spec, and keeps the status apart", async ({ cluster, fleet }) => {
    const status = { status: "Offline" };
    expect(await fleet.patchStorage("rabbit1", { metadata: { labels: { a: "1" } }, status })).toMatchObject({
      metadata: { generation: 1 },
      status: { status: "Ready" },
    });
    expect(await cluster.api("PATCH", `${STORAGES}/rabbit1/status`, { ...DISABLE, status })).toMatchObject({
      metadata: { generation: 1 },
      spec: { state: "Enabled" },
      status,
    });
    expect((await fleet.patchStorage("rabbit1", DISABLE)).metadata.generation).toBe(2);

    const fresh = { apiVersion: `${DWS}/v1alpha7`, kind: "Storage", metadata: { name: "new" }, ...DISABLE, status };
    expect(await cluster.api("POST", STORAGES, fresh)).not.toHaveProperty("status");
  });

  test("names the last writer of a field", async ({ cluster, fleet }) => {
    await fleet.patchStorage("rabbit1", DISABLE, "first/v1.0 (linux)");
    const annotated = await fleet.patchStorage(
      "rabbit1",
      { ...DISABLE, metadata: { annotations: { a: "1" } } },
      "second",
    );
    expect(ownersOf(annotated, "state")).toEqual(["first"]);
    expect(annotated.metadata.managedFields?.find(({ manager }) => manager === "first")).toMatchObject({
      operation: "Update",
      time: expect.stringMatching(/T\d\d:\d\d:\d\dZ$/),
    });
    const enabled = await cluster.api("PATCH", `${STORAGES}/rabbit1?fieldManager=third`, {
      spec: { state: "Enabled" },
    });
    expect(ownersOf(enabled, "state")).toEqual(["third"]);

    await fleet.patchNode("rabbit1", { spec: { taints: TAINTS } }, "tainter");
    const cordoned = await fleet.patchNode("rabbit1", { spec: { unschedulable: true } }, "cordoner");
    expect([ownersOf(cordoned, "taints"), ownersOf(cordoned, "unschedulable")]).toEqual([["tainter"], ["cordoner"]]);
    const cleared = await fleet.patchNode("rabbit1", { spec: { taints: null, unschedulable: false } }, "cleaner");
    expect([ownersOf(cleared, "taints"), ownersOf(cleared, "unschedulable")]).toEqual([[], []]);
  });
});
