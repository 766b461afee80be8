// The pages offer each person only what that person can do, and say only what has happened.
import { expect, inSeconds, reaches, test, visit } from "../support/fixtures";
import { entering, submitToken } from "../team/browser";

test("a reviewer without the right to override sees all that the request takes away", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(2);
  await cluster.grant("alice", [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }]);
  const flags = ["--auth", "cluster", "--require-approval", "override", "--max-simultaneous-cordon", "1"];
  const warren = await warrens.start(flags, { user: "admin" });
  const id = await warren.as(cluster.tokens.admin).start("disable", "rabbit[1-2]", { override: true });
  expect(await warren.as(cluster.tokens.operator).get(`/operations/${id}/plan`)).toMatchObject({
    impact: { computes: 32 },
  });

  await page.goto(`${warren.url}/operations/${id}`);
  await entering(page, () => submitToken(page, cluster.tokens.operator));
  await page.getByRole("button", { name: "Review" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(/Takes away2 rabbits.*32 computes.*operator may not override limits/s);
  await dialog.getByRole("checkbox").check();
  await expect(dialog.getByRole("button", { name: "Approve" })).toBeDisabled();

  await warren.as(cluster.tokens.alice).post(`/operations/${id}/reject`, { reason: "not today" });
  await expect(page.getByRole("main")).toContainText(/asked to override the limits.*not today/s);
  await expect(page.getByRole("main")).not.toContainText("limits overridden");
});

test("the requester of an approved request is not offered its answer", async ({ page, fleet, cluster, warrens }) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(2);
  const warren = await warrens.start(["--auth", "cluster", "--require-approval", "2"], { user: "admin" });
  const operator = warren.as(cluster.tokens.operator);
  const id = await operator.start("drain", "rabbit[1-2]");
  await fleet.addPersistent({ name: "pool", rabbits: ["rabbit1"] });
  await warren.as(cluster.tokens.admin).post(`/operations/${id}/approve`);
  await reaches(operator, id, "needs-answer");

  await page.goto(`${warren.url}/operations/${id}`);
  await entering(page, () => submitToken(page, cluster.tokens.operator));
  await expect(page.getByRole("main")).toContainText("Someone else must accept this");
  await expect(page.getByRole("button", { name: /^Go on/ })).toBeHidden();
  expect((await operator.rabbit("rabbit1")).problems[0].remedy).toContain("someone other than operator must answer");
});

test("under --read-only the page can cancel planned work", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(2);
  const first = await warrens.start();
  const id = await first.api.start("drain", "rabbit1", { notBefore: inSeconds(86_400) });
  await first.stop();
  const warren = await warrens.start(["--read-only"], { dataDir: first.dataDir, user: "admin" });
  await visit(page, warren, `/operations/${id}`);
  await expect(page.getByRole("button", { name: "Pause" })).toBeDisabled();
  await page.getByRole("button", { name: "Cancel…" }).click();
  await page.getByRole("button", { name: "Cancel it" }).click();
  await reaches(warren.api, id, "cancelled");
});
