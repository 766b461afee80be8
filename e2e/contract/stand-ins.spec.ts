import { expect } from "@playwright/test";
import { connect } from "@/lib/demo/client/connection";
import { KubeClient } from "@/lib/demo/client/kube-client";
import { DRAIN_KEY } from "@/lib/demo/fleet/taints";
import { isReady } from "@/lib/demo/kinds";
import { startDemo } from "@/lib/demo/start-demo";
import { test } from "../cluster/fixtures";
import type { Fleet } from "../cluster/fleet";

const [CSI, WORKER, MANAGER] = ["lustre-csi-node", "nnf-dm-worker", "nnf-node-manager"];
const NNF_PODS = [CSI, WORKER, MANAGER];

const setState = (fleet: Fleet, rabbit: string, state: string) => fleet.patchStorage(rabbit, { spec: { state } });
const statusOf = (fleet: Fleet, rabbit: string) => expect.poll(async () => (await fleet.storage(rabbit)).status);

/** By owner, because the real controller gives its pods random names. */
function podsOn(fleet: Fleet, rabbit: string) {
  return expect.poll(async () =>
    (await fleet.pods(rabbit))
      .map((pod) => {
        const { ownerReferences, name, deletionTimestamp } = pod.metadata;
        const phase = deletionTimestamp ? " Terminating" : isReady(pod) ? "" : " Pending";
        return (ownerReferences?.[0]?.name ?? name) + phase;
      })
      .sort(),
  );
}

async function drain(fleet: Fleet, rabbit: string) {
  await fleet.addTaint(rabbit, `${DRAIN_KEY}=true:NoSchedule`);
  await fleet.addTaint(rabbit, `${DRAIN_KEY}=true:NoExecute`);
}

test.describe("the storage controller", () => {
  test.beforeEach(async ({ cluster, fleet }) => {
    await fleet.addRabbits(3);
    await cluster.startControllers(["storage"]);
  });

  test("ranks disabled over fenced over offline over drained", async ({ fleet }) => {
    await fleet.addTaint("rabbit1", `${DRAIN_KEY}.anything:PreferNoSchedule`);
    await statusOf(fleet, "rabbit1").toMatchObject({ status: "Drained" });
    await fleet.powerOff("rabbit1");
    await statusOf(fleet, "rabbit1").toMatchObject({ status: "Offline" });
    await fleet.fence("rabbit1");
    await statusOf(fleet, "rabbit1").toMatchObject({ status: "Degraded", rebootRequired: true });
    await setState(fleet, "rabbit1", "Disabled");
    await statusOf(fleet, "rabbit1").toMatchObject({ status: "Disabled", rebootRequired: true });
  });

  test("clears a fence when a disabled rabbit is enabled", async ({ cluster, fleet }) => {
    await fleet.fence("rabbit1");
    await setState(fleet, "rabbit1", "Disabled");
    await statusOf(fleet, "rabbit1").toMatchObject({ status: "Disabled" });
    await setState(fleet, "rabbit1", "Enabled");
    await statusOf(fleet, "rabbit1").toMatchObject({ status: "Ready" });
    expect((await fleet.storage("rabbit1")).status).not.toHaveProperty("rebootRequired");
    expect(
      (await cluster.client.get("nnfnodes", { namespace: "rabbit1", name: "nnf-nlc" })).status?.fenced,
    ).toBeFalsy();
  });

  test("leaves the old message on a rabbit that is Ready again", async ({ fleet }) => {
    await fleet.powerOff("rabbit1");
    await statusOf(fleet, "rabbit1").toMatchObject({ status: "Offline" });
    await fleet.powerOn("rabbit1");
    await statusOf(fleet, "rabbit1").toMatchObject({ status: "Ready", message: "Kubernetes node is offline" });
  });

  test("freezes the status in Testing mode or with no Node, except to disable", async ({ fleet }) => {
    await fleet.patchStorage("rabbit1", { spec: { mode: "Testing" } });
    await fleet.deleteNode("rabbit2");
    await setState(fleet, "rabbit3", "Disabled");
    await statusOf(fleet, "rabbit3").toMatchObject({ status: "Disabled" });

    // Once rabbit3 has followed its Node, the controller has seen the earlier changes to the others'.
    await fleet.powerOff("rabbit1");
    await fleet.powerOff("rabbit3");
    await setState(fleet, "rabbit3", "Enabled");
    await statusOf(fleet, "rabbit3").toMatchObject({ status: "Offline" });
    for (const rabbit of ["rabbit1", "rabbit2"]) {
      expect((await fleet.storage(rabbit)).status?.status).toBe("Ready");
      await setState(fleet, rabbit, "Disabled");
      await statusOf(fleet, rabbit).toMatchObject({ status: "Disabled" });
    }
  });

  test("shows failed drives and links on a rabbit that stays Ready", async ({ fleet }) => {
    await fleet.failDrive("rabbit1", 3);
    await fleet.failLink("rabbit1", "node1002");
    await statusOf(fleet, "rabbit1").toMatchObject({
      status: "Ready",
      devices: expect.arrayContaining([{ slot: "3", status: "Offline" }]),
      access: { computes: expect.arrayContaining([{ name: "node1002", status: "Offline" }]) },
    });
  });
});

