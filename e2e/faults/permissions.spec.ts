import type { Rule } from "../cluster/rbac";
import { carryOut, OWN_TAINT, reaches, shows, visit } from "../support/fixtures";
import { codesOf } from "../support/script";
import { alarm, DISABLE, expect, headline, IN_TIME, overview, record, test } from "./fixtures";

const READ = ["get", "list", "watch"];
const OTHERS = [
  "systemstatuses",
  "daemonsets",
  "computes",
  "persistentstorageinstances",
  "systemconfigurations",
  "nnfnodes",
  "nnfsystemstorages",
  "deployments",
];
const JOBS_AND_PODS = ["workflows", "servers", "pods"];

const may = (verbs: string[], ...resources: string[]): Rule[] => [{ apiGroups: ["*"], resources, verbs }];

test.beforeEach(async ({ cluster, fleet }) => {
  test.skip(!cluster.real, "The embedded API lets everyone do everything");
  await fleet.addRabbits(2);
});

test("with no permission the page names the cause and the fix, and follows a grant", async ({
  page,
  cluster,
  warrens,
}) => {
  const warren = await warrens.start([], { user: "alice", ready: false });
  await visit(page, warren);
  await expect(headline(page)).toHaveText("Warren has no permission to read the rabbits");
  await expect(page.getByRole("main")).toContainText(
    /Grant its user get.*User "alice" cannot list resource "storages"/,
  );
  expect(await warren.api.send("GET", "/rabbits")).toMatchObject({
    status: 503,
    body: { error: { code: "forbidden" } },
  });
  const metrics = await (await warren.api.fetch("/metrics")).text();
  expect(metrics.match(/^warren_(stale|rabbits|fleet|lingering).*/gm)).toEqual(["warren_stale 1"]);

  await cluster.grant("alice", may(READ, "*"));
  await expect(headline(page)).toContainText("2 of 2", IN_TIME);
});

test("a user who may list but not watch is polled for", async ({ page, fleet, cluster, warrens }) => {
  await cluster.grant("alice", may(["list", "patch"], "*"));
  const warren = await warrens.start([], { user: "alice" });
  await visit(page, warren);
  await expect(page.getByText(/may not watch storages, nodes.*so it polls/)).toBeVisible();
  await fleet.patchStorage("rabbit1", DISABLE);
  await expect(headline(page)).toContainText("1 of 2");
  await carryOut(warren.api, "disable", "rabbit2");
  await expect(headline(page)).toContainText("0 of 2");
  await expect(alarm(page)).toBeHidden();
  await record(warren.api).toEqual(["outside disable rabbit1 observed", "warren disable rabbit2 done"]);
});

test("what may no longer be read turns unknown and guards the drain, and is caught up on later", async ({
  page,
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  await cluster.grant("alice", [...may(READ, ...OTHERS), ...may(["patch"], "*")]);
  const withdraw = {
    jobs: await cluster.grant("alice", may(READ, ...JOBS_AND_PODS)),
    nodes: await cluster.grant("alice", may(READ, "nodes")),
    storages: await cluster.grant("alice", may(READ, "storages")),
  };
  const warren = await warrens.start([], { kubeconfig: cluster.kubeconfig("alice", { server: apiProxy.url }) });
  await visit(page, warren);
  // A watch keeps its permission until it is renewed.
  const renewWatches = () => apiProxy.cut(/watch=true/);

  await withdraw.jobs();
  renewWatches();
  await expect(page.getByText("Warren may not list pods, workflows and servers")).toBeVisible();
  await overview(warren.api).toMatchObject({ trouble: null });
  await shows(warren.api, "rabbit1", { jobCount: null, terminatingCount: null });
  const [step] = (await warren.api.plan("drain", "rabbit1")).rabbits;
  expect(codesOf(step, "blocker")).toEqual(["jobs-unknown"]);
  const [forced] = (await warren.api.plan("drain", "rabbit1", { force: true })).rabbits;
  expect(codesOf(forced, "warning")).toEqual(["jobs-unknown", "pods-unknown"]);

  await withdraw.nodes();
  renewWatches();
  await expect(page.getByText("Warren may not list nodes, pods")).toBeVisible();
  await fleet.addTaint("rabbit2", "site/fan:NoSchedule");
  await cluster.grant("alice", may(READ, "nodes", ...JOBS_AND_PODS));
  await overview(warren.api).toMatchObject({ trouble: null, unreadable: [] });
  await shows(warren.api, "rabbit1", { jobCount: 1 });
  expect(await warren.api.audit()).toMatchObject([{ action: "taint", rabbit: "rabbit2", foundLater: true }]);

  await withdraw.storages();
  renewWatches();
  await expect(alarm(page)).toContainText("Warren has had no permission to read Storages since");
  await expect(headline(page)).toContainText("of 2");
  expect(apiProxy.applied()).toEqual([]);
});

test("a right to write that is withdrawn in the middle of a drain fails it, with the cause", async ({
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  await cluster.grant("alice", may(READ, "*"));
  const withdraw = await cluster.grant("alice", may(["patch"], "*"));
  const warren = await warrens.start([], { kubeconfig: cluster.kubeconfig("alice", { server: apiProxy.url }) });
  apiProxy.when(/^PATCH \/api\/v1\/nodes/, (patch) => withdraw().then(() => patch.pass()));
  const { rabbits } = await reaches(warren.api, await warren.api.start("drain", "rabbit1"), "failed");
  expect(rabbits[0].message).toMatch(/"alice" cannot patch resource "nodes".*did not undo.*Note the drain's reason/);
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  expect(apiProxy.applied()).toEqual(["storages/rabbit1"]);
  await record(warren.api).toEqual(["warren drain rabbit1 partial"]);
});
