// Planned maintenance as a person does it: in the dialog, under Operations, and on a phone in the machine room.
import { expectAccessible } from "../support/accessibility";
import { actionDialog, openAction } from "../support/dialog";
import { carryOut, DRAINED, expect, HEAD_START, inSeconds, OWN_TAINT, reaches, test, visit } from "../support/fixtures";
import { entering, submitToken } from "../team/browser";

const PATIENT = { timeout: 30_000 };
const DAY = 86_400_000;

test.use({ timezoneId: "Asia/Kolkata" });

test("plans a drain in the viewer's zone, shows it everywhere, and names the jobs that make one late", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await fleet.addJob({ id: 1, jobID: "fLong", rabbits: ["rabbit3"] });
  const warren = await warrens.start();
  await warren.api.start("drain", "rabbit3", { dueBy: inSeconds(HEAD_START) });
  await visit(page, warren, "/rabbits/rabbit1");
  const day = (ahead: number) => new Date(Date.now() + ahead * DAY).toISOString().slice(0, 10);

  const dialog = await openAction(page, "Drain");
  await dialog.reason.fill("coolant work");
  await dialog.root.getByRole("button", { name: "Plan it for later" }).click();
  await dialog.root.getByLabel("Start time").fill(`${day(3)}T22:00`);
  await dialog.root.getByLabel("Due time").fill(`${day(5)}T08:00`);
  await dialog.root.getByLabel("Window").fill("Funday 22:00-06:00 UTC");
  await dialog.root.getByRole("button", { name: "Preview" }).click();
  await expect(dialog.root.getByRole("alert")).toContainText("Funday");
  await expect(dialog.root.getByLabel("Start time")).toHaveValue(`${day(3)}T22:00`);
  await expectAccessible(page);
  await dialog.root.getByLabel("Window").fill("mon-sun 23:00-06:00 Asia/Kolkata");
  await dialog.root.getByRole("button", { name: "Preview" }).click();
  await expect(dialog.root).toContainText(/Starts [^,]*, 22:00Due [^,]*, 08:00/);
  await expect(dialog.root).toContainText(/Takes away1 rabbit, [\d.]+ TiB16 computes/);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await dialog.root.getByRole("button", { name: "Copy a notice" }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /on rabbit1 goes out of service from .*23:00 GMT\+5:30.*node\[1001-1016\]/s,
  );
  await expectAccessible(page);
  await dialog.confirm({ typed: "rabbit1" });
  await dialog.close();
  expect((await warren.api.get("/operations")).operations[1]).toMatchObject({
    reason: "coolant work",
    notBefore: `${day(3)}T16:30:00.000Z`,
    dueBy: `${day(5)}T02:30:00.000Z`,
  });
  await expect(page.getByRole("article", { name: "Drain rabbit1" })).toContainText(/Planned.*Starts [^,]*, 22:00/);
  await expect(page.getByRole("button", { name: "Restore" })).toBeHidden();
  await expect((await openAction(page, "Disable")).root).toContainText(/planned/);
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "Fleet" }).click();
  await expect(page.getByRole("main")).toContainText("Drain planned by operator for");
  await page
    .getByRole("region", { name: "Needs attention" })
    .getByRole("link", { name: "The drain by operator" })
    .click(PATIENT);
  await expect(page).toHaveURL(/operations\/.+/);
  await page
    .getByRole("navigation")
    .getByRole("link", { name: /^Operations/ })
    .click();
  await expect(page.getByRole("region", { name: "Coming up" })).toContainText(
    /Times are in Asia\/(Kolkata|Calcutta).*Drain rabbit1 +coolant work.*Due [^,]*, 08:00.*Its window opens [^,]*, 23:00/,
  );
  await expect(page.getByRole("article", { name: "Drain rabbit3" })).toContainText(
    "The due time has passed, and these are not ready: rabbit3Job fLong holds rabbit3.",
    PATIENT,
  );
  await expectAccessible(page);
  expect([await fleet.disabled(), await fleet.taints("rabbit1")]).toEqual([["rabbit3"], [OWN_TAINT]]);
});

