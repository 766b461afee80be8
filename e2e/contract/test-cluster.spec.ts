import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { CATALOG, DWS, NNF } from "@/lib/demo/catalog";
import { test } from "../cluster/fixtures";
import { DISABLE, namesIn, NODES, onBothApis, STORAGES } from "./both-apis";

onBothApis(() => {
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
    await expect(fleet.node("rabbit1")).rejects.toMatchObject({
      code: expect.stringMatching(/^ECONN|EPIPE|UND_ERR_SOCKET/),
    });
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
    const { groupVersion: nnf } = (await cluster.api("GET", `/apis/${NNF}`)).preferredVersion;
    for (const path of [STORAGES, `/apis/${nnf}/nnfnodes`, `/apis/${DWS}/v1alpha2/workflows`]) {
      await expect(cluster.api("GET", path), path).rejects.toMatchObject({ status: 404 });
    }
    await cluster.restoreCrds();
    expect(namesIn(await cluster.api("GET", STORAGES))).toEqual([]);
  });
});

test.describe("what only a real API server has", () => {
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
