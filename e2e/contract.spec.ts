import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { CATALOG, DWS, NNF } from "@/lib/demo/catalog";
import { connect } from "@/lib/demo/client/connection";
import type { KubeObject } from "@/lib/demo/kinds";
import { test as onCluster } from "./cluster/fixtures";
import type { TestCluster } from "./cluster/test-cluster";

const NODES = "/api/v1/nodes";
const PODS = "/api/v1/namespaces/default/pods";
const BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
const LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases";
const STORAGES = `/apis/${DWS}/v1alpha7/namespaces/default/storages`;
const DISABLE = { spec: { state: "Disabled" } };
const TAINTS = [{ key: "example.com/a", effect: "NoSchedule" }];

const namesIn = ({ items }: { items: KubeObject[] }) => items.map(({ metadata }) => metadata.name);
const failure = (status: number, reason: string) => ({ status, reason });

/** Everything that a watch sends until the server ends it. */
async function watched(cluster: TestCluster, path: string, query: string) {
  const events = [];
  for await (const event of cluster.watch(`${path}?watch=true&timeoutSeconds=1&${query}`)) events.push(event);
  return events;
}

function ownersOf({ metadata }: KubeObject, field: string) {
  const owns = (fields: Record<string, unknown>) => `f:${field}` in ((fields["f:spec"] ?? {}) as object);
  return metadata.managedFields?.filter(({ fieldsV1 }) => owns(fieldsV1)).map(({ manager }) => manager);
}