for (const real of [false, true]) {
  test.describe(`the ${real ? "real" : "stand-in"} eviction and DaemonSet controllers`, () => {
    test.beforeEach(async ({ cluster, fleet }) => {
      test.skip(real && !cluster.real, "No real API server");
      await fleet.addRabbits(1);
      await fleet.addRabbits(1, { daemonSets: true });
      await (real ? cluster.startRealControllers() : cluster.startControllers(["kubelet", "eviction", "daemonsets"]));
      await podsOn(fleet, "rabbit2").toEqual(NNF_PODS);
    });

    test("a drain evicts what does not tolerate it, and an undrain brings DaemonSets back", async ({ fleet }) => {
      const tolerating = (tolerationSeconds: number) => [
        { key: DRAIN_KEY, operator: "Exists", effect: "NoExecute", tolerationSeconds },
      ];
      await fleet.addDaemonSet({ namespace: "site", name: "housekeeping" });
      await fleet.addDaemonSet({ namespace: "site", name: "proxy", tolerations: [{ operator: "Exists" }] });
      await fleet.addPod("rabbit1", { namespace: "site", name: "brief", tolerations: tolerating(1) });
      await fleet.addPod("rabbit1", { namespace: "site", name: "patient", tolerations: tolerating(3600) });
      await fleet.addPod("rabbit1", { namespace: "site", name: "stuck", finalizers: ["example.com/hold"] });
      await podsOn(fleet, "rabbit1").toEqual(["brief", "housekeeping", ...NNF_PODS, "patient", "proxy", "stuck"]);

      await drain(fleet, "rabbit1");
      await podsOn(fleet, "rabbit1").toEqual([CSI, "patient", "proxy", "stuck Terminating"]);
      await podsOn(fleet, "rabbit2").toEqual(["housekeeping", ...NNF_PODS, "proxy"]);
      await fleet.removeTaint("rabbit1", DRAIN_KEY);
      await podsOn(fleet, "rabbit1").toEqual(["housekeeping", ...NNF_PODS, "patient", "proxy", "stuck Terminating"]);
    });

    test("NoSchedule alone evicts nothing, but keeps a deleted pod from coming back", async ({ fleet }) => {
      await fleet.addTaint("rabbit1", `${DRAIN_KEY}=true:NoSchedule`);
      // Once rabbit2 has been drained, the controllers have seen the earlier taint too.
      await drain(fleet, "rabbit2");
      await podsOn(fleet, "rabbit2").toEqual([CSI]);
      await fleet.terminatePod("nnf-dm-system", `${WORKER}-rabbit1`, 0);
      await fleet.removeTaint("rabbit2", DRAIN_KEY);
      await podsOn(fleet, "rabbit2").toEqual(NNF_PODS);
      await podsOn(fleet, "rabbit1").toEqual([CSI, MANAGER]);
    });

    test("pods stay Terminating on a rabbit that is off, until it is back", async ({ fleet }) => {
      await fleet.powerOff("rabbit1");
      await drain(fleet, "rabbit1");
      await podsOn(fleet, "rabbit1").toEqual([CSI, `${WORKER} Terminating`, `${MANAGER} Terminating`]);
      await fleet.removeTaint("rabbit1", DRAIN_KEY);
      await fleet.powerOn("rabbit1");
      await podsOn(fleet, "rabbit1").toEqual(NNF_PODS);
    });
  });
}

for (const rabbits of [8, 64]) {
  test(`a demo of ${rabbits} rabbits starts with its trouble in place and jobs only on Ready rabbits`, async () => {
    const demo = await startDemo({ rabbits });
    const { send, close } = connect(demo);
    const client = new KubeClient(send);
    try {
      const { items: storages } = await client.list("storages");
      const out = storages.filter(({ status }) => status?.status !== "Ready");
      expect(storages).toHaveLength(rabbits);
      expect(out.map(({ status }) => status?.status)).toEqual(["Disabled", "Drained", "Offline", "Degraded"]);

      const overdue = (await client.list("pods")).items.filter(
        ({ metadata }) => Date.parse(metadata.deletionTimestamp ?? "") < Date.now(),
      );
      expect(new Set(overdue.map(({ spec }) => spec.nodeName))).toEqual(new Set([out[2]?.metadata.name]));

      const allocations = (await client.list("servers")).items.flatMap(({ spec }) => spec?.allocationSets ?? []);
      const used = allocations.flatMap(({ storage }) => storage.map(({ name }) => name));
      expect(used.length).toBeGreaterThan(rabbits / 3);
      for (const { metadata } of out) expect(used).not.toContain(metadata.name);
    } finally {
      close();
      await demo.stop();
    }
  });
}
