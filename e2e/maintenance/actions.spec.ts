import os from "node:os";
import { actionDialog, openAction } from "../support/dialog";
import { DRAINED, expect, HEAD_START, OWN_TAINT, shows, test, visit } from "../support/fixtures";
import { TOKEN } from "../support/warren";
import { entering, submitToken } from "../team/browser";

test("disables a rabbit with two clicks and a reason, records it, and enables it again", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await cluster.startControllers(["storage"]);
  const warren = await warrens.start();
  await visit(page, warren, "/rabbits/rabbit2");

  await expect(page.getByRole("button", { name: "Restore" })).toBeHidden();
  const dialog = await openAction(page, "Disable");
  await expect(dialog.submit).toBeDisabled();
  await dialog.unfold();
  await expect(dialog.root).toContainText(`rabbit2 --type=merge -p '{"spec":{"state":"Disabled"}}'`);
  await dialog.confirm({ reason: "fan <b>noise</b>" });
  await expect(dialog.root).toBeHidden();

  const { spec, metadata } = await fleet.storage("rabbit2");
  expect(spec?.state).toBe("Disabled");
  expect(metadata.annotations).toMatchObject({
    disable_reason: "fan <b>noise</b>",
    disable_date: expect.stringMatching(/^[\d-]{10}T[\d:]{8}$/),
  });
  expect(await fleet.taints("rabbit2")).toEqual([OWN_TAINT]);
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Enabled");
  await expect(page.getByText("Disabled: fan <b>noise</b> by operator")).toBeVisible();
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.getByRole("main")).toContainText(/Disable rabbit2 Done operator fan <b>noise/);
  await page.goBack();

  await (await openAction(page, "Enable")).confirm();
  await shows(warren.api, "rabbit2", { disabled: false, status: "Ready", reason: null });
  expect((await fleet.storage("rabbit2")).metadata.annotations ?? {}).toEqual({});
  await expect
    .poll(() => warren.api.audit())
    .toMatchObject([
      {
        action: "disable",
        actor: "operator",
        account: os.userInfo().username,
        source: "warren",
        outcome: "done",
        before: { state: "Enabled" },
        after: { state: "Disabled" },
      },
      { action: "enable", outcome: "done" },
    ]);
});

test("drains an idle rabbit after its name is typed, and the real controllers evict what the preview said", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(2, { daemonSets: true });
  await cluster.startRealControllers();
  await expect.poll(async () => (await fleet.pods("rabbit1")).length, { timeout: 30_000 }).toBe(3);
  const warren = await warrens.start();
  await visit(page, warren, "/rabbits/rabbit1");

  const dialog = await openAction(page, "Drain");
  const [step] = (await warren.api.plan("drain", "rabbit1")).rabbits;
  expect(step.evicts).toEqual([expect.stringMatching(/^nnf-dm-system\//), expect.stringMatching(/^nnf-system\//)]);
  await dialog.unfold();
  for (const pod of [...step.evicts, ...step.stays]) await expect(dialog.root).toContainText(pod);
  await dialog.reason.fill("swap");
  await dialog.typed.fill("rabbit2");
  await expect(dialog.submit).toBeDisabled();
  await dialog.confirm({ typed: "rabbit1" });

  await expect(page.getByText("Safe to power off. Restore it")).toBeVisible({ timeout: 30_000 });
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  expect((await fleet.pods("rabbit1")).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`)).toEqual(
    step.stays,
  );
  expect((await fleet.storage("rabbit1")).metadata.annotations).toMatchObject({ drain_reason: "swap" });

  await (await openAction(page, "Undrain")).confirm();
  await expect.poll(() => fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  await expect.poll(async () => (await fleet.storage("rabbit1")).metadata.annotations ?? {}).toEqual({});
  await expect.poll(async () => (await fleet.pods("rabbit1")).length).toBe(3);
});

test("a sign-in that ends under a dialog says so, and the reason outlasts the new one", async ({
  page,
  context,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(2);
  const dialog = actionDialog(page);
  async function signInAgain(token: string, reason: string) {
    await expect(dialog.root.getByRole("alert")).toContainText("Your sign-in has ended.");
    await dialog.root.getByRole("button", { name: "Sign in again" }).click();
    await entering(page, () => submitToken(page, token));
    await expect(dialog.reason).toHaveValue(reason);
    await dialog.confirm();
    await expect(dialog.root).toBeHidden();
  }

  await test.step("found by the confirmation", async () => {
    await visit(page, await warrens.start(), "/rabbits/rabbit1");
    await openAction(page, "Disable");
    await context.clearCookies();
    await dialog.confirm({ reason: "fan noise" });
    await signInAgain(TOKEN, "fan noise");
    expect((await fleet.storage("rabbit1")).metadata.annotations).toMatchObject({ disable_reason: "fan noise" });
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  });

  await test.step("found by the stream", async () => {
    const warren = await warrens.start(["--auth", "cluster", "--session-lifetime", `${HEAD_START}s`], {
      user: "admin",
    });
    await page.goto(`${warren.url}/rabbits/rabbit2`);
    await entering(page, () => submitToken(page, cluster.tokens.operator));
    await (await openAction(page, "Disable")).reason.fill("loose cable");
    await signInAgain(cluster.tokens.operator, "loose cable");
    expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2"]);
  });
});