for (const embedded of [true, false]) {
  const test = onCluster.extend({ embedded: [embedded, { scope: "worker", option: true }] });

  test.describe(embedded ? "the embedded API" : "a real API server", () => {
    test.beforeEach(async ({ cluster, fleet }) => {
      test.skip(!embedded && !cluster.real, "No real API server");
      await fleet.addRabbits(3, { labels: (_, index) => (index < 2 ? { row: `r${index}` } : {}) });
    });

    test("turns away an unknown token", async ({ cluster: { server, caFile } }) => {
      const stranger = connect({ server, token: "unknown", ca: caFile && readFileSync(caFile, "utf8") });
      await expect(stranger.send("GET", NODES)).rejects.toMatchObject(failure(401, "Unauthorized"));
      stranger.close();
    });

    test("says who is asking and what they may do", async ({ cluster }) => {
      const ask = (group: string, kind: string, spec?: object) =>
        cluster.api(
          "POST",
          `/apis/${group}/v1/${kind.toLowerCase()}s`,
          { apiVersion: `${group}/v1`, kind, spec },
          { as: "operator" },
        );
      expect((await ask("authentication.k8s.io", "SelfSubjectReview")).status.userInfo.username).toBe("operator");
      const resourceAttributes = { verb: "patch", resource: "nodes" };
      expect(
        (await ask("authorization.k8s.io", "SelfSubjectAccessReview", { resourceAttributes })).status.allowed,
      ).toBe(true);
    });

    test("describes its groups, versions and resources", async ({ cluster }) => {
      expect(await cluster.api("GET", "/version/")).toMatchObject({
        major: "1",
        gitVersion: expect.stringMatching(/^v1\./),
      });
      const dws = {
        name: DWS,
        preferredVersion: { version: "v1alpha7" },
        versions: [{ version: "v1alpha7" }, { version: "v1alpha6" }],
      };
      const { groups } = await cluster.api("GET", "/apis/");
      expect(groups.find(({ name }) => name === DWS)).toMatchObject(dws);
      expect(await cluster.api("GET", `/apis/${DWS}`)).toMatchObject(dws);
      await expect(cluster.api("GET", "/apis/example.com/v1")).rejects.toMatchObject({ status: 404 });

      for (const [name, resource] of Object.entries(CATALOG)) {
        const { group, versions, kind, namespaced, statusSubresource } = resource;
        const root = group ? `/apis/${group}/${versions[0]}` : "/api/v1";
        const { resources } = await cluster.api("GET", root);
        expect(resources).toContainEqual(expect.objectContaining({ name, kind, namespaced }));
        expect(
          resources.some((each) => each.name === `${name}/status`),
          name,
        ).toBe(statusSubresource);
        expect((await cluster.api("GET", `${root}/${name}`)).kind).toBe(`${kind}List`);
      }
    });

    test("serves one object in either version", async ({ cluster, fleet }) => {
      const older = await cluster.api("GET", `${STORAGES.replace("v1alpha7", "v1alpha6")}/rabbit1`);
      expect(older).toMatchObject({
        apiVersion: `${DWS}/v1alpha6`,
        metadata: { uid: (await fleet.storage("rabbit1")).metadata.uid },
      });
    });

    test("reports what is missing", async ({ cluster }) => {
      const details = { name: "nope", kind: "nodes" };
      await expect(cluster.api("GET", `${NODES}/nope`)).rejects.toMatchObject({ ...failure(404, "NotFound"), details });
      await expect(cluster.api("PATCH", `${STORAGES}/nope`, DISABLE)).rejects.toMatchObject({ status: 404 });
      const homeless = cluster.api("POST", LEASES.replace("default", "nope"), { metadata: { name: "lock" } });
      await expect(homeless).rejects.toMatchObject({ status: 404 });
    });

    test("lists across namespaces or within one", async ({ cluster }) => {
      expect(namesIn(await cluster.api("GET", "/api/v1/pods"))).toHaveLength(9);
      expect(namesIn(await cluster.api("GET", `/apis/${NNF}/v1alpha11/namespaces/rabbit2/nnfnodes`))).toEqual([
        "nnf-nlc",
      ]);
    });

    test("pages through one snapshot", async ({ cluster, fleet }) => {
      const first = await cluster.api("GET", `${NODES}?limit=2`);
      await fleet.deleteNode("rabbit3");
      const second = await cluster.api("GET", `${NODES}?limit=2&continue=${first.metadata.continue}`);
      expect([namesIn(first), namesIn(second)]).toEqual([["rabbit1", "rabbit2"], ["rabbit3"]]);
      expect(second.metadata).toEqual({ resourceVersion: first.metadata.resourceVersion });
    });

    test("selects by label and by field", async ({ cluster }) => {
      const select = async (path: string, query: Record<string, string>) =>
        namesIn(await cluster.api("GET", `${path}?${new URLSearchParams(query).toString()}`));
      for (const [labelSelector, numbers] of Object.entries({
        "row=r0": [1],
        "row==r1": [2],
        "row!=r0": [2, 3],
        "row in (r0, r1),cabinet=x1000": [1, 2],
        "row notin (r0)": [2, 3],
        row: [1, 2],
        "!row": [3],
      })) {
        expect(await select(NODES, { labelSelector }), labelSelector).toEqual(
          numbers.map((number) => `rabbit${number}`),
        );
      }
      expect(await select(STORAGES, { fieldSelector: "metadata.name=rabbit2" })).toEqual(["rabbit2"]);
      expect(await select("/api/v1/namespaces/nnf-system/pods", { fieldSelector: "spec.nodeName=rabbit3" })).toEqual([
        "nnf-node-manager-rabbit3",
      ]);
      await expect(select(NODES, { labelSelector: "row in r0" })).rejects.toMatchObject(failure(400, "BadRequest"));
      await expect(select(NODES, { fieldSelector: "spec.colour=red" })).rejects.toMatchObject(
        failure(400, "BadRequest"),
      );
    });

    test("replays a watch from a version, as objects enter and leave its selector", async ({ cluster, fleet }) => {
      const { resourceVersion } = (await cluster.api("GET", NODES)).metadata;
      await fleet.patchNode("rabbit1", { spec: { unschedulable: true } });
      await fleet.patchNode("rabbit3", { spec: { unschedulable: true } });
      await fleet.patchNode("rabbit3", { metadata: { labels: { row: "r2" } } });
      await fleet.patchNode("rabbit2", { metadata: { labels: { row: null } } });
      await fleet.deleteNode("rabbit1");
      const events = await watched(cluster, NODES, `labelSelector=row&resourceVersion=${resourceVersion}`);
      expect(events.map(({ type, object }) => `${type} ${object.metadata.name}`)).toEqual([
        "MODIFIED rabbit1",
        "ADDED rabbit3",
        "DELETED rabbit2",
        "DELETED rabbit1",
      ]);
    });

    test("starts a watch with no version from the present, and follows it live", async ({ cluster, fleet }) => {
      const seen = [];
      for await (const { type, object } of cluster.watch(`${STORAGES}?watch=1&fieldSelector=metadata.name=rabbit2`)) {
        if (seen.push({ type, spec: object.spec }) === 2) break;
        await fleet.patchStorage("rabbit2", DISABLE);
      }
      expect(seen).toMatchObject([
        { type: "ADDED", spec: { state: "Enabled" } },
        { type: "MODIFIED", spec: { state: "Disabled" } },
      ]);
    });

    test("answers a watch from too far back with a 410 in the stream", async ({ cluster }) => {
      expect(await watched(cluster, STORAGES, "resourceVersion=1")).toMatchObject([
        { type: "ERROR", object: { kind: "Status", code: 410, reason: "Expired" } },
      ]);
    });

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

    test("gives a pod its grace, shortens it on request, and deletes by UID", async ({ cluster, fleet }) => {
      const { uid, creationTimestamp } = (
        await fleet.addPod("rabbit1", { namespace: "default", name: "a", graceSeconds: 3600 })
      ).metadata;
      const remove = (options: object) => cluster.api("DELETE", `${PODS}/a`, options);
      await expect(remove({ preconditions: { uid: "another" } })).rejects.toMatchObject(failure(409, "Conflict"));

      const end = Date.parse((await remove({ preconditions: { uid } })).metadata.deletionTimestamp);
      expect(end).toBeGreaterThanOrEqual(Date.parse(String(creationTimestamp)) + 3_600_000);
      expect((await remove({ gracePeriodSeconds: 7200 })).metadata.deletionGracePeriodSeconds).toBe(3600);
      expect(Date.parse((await remove({ gracePeriodSeconds: 600 })).metadata.deletionTimestamp)).toBe(end - 3_000_000);

      await cluster.api("DELETE", `${PODS}/a?gracePeriodSeconds=0`);
      expect(namesIn(await cluster.api("GET", PODS))).toEqual([]);
    });

    test("holds even a force-deleted pod until its finalizers go", async ({ cluster, fleet }) => {
      await fleet.addPod("rabbit1", { namespace: "default", name: "a", finalizers: ["example.com/hold"] });
      await fleet.terminatePod("default", "a", 0);
      expect((await cluster.api("GET", `${PODS}/a`)).metadata).toMatchObject({
        deletionTimestamp: expect.any(String),
        deletionGracePeriodSeconds: 0,
      });
      await cluster.api("PATCH", `${PODS}/a`, { metadata: { finalizers: [] } });
      expect(namesIn(await cluster.api("GET", PODS))).toEqual([]);
    });

    test("deletes a selected collection", async ({ cluster }) => {
      await cluster.api("DELETE", `${NODES}?labelSelector=row`);
      expect(namesIn(await cluster.api("GET", NODES))).toEqual(["rabbit3"]);
    });

    test("evicts by UID, within a disruption budget", async ({ cluster, fleet }) => {
      const labels = { app: "guarded" };
      for (const name of ["a", "b"]) await fleet.addPod("rabbit1", { namespace: "default", name, labels });
      await fleet.addPod("rabbit1", { namespace: "default", name: "free" });
      await cluster.api("POST", BUDGETS, {
        metadata: { name: "one" },
        spec: { minAvailable: 1, selector: { matchLabels: labels } },
      });
      const status = {
        observedGeneration: 1,
        disruptionsAllowed: 1,
        currentHealthy: 2,
        desiredHealthy: 1,
        expectedPods: 2,
      };
      await cluster.api("PATCH", `${BUDGETS}/one/status`, { status });
      const evict = (name: string, uid?: string) =>
        cluster.api("POST", `${PODS}/${name}/eviction`, {
          apiVersion: "policy/v1",
          kind: "Eviction",
          metadata: { name },
          deleteOptions: { preconditions: { uid } },
        });

      await expect(evict("free", "another")).rejects.toMatchObject(failure(409, "Conflict"));
      expect(await evict("a")).toMatchObject({ kind: "Status", status: "Success" });
      await expect(evict("b")).rejects.toMatchObject({
        ...failure(429, "TooManyRequests"),
        details: { causes: [{ reason: "DisruptionBudget" }] },
      });
      await evict("a");
      await evict("free");
      const { items } = await cluster.api("GET", PODS);
      expect(namesIn({ items: items.filter(({ metadata }) => metadata.deletionTimestamp) })).toEqual(["a", "free"]);
    });

    test("takes every kind of object that a fleet has, and is empty after a reset", async ({ cluster, fleet }) => {
      const job = await fleet.addJob({
        id: 2n ** 58n,
        rabbits: ["rabbit1"],
        computes: ["node1001"],
        message: "failed",
      });
      await fleet.deleteJob(await fleet.addJob({ id: 7, name: "bb7", jobID: 7 }));
      await fleet.addPersistent({ name: "shared", rabbits: ["rabbit2"], consumers: [job] });
      await fleet.addSystemStorage({ name: "swap", rabbits: ["rabbit3"] });
      await fleet.addPod("rabbit1", {
        namespace: "default",
        name: "a",
        finalizers: ["example.com/hold"],
        owner: { kind: "Job", name: "a" },
      });
      await fleet.finishJob(job);
      expect((await cluster.client.list("workflows")).items).toMatchObject([
        { metadata: { name: "fluxjob-288230376151711744" }, status: { state: "Teardown", ready: true } },
      ]);
      expect(namesIn(await cluster.client.list("servers"))).toEqual([`${job}-0`, "shared", "swap"]);

      await cluster.reset();
      for (const plural of Object.keys(CATALOG).filter((name) => name !== "namespaces")) {
        expect(namesIn(await cluster.client.list(plural)), plural).toEqual([]);
      }
    });

    test("keeps its objects, and its controllers, through a restart", async ({ cluster, fleet }) => {
      await cluster.startControllers(["storage"]);
      await cluster.stopApiServer();
      await expect(fleet.node("rabbit1")).rejects.toMatchObject({ code: expect.stringMatching(/^ECONN|EPIPE/) });
      await cluster.startApiServer();
      await fleet.patchStorage("rabbit1", DISABLE);
      await expect.poll(async () => (await fleet.storage("rabbit1")).status?.status).toBe("Disabled");
    });

    test("serves other versions, or fewer kinds", async ({ cluster, fleet }) => {
      await cluster.installCrds({ versions: ["v1alpha2"], omit: ["nnfnodes", "workflows"] });
      await fleet.addRabbits(1);
      expect((await cluster.api("GET", `/apis/${DWS}`)).versions).toMatchObject([{ version: "v1alpha2" }]);
      expect(await fleet.storage("rabbit4")).toMatchObject({
        apiVersion: `${DWS}/v1alpha2`,
        status: { status: "Ready" },
      });
      for (const path of [STORAGES, `/apis/${NNF}`, `/apis/${DWS}/v1alpha2/workflows`]) {
        await expect(cluster.api("GET", path), path).rejects.toMatchObject({ status: 404 });
      }
      await cluster.restoreCrds();
      expect(namesIn(await cluster.api("GET", STORAGES))).toEqual([]);
    });
  });
}