test("rolls four rabbits from a phone: a first wave, a pause, a failure and a new reason", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(4, { daemonSets: true });
  await cluster.startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
  await expect.poll(async () => (await fleet.pods("rabbit4")).length, PATIENT).toBe(3);
  const warren = await warrens.start();
  await page.setViewportSize({ width: 375, height: 700 });
  await visit(page, warren);
  await page.getByLabel("Select all 4 shown").check();
  const dialog = await openAction(page, "Roll");
  await expect(dialog.root.getByLabel("First wave")).toHaveValue("1");
  await dialog.root.getByLabel("At once").fill("2");
  await dialog.root.getByRole("button", { name: "Preview" }).click();
  await expect(dialog.root).toContainText("At once 2, after a first wave of 1");
  await dialog.confirm({ reason: "firmware", typed: "roll 4 rabbits" });
  await dialog.root.getByRole("link", { name: "Follow it" }).click();

  const main = page.getByRole("main");
  const press = (rabbit: string, name: string) =>
    page.getByRole("listitem", { name: rabbit }).getByRole("button", { name }).click(PATIENT);
  await expect(main).toContainText("1 at work3 waiting", PATIENT);
  expect([await fleet.disabled(), await fleet.taints("rabbit1")]).toEqual([["rabbit1"], DRAINED]);
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await expect(page.getByRole("listitem", { name: "rabbit1" })).toContainText("Safe to power off.");
  await page.getByRole("button", { name: "Pause" }).click();
  await expect(main).toContainText("operator paused this");
  await press("rabbit1", "Work done");
  await expect(main).toContainText("1 done3 waiting", PATIENT);
  expect([await fleet.disabled(), await fleet.taints("rabbit1")]).toEqual([[], [OWN_TAINT]]);

  await page.getByRole("button", { name: "Resume" }).click();
  await expect(main).toContainText(/At this pace it ends(in \d|\d+s ago).*1 done2 at work1 waiting/, PATIENT);
  await press("rabbit2", "It failed");
  await page.getByLabel("What went wrong?").fill("slot 3 is dead");
  await press("rabbit2", "Report the failure");
  await expect(main).toContainText("Warren paused this", PATIENT);
  await press("rabbit3", "Work done");
  await expect(main).toContainText("2 done1 failed1 waiting", PATIENT);
  await expect(page.getByRole("button", { name: /^Retry/ })).toBeHidden();
  expect(await fleet.disabled()).toEqual(["rabbit2"]);

  await page.getByRole("link", { name: "Fleet" }).click();
  await expect(main).toContainText("The roll by operator is paused");
  const outage = page.getByRole("region", { name: "Needs attention" });
  await expect(outage).toContainText("slot 3 is dead");
  await outage.getByRole("link", { name: "rabbit2" }).click();
  await (await openAction(page, "Change reason")).confirm({ reason: "drive on order" });
  await expect
    .poll(() => fleet.storage("rabbit2"))
    .toMatchObject({ spec: { state: "Disabled" }, metadata: { annotations: { disable_reason: "drive on order" } } });
});

