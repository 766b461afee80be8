import { DWS } from "@/lib/demo/catalog";
import type { Rule } from "../cluster/rbac";
import { carryOut, expect, OWN_TAINT, reaches, shows, test } from "../support/fixtures";
import { codesOf } from "../support/script";

const CLUSTER = ["--auth", "cluster"];
const ONE_AT_A_TIME = [...CLUSTER, "--max-simultaneous-cordon", "1"];

const patching = (resourceNames?: string[]): Rule[] => [
  { apiGroups: [DWS], resources: ["storages"], verbs: ["patch"], resourceNames },
  { apiGroups: [""], resources: ["nodes"], verbs: ["patch"], resourceNames },
];

test.beforeEach(async ({ cluster, fleet }) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(3);
});

test("a rule with resourceNames lets a person change those rabbits alone", async ({ fleet, cluster, warrens }) => {
  await cluster.grant("viewer", patching(["rabbit2"]));
  const script = (await warrens.start(CLUSTER, { user: "admin" })).as(cluster.tokens.viewer);
  expect((await script.get("/permissions?targets=rabbit1")).actions.disable).toMatch(/^viewer may not patch storages/);
  expect((await script.get("/permissions?targets=rabbit2")).actions.disable).toBeNull();

  const plan = await script.plan("disable", "rabbit[1-2]");
  expect(plan.rabbits).toMatchObject([{ verdict: "blocked" }, { verdict: "go" }]);
  expect(codesOf(plan.rabbits[0], "blocker")).toEqual(["forbidden"]);
  expect((await script.confirm(plan)).status).toBe(202);
  await expect
    .poll(() => script.audit())
    .toMatchObject([
      { rabbit: "rabbit1", actor: "viewer", outcome: "refused" },
      { rabbit: "rabbit2", actor: "viewer", outcome: "done" },
    ]);
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Enabled");
  expect((await fleet.storage("rabbit2")).spec?.state).toBe("Disabled");
});

test("a right that is withdrawn after the preview, or while a step waits, stops the write", async ({
  fleet,
  cluster,
  warrens,
}) => {
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const withdraw = await cluster.grant("viewer", patching());
  const warren = await warrens.start(CLUSTER, { user: "admin" });
  const script = warren.as(cluster.tokens.viewer);
  const drain = await script.start("drain", "rabbit1");
  await reaches(script, drain, "waiting");
  await shows(script, "rabbit1", { disabled: true });
  const plan = await script.plan("cordon", "rabbit2");
  expect(plan.rabbits).toMatchObject([{ verdict: "go" }]);
  expect((await warren.as(cluster.tokens.operator).confirm(plan)).status, "another's plan").toBe(409);

  await withdraw();
  expect(await script.confirm(plan)).toMatchObject({ status: 403, body: { error: { code: "forbidden" } } });
  await fleet.deleteJob(job);
  const { rabbits } = await reaches(script, drain, "failed");
  expect(rabbits[0].message).toMatch(/^viewer may not patch/);
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  expect((await fleet.storage("rabbit1")).metadata.annotations).not.toHaveProperty("drain_reason");
  expect((await fleet.node("rabbit2")).spec).not.toHaveProperty("unschedulable");
});

test("overriding a limit and pausing the rules each take a permission of their own", async ({
  fleet,
  cluster,
  warrens,
}) => {
  const warren = await warrens.start([...ONE_AT_A_TIME, "--on-condition", "KernelDeadlock"], { user: "admin" });
  const script = warren.as(cluster.tokens.operator);
  await carryOut(script, "disable", "rabbit1");
  await shows(script, "rabbit1", { disabled: true });
  expect((await script.confirm(await script.plan("disable", "rabbit2", { override: true }))).status).toBe(403);
  expect((await script.send("POST", "/rules/pause")).status).toBe(403);
  expect((await fleet.storage("rabbit2")).spec?.state).toBe("Enabled");

  // This uses another person, as Warren remembers for some seconds that the first one was refused.
  const other = warren.as(cluster.tokens.viewer);
  await cluster.grant("viewer", [
    ...patching(),
    { apiGroups: ["warren.nnf"], resources: ["limits"], verbs: ["override"] },
  ]);
  await carryOut(other, "disable", "rabbit2", { override: true });
  expect((await fleet.storage("rabbit2")).spec?.state).toBe("Disabled");
  expect(await other.audit("action=override-limit")).toMatchObject([{ actor: "viewer", rabbit: "rabbit2" }]);
  expect((await other.send("POST", "/rules/pause")).status).toBe(403);

  await cluster.grant("operator", [{ apiGroups: ["warren.nnf"], resources: ["rules"], verbs: ["pause"] }]);
  expect((await script.post("/rules/pause")).rules.paused).toMatchObject({ by: "operator" });
});
