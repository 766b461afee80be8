import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { CATALOG, DWS, NNF } from "@/lib/demo/catalog";
import { connect } from "@/lib/demo/client/connection";
import { test } from "../cluster/fixtures";
import type { TestCluster } from "../cluster/test-cluster";
import { DISABLE, failure, LEASES, namesIn, NODES, onBothApis, STORAGES } from "./both-apis";

/** Everything that a watch sends until the server ends it. */
async function watched(cluster: TestCluster, path: string, query: string) {
  const events = [];
  for await (const event of cluster.watch(`${path}?watch=true&timeoutSeconds=1&${query}`)) events.push(event);
  return events;
}

onBothApis(() => {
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
    expect((await ask("authorization.k8s.io", "SelfSubjectAccessReview", { resourceAttributes })).status.allowed).toBe(
      true,
    );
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
      expect(await select(NODES, { labelSelector }), labelSelector).toEqual(numbers.map((number) => `rabbit${number}`));
    }
    expect(await select(STORAGES, { fieldSelector: "metadata.name=rabbit2" })).toEqual(["rabbit2"]);
    expect(await select("/api/v1/namespaces/nnf-system/pods", { fieldSelector: "spec.nodeName=rabbit3" })).toEqual([
      "nnf-node-manager-rabbit3",
    ]);
    await expect(select(NODES, { labelSelector: "row in r0" })).rejects.toMatchObject(failure(400, "BadRequest"));
    await expect(select(NODES, { fieldSelector: "spec.colour=red" })).rejects.toMatchObject(failure(400, "BadRequest"));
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
});
