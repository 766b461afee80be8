// Errors that pass are ridden out, and one rabbit's or one person's trouble stays their own.
import { expect, IN_TIME, test } from "../faults/fixtures";
import { answer } from "../faults/proxy";
import { carryOut, DRAINED, OWN_TAINT, reaches, shows } from "../support/fixtures";
import type { Script } from "../support/script";

const NODE_PATCH = /^PATCH \/api\/v1\/nodes\//;
const stepsOf = (api: Script, id: string) => expect.poll(async () => (await api.operation(id)).rabbits, IN_TIME);

test("a conflict on a drain's first taint does not start the drain buffer", async ({ fleet, apiProxy, warrens }) => {
  await fleet.addRabbits(1);
  const { api } = await warrens.start(["--drain-buffer", "10m"], apiProxy);
  apiProxy.when(NODE_PATCH, answer(409, "a conflict"), 1);
  await carryOut(api, "drain", "rabbit1");
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
});

test("a waiting taint that may not be removed is given up in view, and holds nothing up", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  await fleet.addRabbits(1);
  const { api } = await warrens.start(
    ["--max-simultaneous-cordon", "0", "--use-preferred-no-schedule-taint"],
    apiProxy,
  );
  const id = await api.start("disable", "rabbit1");
  await shows(api, "rabbit1", { taints: [{}, { key: "warren.nnf/waiting" }] });
  apiProxy.when(NODE_PATCH, answer(403, "a webhook denied it"));
  await carryOut(api, "disable", "rabbit1", { override: true });
  expect(await fleet.disabled()).toEqual(["rabbit1"]);
  await stepsOf(api, id).toMatchObject([
    { state: "cancelled", message: expect.stringContaining("a webhook denied it") },
  ]);
  await shows(api, "rabbit1", { attention: [{ code: "waiting-taint-left" }] });
  expect(apiProxy.seen(NODE_PATCH)).toHaveLength(2);
});

test("errors on one rabbit hold up only that one, which says why, and goes on when they pass", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  await fleet.addRabbits(3);
  const { api } = await warrens.start([], apiProxy);
  const mend = [
    apiProxy.when(/^GET \S*storages\/rabbit1/, answer(500, "it cannot be decoded")),
    apiProxy.when(/^PATCH \S*nodes\/rabbit2/, answer(503, "etcd has no leader")),
  ];
  const id = await api.start("drain", "rabbit[1-3]");
  await expect.poll(() => apiProxy.seen(/^PATCH \S*nodes\/rabbit2/).length, IN_TIME).toBeGreaterThan(3);
  await stepsOf(api, id).toMatchObject([
    { state: "waiting", waitingOn: "cluster", message: expect.stringContaining("it cannot be decoded") },
    { state: "waiting", waitingOn: "cluster", message: expect.stringContaining("etcd has no leader") },
    { state: "done" },
  ]);
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  for (const end of mend) end();
  await reaches(api, id, "done");
  for (const name of ["rabbit1", "rabbit2"]) expect(await fleet.taints(name)).toEqual(DRAINED);
});

test("with every fourth request failing, ten rabbits are confirmed at once and drained", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  const names = await fleet.addRabbits(10);
  const { api } = await warrens.start(["--max-simultaneous-cordon", "10"], apiProxy);
  const plan = await api.plan("drain", "rabbit[1-10]");
  let count = 0;
  apiProxy.when(/./, (exchange) => (++count % 4 === 0 ? answer(500, "it is unwell")(exchange) : exchange.pass()));
  await reaches(api, (await api.confirm(plan)).body.id, "done", 40_000);
  for (const name of names) expect(await fleet.taints(name)).toEqual(DRAINED);
});

test("a viewer can neither flood the record, push out a plan, nor step in before the first read", async ({
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(2);
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const options = { kubeconfig: cluster.kubeconfig("admin", { server: apiProxy.url }) };
  const first = await warrens.start(["--auth", "cluster"], options);
  const [operator, viewer] = [first.as(cluster.tokens.operator), first.as(cluster.tokens.viewer)];
  const plan = await operator.plan("drain", "rabbit1");
  for (let count = 0; count < 2; count++)
    expect((await viewer.confirm(await viewer.plan("disable", "rabbit[1-20000]"))).status).toBe(403);
  expect((await operator.audit()).map(({ rabbit }) => rabbit)).toEqual(["rabbit1", "rabbit2"]);
  const { id } = (await operator.confirm(plan)).body;
  await reaches(operator, id, "waiting");
  await first.stop();

  apiProxy.when(/^GET /, () => undefined);
  const second = await warrens.start(["--auth", "cluster"], { ...options, dataDir: first.dataDir, ready: false });
  expect((await second.as(cluster.tokens.viewer).send("POST", `/operations/${id}/cancel`, {})).status).toBe(403);
  expect((await second.as(cluster.tokens.operator).operation(id)).state).toBe("waiting");
});
