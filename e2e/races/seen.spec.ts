// Nothing is done that the requester was not shown, and a request replaces only what it contradicts.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "../faults/fixtures";
import { openAction } from "../support/dialog";
import { carryOut, DRAINED, OWN_TAINT, reaches, shows, visit } from "../support/fixtures";
import { codesOf } from "../support/script";

test("a job that lands during a slow read stops a forced drain", async ({ fleet, apiProxy, warrens }) => {
  await fleet.addRabbits(1);
  const { api } = await warrens.start([], apiProxy);
  const plan = await api.plan("drain", "rabbit1", { force: true });
  apiProxy.when(
    /^GET \S*pods\?.*nodeName/,
    async (read) => (await fleet.addJob({ id: 1, jobID: "fLate", rabbits: ["rabbit1"] }), read.pass()),
    1,
  );
  const { body } = await api.confirm(plan, { acceptChangedSteps: true });
  expect(body.error).toMatchObject({ code: "plan-changed", message: expect.stringContaining("fLate") });
  expect(apiProxy.applied()).toEqual([]);
});

test("an answer covers the jobs that its question named, and no other", async ({ fleet, apiProxy, warrens }) => {
  await fleet.addRabbits(1);
  const { api } = await warrens.start([], apiProxy);
  async function landJob(id: number) {
    await fleet.addJob({ id, rabbits: ["rabbit1"] });
    await shows(api, "rabbit1", { jobCount: id });
  }
  apiProxy.when(/^PATCH /, (patch) => landJob(1).then(() => patch.pass()), 1);
  const id = await api.start("drain", "rabbit1", { force: true });
  const question = async () => (await reaches(api, id, "needs-answer")).rabbits[0].questions[0];
  const answer = (shown: { id: string }) =>
    api.send("POST", `/operations/${id}/answer`, { acknowledge: ["jobs-running"], questions: [shown.id] });

  const first = await question();
  await landJob(2);
  await expect.poll(question).toMatchObject({ subjects: ["fluxjob-1", "fluxjob-2"] });
  expect(await answer(first)).toMatchObject({ status: 409, body: { error: { code: "question-changed" } } });
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  await answer(await question());
  await expect.poll(() => fleet.taints("rabbit1")).toEqual(DRAINED);
});

test("a confirmation says what has changed, and goes on if that is only its steps", async ({ fleet, warrens }) => {
  await fleet.addRabbits(2);
  await fleet.patchStorage("rabbit2", { spec: { state: "Disabled" } });
  const { api } = await warrens.start();
  const [drain, enable] = [await api.plan("drain", "rabbit1"), await api.plan("enable", "rabbit2")];
  await fleet.addJob({ id: 1, jobID: "fNew", rabbits: ["rabbit1"] });
  await fleet.patchStorage("rabbit2", { metadata: { annotations: { disable_reason: "keep out: corrupt data" } } });

  expect((await api.confirm(drain)).body.error.message).toContain("rabbit1: It has a job now: fNew.");
  await reaches(api, (await api.confirm(drain, { acceptChangedSteps: true })).body.id, "waiting");
  expect((await api.confirm(enable, { acceptChangedSteps: true })).body.error.message).toContain(
    "keep out: corrupt data",
  );
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2"]);
});

test("restoring a cabinet leaves out what is out for another reason, until that is ticked", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(4);
  const disable = (name: string, disable_reason: string, disable_date: string) =>
    fleet.patchStorage(
      name,
      { metadata: { annotations: { disable_reason, disable_date } }, spec: { state: "Disabled" } },
      "OpenAPI-Generator",
    );
  await disable("rabbit3", "job timed out", "2026-01-05 10:32:32.123456");
  await disable("rabbit4", "bad fan", "2026-01-05T10:32:32");
  const warren = await warrens.start();
  await carryOut(warren.api, "disable", "rabbit[1-4]", { reason: "coolant" });
  const plan = await warren.api.plan("restore", "rabbit[1-4]");
  expect(plan.rabbits.flatMap((step: object) => codesOf(step, "warning"))).toEqual(["other-reason", "other-reason"]);
  expect((await warren.api.confirm(plan, { acknowledge: [] })).body.error.code).toBe("acknowledgement-required");

  await visit(page, warren);
  await page.getByLabel("Select all 4 shown").check();
  const dialog = await openAction(page, "Restore");
  await expect(dialog.submit).toHaveText("Restore 2 rabbits");
  await expect(
    dialog.root.getByLabel(/rabbit3: Flux took it out for another reason: "job timed out"/),
  ).not.toBeChecked();
  await dialog.root.getByLabel(/rabbit4: .*bad fan/).click();
  await expect(dialog.submit).toHaveText("Restore 3 rabbits");
  await dialog.confirm({ typed: "restore 3 rabbits" });
  await expect.poll(() => fleet.disabled()).toEqual(["rabbit3"]);
});

test("a restore does not overtake a disable that is still on its way", async ({ fleet, apiProxy, warrens }) => {
  await fleet.addRabbits(1);
  const { api } = await warrens.start([], apiProxy);
  let letThrough = () => {};
  const held = new Promise<void>((resolve) => (letThrough = resolve));
  apiProxy.when(/^PATCH /, (patch) => held.then(() => patch.pass()), 1);
  await api.start("disable", "rabbit1");
  await expect.poll(() => apiProxy.seen(/^PATCH /).length).toBe(1);
  const id = await api.start("restore", "rabbit1");
  await sleep(200);
  expect((await api.operation(id)).state).toBe("running");
  letThrough();
  await reaches(api, id, "done");
  expect([apiProxy.applied().length, await fleet.disabled()]).toEqual([2, []]);
});

test("only a request that contradicts a waiting one replaces it, and then writes its own reason", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  await fleet.patchStorage("rabbit2", { spec: { state: "Disabled" } });
  await fleet.patchNnfStatus("rabbit2", { status: "Starting" });
  const { api } = await warrens.start();
  const [drain, restore] = [await api.start("drain", "rabbit1"), await api.start("restore", "rabbit2")];
  expect((await reaches(api, restore, "waiting")).rabbits[0].message).toBe(
    "Waits for its NnfNode, which reads Starting.",
  );
  await reaches(api, drain, "waiting");
  for (const action of ["cordon", "clear-pods"]) await carryOut(api, action, "rabbit[1-2]");
  expect([(await api.operation(drain)).state, (await api.operation(restore)).state]).toEqual(["waiting", "waiting"]);

  await carryOut(api, "disable", "rabbit2", { reason: "still broken" });
  await reaches(api, restore, "cancelled");
  expect((await fleet.storage("rabbit2")).metadata.annotations?.disable_reason).toBe("still broken");
  await shows(api, "rabbit2", { reason: "still broken", by: null, reasonBy: "operator" });
});