test("a second person sees the plan as it is now, and approves it or turns it down", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(6);
  const warren = await warrens.start(["--auth", "cluster", "--require-approval", "2"], { user: "admin" });
  const requester = warren.as(cluster.tokens.operator);
  const approved = await requester.start("disable", "rabbit[1-2]");
  const turnedDown = await requester.start("drain", "rabbit[3-4]");
  await fleet.addJob({ id: 1, jobID: "fSince", rabbits: ["rabbit1"] });
  await page.goto(`${warren.url}/?q=rabbit[5-6]`);
  await entering(page, () => submitToken(page, cluster.tokens.admin));

  await page.getByLabel("Select all 2 shown").check();
  const dialog = await openAction(page, "Disable");
  await expect(dialog.submit).toHaveText("Ask for approval");
  await dialog.confirm({ reason: "mine", typed: "disable 2 rabbits" });
  await expect(dialog.root).toContainText("Someone else must approve this.");
  await expect(dialog.root.getByRole("button", { name: "Review" })).toBeHidden();
  await dialog.close();

  await expect(page.getByText("cannot start without a second person's approval")).toHaveCount(3);
  await page.getByRole("link", { name: /^Operations/ }).click();
  const review = (title: string) =>
    page.getByRole("article", { name: title }).getByRole("button", { name: "Review" }).click();
  await review("Disable 2 rabbits");
  await expect(dialog.root).toContainText(/Leaves running1 job.*fSince/);
  await expect(dialog.root.getByText("A second person must approve it")).toHaveCount(1);
  await expectAccessible(page);
  expect(await fleet.disabled()).toEqual([]);
  await dialog.root.getByRole("button", { name: "Approve" }).click();
  await reaches(requester, approved, "done");

  await review("Drain 2 rabbits");
  await actionDialog(page).reason.fill("not before the backup");
  await dialog.root.getByRole("button", { name: "Turn it down" }).click();
  await reaches(requester, turnedDown, "cancelled");
  await expect(page.getByRole("region", { name: "Recent" })).toContainText("not before the backup");
  expect([await fleet.disabled(), await fleet.taints("rabbit3")]).toEqual([["rabbit1", "rabbit2"], [OWN_TAINT]]);
});

test("Recent goes by when operations ended, and older ones can be paged", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(2);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const warren = await warrens.start();
  const long = await warren.api.start("drain", "rabbit1");
  for (let count = 0; count < 21; count++) await carryOut(warren.api, count % 2 ? "uncordon" : "cordon", "rabbit2");
  await visit(page, warren, "/operations");
  await fleet.finishJob(job);
  await reaches(warren.api, long, "done");
  const recent = page.getByRole("region", { name: "Recent" }).getByRole("article");
  await expect(recent.first()).toHaveAccessibleName("Drain rabbit1");
  await expect(recent).toHaveCount(20);
  await page.getByRole("button", { name: "Show older ones" }).click();
  await expect(recent).toHaveCount(22);
  await expect(page.getByRole("button", { name: "Show older ones" })).toBeHidden();
});

test("a selection says when it is free, and its drain can begin at the latest start", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const warren = await warrens.start();
  await visit(page, warren);
  for (const name of ["rabbit1", "rabbit2"]) await page.getByRole("checkbox", { name: `Select ${name}` }).check();
  await page.getByRole("button", { name: "When free?" }).click();
  await expect(page.getByRole("dialog")).toContainText("When the jobs end is unknown: Flux is not reporting");

  const [now, due] = [Date.now() / 1000, new Date(Date.now() + 5 * DAY).toISOString().slice(0, 10)];
  const report = () =>
    warren.api.post("/flux", {
      took: 0,
      partial: false,
      marksComputes: "drain",
      longestLimit: null,
      policyLimit: 7200,
      jobs: [["1", "alice", "lammps", now + 3600, "running", now]],
      nodes: [{ hostlist: "node[1001-1032]", state: "up", reason: null }],
    });
  await report();
  await page.getByLabel("Due time").fill(`${due}T08:00`);
  await expect(page.getByRole("dialog")).toContainText(/the jobs end by .*must start by .*06:00/);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Dismiss" }).click();

  const dialog = await openAction(page, "Drain");
  await dialog.root.getByRole("button", { name: "Plan it for later" }).click();
  await dialog.root.getByLabel("Due time").fill(`${due}T08:00`);
  await report();
  await dialog.root.getByRole("button", { name: "Preview" }).click();
  await dialog.root.getByRole("button", { name: "Start then" }).click();
  await expect(dialog.root).toContainText(/Starts [^,]*, 06:00/);
  await dialog.confirm({ reason: "coolant work", typed: "drain 2 rabbits" });
  await dialog.close();
  expect((await warren.api.get("/operations")).operations).toMatchObject([{ notBefore: `${due}T00:30:00.000Z` }]);
  expect([await fleet.disabled(), await fleet.taints("rabbit2")]).toEqual([[], [OWN_TAINT]]);
});
