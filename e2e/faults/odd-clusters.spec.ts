import { DWS } from "@/lib/demo/catalog";
import { expectAccessible } from "../support/accessibility";
import { carryOut, DRAINED, shows, visit } from "../support/fixtures";
import { codesOf } from "../support/script";
import { alarm, expect, headline, IN_TIME, overview, test } from "./fixtures";
import { answer } from "./proxy";

test("works on an older API version, with a Storage that has no status and one whose status is new", async ({
  page,
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  await cluster.installCrds({ versions: ["v1alpha2"] });
  await fleet.addRabbits(2);
  await fleet.patchStorageStatus("rabbit2", { status: "Hibernating" });
  const metadata = { namespace: "default", name: "bare", labels: { [`${DWS}/storage`]: "Rabbit" } };
  const bare = { apiVersion: `${DWS}/v1alpha2`, kind: "Storage", metadata };
  await cluster.api("POST", `/apis/${bare.apiVersion}/namespaces/default/storages`, bare);
  const warren = await warrens.start([], apiProxy);
  await visit(page, warren);

  await expect(headline(page)).toContainText("1 of 3");
  await expect(page.getByText("Hibernating").first()).toBeVisible();
  await shows(warren.api, "bare", { status: "Unknown", disabled: false, computes: [], drives: [] });
  await carryOut(warren.api, "disable", "bare,rabbit2");
  for (const name of ["bare", "rabbit2"]) expect((await fleet.storage(name)).spec?.state).toBe("Disabled");
  expect(apiProxy.seen(/^PATCH .*\/v1alpha2\//)).toHaveLength(2);
  await visit(page, warren, "/rabbits/bare");
  await expect(headline(page)).toContainText("bare");
});

test("drains on a cluster that lacks the optional CRDs", async ({ page, fleet, cluster, warrens }) => {
  await fleet.addRabbits(1);
  await cluster.installCrds({ omit: ["nnfnodes", "persistentstorageinstances", "systemconfigurations"] });
  const warren = await warrens.start();
  await visit(page, warren);
  await expect(page.getByText("The cluster has no CRD for nnfnodes.")).toBeVisible();
  await shows(warren.api, "rabbit1", { jobCount: 0 });
  await carryOut(warren.api, "drain", "rabbit1");
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
});

test("with no DWS the page names the cause and the fix, and follows its installation", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await cluster.installCrds({
    omit: ["storages", "workflows", "servers", "computes", "persistentstorageinstances", "systemconfigurations"],
  });
  const warren = await warrens.start([], { ready: false });
  await visit(page, warren);
  await expect(headline(page)).toHaveText("This cluster has no Data Workflow Services (DWS)");
  await expect(page.getByRole("main")).toContainText("--kubeconfig and --context, or install DWS");
  expect((await warren.api.fetch("/readyz")).status).toBe(503);

  await Promise.all([expectAccessible(page), cluster.restoreCrds()]);
  await fleet.addRabbits(2);
  await expect(headline(page)).toContainText("2 of 2", IN_TIME);
});

test("a kind that keeps failing, from the start or later, turns unknown and leaves the rest live", async ({
  page,
  fleet,
  apiProxy,
  warrens,
}) => {
  await fleet.addRabbits(2);
  const broken = answer(500, "the conversion webhook failed");
  const endFaults = [apiProxy.when(/\/nnfnodes/, broken)];
  const warren = await warrens.start([], apiProxy);
  await visit(page, warren);
  await expect(page.getByText(/keeps failing to serve nnfnodes\..*the conversion webhook failed/)).toBeVisible();
  await shows(warren.api, "rabbit1", { jobCount: 0, stale: false });

  endFaults.push(apiProxy.when(/\/workflows/, broken));
  apiProxy.cut(/\/workflows/);
  await expect(alarm(page)).toContainText(/Part of the cluster has been unreadable since.*workflows: the conversion/);
  await expect(page.getByText("keeps failing to serve workflows and nnfnodes")).toBeVisible(IN_TIME);
  await expect(alarm(page)).toBeHidden();
  await shows(warren.api, "rabbit1", { jobCount: null, stale: false });
  const [step] = (await warren.api.plan("drain", "rabbit1")).rabbits;
  expect(codesOf(step, "blocker")).toEqual(["jobs-unknown"]);
  await carryOut(warren.api, "disable", "rabbit1");
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Disabled");

  for (const endFault of endFaults) endFault();
  await overview(warren.api).toMatchObject({ trouble: null, unreadable: [] });
  await shows(warren.api, "rabbit1", { jobCount: 0 });
});
