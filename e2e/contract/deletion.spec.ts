import { expect } from "@playwright/test";
import { test } from "../cluster/fixtures";
import { BUDGETS, failure, namesIn, NODES, onBothApis, PODS } from "./both-apis";

onBothApis(() => {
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
});
