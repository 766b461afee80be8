// The watches are silenced after the preview, so only the fresh read can tell Warren what has happened since.
import { DRAINED, OWN_TAINT, reaches } from "../support/fixtures";
import { expect, test, watching } from "./fixtures";
import type { Proxy } from "./proxy";

const WATCH = /watch=true/;
const BATCH = "rabbit[1-6]";

test.beforeEach(({ fleet }) => fleet.addRabbits(8));

async function blind(apiProxy: Proxy) {
  await watching(apiProxy);
  for (const watch of apiProxy.open(WATCH)) watch.silence();
  apiProxy.when(WATCH, () => undefined);
}

test("a job's storage or computes stop a forced drain, and other rabbits' jobs are not read", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  const { api } = await warrens.start([], apiProxy);
  const plan = await api.plan("drain", BATCH, { force: true });
  await blind(apiProxy);
  const jobs = [
    await fleet.addJob({ id: 1, rabbits: ["rabbit1"] }),
    await fleet.addJob({ id: 2, computes: fleet.computes("rabbit2") }),
  ];
  await fleet.addJob({ id: 4, rabbits: ["rabbit8"] });

  const before = apiProxy.seen(/\/workflows|secrets/).length;
  const { body } = await api.confirm(plan);
  expect(body.error.code).toBe("plan-changed");
  expect(body.plan.rabbits.flatMap((step: { jobs: object[] }) => step.jobs)).toMatchObject(
    jobs.map((workflow) => ({ workflow })),
  );
  const reads = apiProxy.seen(/\/workflows|secrets/).slice(before);
  expect(new Set(reads.map(({ line }) => line.split("/").at(-1)))).toEqual(new Set(jobs));
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
});

test("so does a job that uses, makes or is yet to destroy a file system there", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  const { api } = await warrens.start([], apiProxy);
  const plan = await api.plan("drain", BATCH, { force: true });
  await blind(apiProxy);
  const directives = ["#DW destroy_persistent name=old"];
  const jobs = [
    await fleet.addJob({ id: 1 }),
    await fleet.addJob({ id: 2 }),
    await fleet.addJob({ id: 3, directives }),
  ];
  await fleet.addJob({ id: 4, directives, state: "Proposal" });
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit1"], consumers: ["fluxjob-1", "../../secrets?x"] });
  await fleet.addPersistent({ name: "new", rabbits: ["rabbit2"], madeBy: "fluxjob-2" });
  await fleet.addPersistent({ name: "old", rabbits: ["rabbit3"] });

  const { body } = await api.confirm(plan);
  expect(body.error.code).toBe("plan-changed");
  expect(body.plan.rabbits.flatMap((step: { jobs: object[] }) => step.jobs)).toMatchObject(
    jobs.map((workflow) => ({ workflow })),
  );
  expect([apiProxy.seen(/secrets/), await fleet.taints("rabbit3")]).toEqual([[], [OWN_TAINT]]);
});

test("a drain waits for more jobs than it would get one by one", async ({ fleet, apiProxy, warrens }) => {
  const { api } = await warrens.start([], apiProxy);
  const plan = await api.plan("drain", BATCH);
  await blind(apiProxy);
  for (let id = 1; id <= 6; id++) await fleet.addJob({ id, rabbits: [`rabbit${id}`] });
  const { body } = await api.confirm(plan);
  expect(body.plan.rabbits).toMatchObject(Array.from({ length: 6 }, () => ({ verdict: "wait" })));
});

test("a batch finds a Node whose hostname label is no longer its name", async ({ fleet, apiProxy, warrens }) => {
  const { api } = await warrens.start([], apiProxy);
  const plan = await api.plan("drain", BATCH);
  await blind(apiProxy);
  await fleet.patchNode("rabbit6", { metadata: { labels: { "kubernetes.io/hostname": "rabbit6.example" } } });
  await reaches(api, (await api.confirm(plan)).body.id, "done");
  expect(apiProxy.seen(/nodes\?labelSelector/)).toHaveLength(1);
  expect([await fleet.taints("rabbit1"), await fleet.taints("rabbit6")]).toEqual([DRAINED, DRAINED]);
});