onCluster.describe("what only a real API server has", () => {
  const test = onCluster;
  test.beforeEach(async ({ cluster, fleet }) => {
    test.skip(!cluster.real, "No real API server");
    await fleet.addRabbits(1);
  });

  test("rights differ by user, and can be granted and revoked", async ({ cluster }) => {
    const disable = (as: "operator" | "viewer" | "alice") =>
      cluster.api("PATCH", `${STORAGES}/rabbit1`, DISABLE, { as });
    await expect(cluster.api("GET", NODES, undefined, { as: "nobody" })).rejects.toMatchObject({ status: 403 });
    expect(await cluster.kubectl(["get", "storages", "-o", "name"], "viewer")).toContain("rabbit1");
    await expect(disable("viewer")).rejects.toMatchObject({ status: 403 });
    await disable("operator");
    await expect
      .poll(() => readFileSync(cluster.auditLog, "utf8"))
      .toMatch(/"username":"operator".*"state":"Disabled"/);

    const revoke = await cluster.grant("alice", [{ apiGroups: [DWS], resources: ["storages"], verbs: ["patch"] }]);
    await disable("alice");
    await revoke();
    await expect(disable("alice")).rejects.toMatchObject({ status: 403 });
  });

  test("client certificates and service-account tokens name their holders", async ({ cluster }) => {
    const whoami = (...flags: string[]) => cluster.kubectl(["auth", "whoami", ...flags], "nobody");
    const { certFile, keyFile } = cluster.clientCertificate("operator");
    expect(await whoami("--client-certificate", certFile, "--client-key", keyFile)).toMatch(/operator\n[^]*operators/);

    await cluster.kubectl(["create", "serviceaccount", "robot"]);
    const token = await cluster.kubectl(["create", "token", "robot"]);
    expect(await whoami("--token", token.trim())).toContain("system:serviceaccount:default:robot");
  });
});
