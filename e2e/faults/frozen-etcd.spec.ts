import { carryOut, visit } from "../support/fixtures";
import { alarm, expect, IN_TIME, overview, test, watching } from "./fixtures";

test("a frozen etcd makes the view stale, although every watch still renews", async ({
  page,
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  test.skip(!cluster.real, "needs etcd");
  await fleet.addRabbits(2);
  const warren = await warrens.start([], apiProxy);
  await watching(apiProxy);
  await visit(page, warren);

  cluster.setEtcdFrozen(true);
  try {
    await expect(alarm(page)).toContainText("cannot read its store (etcd)", IN_TIME);
    await expect(page.getByRole("banner").getByText("Live", { exact: true })).toBeHidden();
    expect(await warren.api.get("/rabbits")).toMatchObject({ stale: true, rabbits: { length: 2 } });
  } finally {
    cluster.setEtcdFrozen(false);
  }

  await overview(warren.api).toMatchObject({ trouble: null });
  await expect(alarm(page)).toBeHidden();
  await carryOut(warren.api, "disable", "rabbit1");
});
