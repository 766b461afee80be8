import type { Page } from "@playwright/test";
import { expectAccessible } from "../support/accessibility";
import { carryOut, expect, onEmbeddedApi, test, visit } from "../support/fixtures";
import { TOKEN } from "../support/warren";

const namesShown = (page: Page) => page.getByRole("table").getByRole("link", { name: /^rabbit\d+$/ });
const rowOf = (page: Page, name: string) =>
  page.getByRole("row").filter({ has: page.getByRole("link", { name, exact: true }) });

test("keeps intent and health apart, and follows the cluster without a reload", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(4);
  await cluster.startControllers(["storage"]);
  await visit(page, await warrens.start());
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("4 of 4 rabbits in service");
  await expect(page.getByText("Nothing needs attention.")).toBeVisible();

  const job = await fleet.addJob({ id: 7, rabbits: ["rabbit1"] });
  const annotations = { disable_reason: "job timed out", disable_date: "2026-01-05 10:32:32.123456" };
  await fleet.patchStorage("rabbit1", { metadata: { annotations }, spec: { state: "Disabled" } }, "OpenAPI-Generator");
  await expect(rowOf(page, "rabbit1")).toContainText(/Disabled, jobs running.*job timed out.*via Flux/);
  await page.getByRole("button", { name: "Disabled 1", exact: true }).click();
  await expect(namesShown(page)).toHaveText(["rabbit1"]);
  await page.getByRole("button", { name: "Clear filters" }).click();
  await fleet.finishJob(job);
  await expect(rowOf(page, "rabbit1")).not.toContainText("jobs running");

  await fleet.addTaint("rabbit1", "cray.nnf.node.drain=true:NoExecute");
  await expect(rowOf(page, "rabbit1")).toContainText(/Draining.*Disabled/);
  await fleet.powerOff("rabbit1");
  await expect(rowOf(page, "rabbit1")).toContainText(/Offline.*Drained.*Disabled/);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("3 of 4 rabbits in service, 16 computes affected");

  await fleet.addRabbits(1);
  await cluster.client.delete("storages", { namespace: "default", name: "rabbit2" });
  await expect(namesShown(page)).toHaveText(["rabbit2", "rabbit1", "rabbit3", "rabbit4", "rabbit5"]);
  await expect(rowOf(page, "rabbit2")).toContainText("Its Storage is missing");
});

test("lists what needs attention, each with its remedy", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(8);
  await fleet.deleteNode("rabbit1");
  await fleet.addJob({ id: 1, rabbits: ["rabbit2"] });
  await fleet.addTaint("rabbit2", "cray.nnf.node.drain=true:NoSchedule");
  await fleet.addPod("rabbit3", { namespace: "tools", name: "stuck" });
  await fleet.terminatePod("tools", "stuck", 1);
  await fleet.fence("rabbit4");
  await fleet.failDrive("rabbit5", 3);
  await fleet.failLink("rabbit6", fleet.computes("rabbit6")[0] ?? "");
  await fleet.patchStorage("rabbit7", { spec: { state: "Disabled" } });
  await visit(page, await warrens.start());

  const list = page.getByRole("region", { name: "Needs attention" });
  await expect(list.getByRole("listitem")).toHaveCount(7, { timeout: 30_000 });
  for (const [name, problem, remedy] of [
    ["rabbit1", "It has no Node, yet Flux keeps sending it jobs", "Disable it"],
    ["rabbit2", "Drained with 1 active job", "Disable it so that no new jobs arrive, then undrain it"],
    ["rabbit3", "1 pod stuck in Terminating", "The kubelet"],
    ["rabbit4", "Fenced: a reboot is required", "reboot it"],
    ["rabbit5", "The drive in slot 3 is dead", "replace the drive"],
    ["rabbit6", "No PCIe link to node1081", "powered on and seated"],
    ["rabbit7", "It is disabled, but Flux still sees Ready", "Check the nnf-sos controller"],
  ] as const) {
    await list.getByRole("listitem").filter({ hasText: name }).getByRole("button").filter({ hasText: problem }).click();
    await expect(page.getByRole("dialog", { name }).getByRole("article", { name: problem })).toContainText(remedy);
    await page.keyboard.press("Escape");
  }
  await expect(list).not.toContainText("rabbit8");
  await expectAccessible(page);
});

onEmbeddedApi("searches, filters and sorts, and keeps all three in the address", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(12);
  await fleet.addJob({ id: 1, jobID: "f3Gx9tQ", rabbits: ["rabbit4", "rabbit9"] });
  await fleet.addJob({ id: 2, rabbits: ["rabbit9"], user: 1002 });
  await fleet.patchStorage("rabbit11", {
    metadata: { annotations: { disable_reason: "Loose Cable" } },
    spec: { state: "Disabled" },
  });
  await visit(page, await warrens.start());
  await expect(namesShown(page).first()).toHaveText("rabbit11");

  await page.keyboard.press("/");
  await page.keyboard.type("loose cable", { delay: 80 });
  await expect(namesShown(page)).toHaveText(["rabbit11"]);
  await expect(page).toHaveURL(/q=loose\+cable$/);
  const search = page.getByRole("searchbox");
  await page.getByRole("button", { name: "Disabled 1 of 1" }).click();
  await expect(page).toHaveURL(/state=disabled/);
  await page.goBack();
  await expect(page).toHaveURL(/q=loose\+cable$/);
  await page.goBack();
  await expect(search).toHaveValue("");
  await expect(namesShown(page)).toHaveCount(12);

  for (const [query, names] of Object.entries({
    ƒ3Gx9tQ: ["rabbit4", "rabbit9"],
    1002: ["rabbit9"],
    rabbit1: ["rabbit1"],
    NODE1020: ["rabbit2"],
    "rabbit[1,3]": ["rabbit1", "rabbit3"],
    "rabbit5 node1001": ["rabbit1", "rabbit5"],
    "[": [],
  })) {
    await search.fill(query);
    await expect(namesShown(page)).toHaveText(names);
  }

  await search.fill("rabbit[8-11]");
  await page.getByRole("button", { name: "In service 3 of 11" }).click();
  await page.getByRole("button", { name: "Jobs" }).click();
  await expect(page).toHaveURL(/sort=jobs/);
  await page.reload();
  await expect(namesShown(page)).toHaveText(["rabbit9", "rabbit8", "rabbit10"]);
  await expect(search).toHaveValue("rabbit[8-11]");
  await page.getByRole("link", { name: "Fleet" }).click();
  await expect(namesShown(page)).toHaveCount(12);
});

test("shows the storage of the rabbits in service, each one's use, and one line for each reason", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(6);
  await fleet.addJob({ id: 1, rabbits: ["rabbit2", "rabbit3"] });
  await fleet.addTaint("rabbit6", "slinky.slurm.net/managed-node=slurm:NoExecute");
  const warren = await warrens.start();
  await carryOut(warren.api, "disable", "rabbit[3-4]", { reason: "coolant" });
  await carryOut(warren.api, "disable", "rabbit5", { reason: "coolant" });
  await visit(page, warren);

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("2 of 6 rabbits in service, 64 computes affected");
  const capacity = (await warren.api.rabbit("rabbit1")).capacity / 2 ** 40;
  await expect(page.getByText(`${(2 * capacity - 1).toFixed(1)} of ${(2 * capacity).toFixed(1)} TiB`)).toBeVisible();
  await expect(page.getByText("32 of 96", { exact: true })).toBeVisible();
  const share = `${Math.round(100 / capacity)}%`;
  await expect(rowOf(page, "rabbit2")).toContainText(share);
  await expect(page.getByRole("region", { name: "Out of service" }).getByRole("listitem")).toHaveText([
    /^rabbit\[3-5\] Disabled · coolant operator/,
  ]);
  await expect(page.getByRole("region", { name: "Needs attention" })).toContainText("rabbit6 Unhealthy");
  await expect(page.getByLabel(`rabbit2: In service, ${share} used`)).toHaveCSS(
    "background-size",
    new RegExp(`^${share} `),
  );
  await expect(page.getByLabel("rabbit1: In service")).toHaveCSS("background-image", "none");
  await expectAccessible(page);
});

onEmbeddedApi("draws every rabbit on the map but only a screenful in the table", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(90, { labels: (_, index) => ({ row: index < 30 ? "a" : "b" }) });
  await visit(page, await warrens.start());
  const map = page.getByRole("toolbar");
  await expect(map.getByRole("button", { name: /: In service$/ })).toHaveCount(90);
  expect(await namesShown(page).count()).toBeLessThan(45);

  await page.getByLabel("Group by").selectOption("row");
  await expect(map.getByRole("button", { name: /^Select all of/ })).toHaveText(["a", "b"]);
  await map.focus();
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "Space"]) await page.keyboard.press(key);
  await expect(page.getByRole("region", { name: "Selection" })).toContainText("1 selected rabbit2");

  await page.mouse.wheel(0, 9000);
  await page.getByRole("table").getByRole("link", { name: "rabbit90" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("rabbit90");
});

onEmbeddedApi(
  "past 704 rabbits, the map, the counts and the table follow a change at the fleet's far end",
  async ({ page, fleet, cluster, warrens }) => {
    await fleet.addRabbits(780);
    await visit(page, await warrens.start());
    const map = page.getByRole("toolbar");
    const cabinet = (label: string) => map.locator(`[data-group=${label}] ~ *`);
    await expect(map.locator("[data-rabbit]")).toHaveCount(780);

    await fleet.patchStorage("rabbit780", { spec: { state: "Disabled" } });
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(
      "779 of 780 rabbits in service, 16 computes affected",
    );
    await expect(namesShown(page).first()).toHaveText("rabbit780");
    await map.press("End");
    await expect(map.getByLabel("rabbit780: Disabled")).toBeInViewport();
    await page.keyboard.press("Space");
    await expect(page.getByRole("region", { name: "Selection" })).toContainText("1 selected rabbit780");

    await page.getByRole("searchbox").fill("rabbit[2,779]");
    await expect(map.locator("[data-rabbit]:not([data-dim])")).toHaveCount(3);
    await fleet.patchNode("rabbit779", { metadata: { labels: { cabinet: "x1000" } } });
    await expect(cabinet("x1000").last()).toHaveAccessibleName("rabbit779: In service");
    await cluster.client.delete("storages", { namespace: "default", name: "rabbit1" });
    await fleet.deleteNode("rabbit1");
    await expect(cabinet("x1000").first()).toHaveAccessibleName(/^rabbit1: Storage missing, No Node/);
    await expect(cabinet("x1001").first()).toHaveAccessibleName("rabbit9: In service");
    await expect(namesShown(page)).toHaveText(["rabbit2", "rabbit779"]);
  },
);

onEmbeddedApi(
  "the table is there before any script runs, and does not move when the map is drawn",
  async ({ page, fleet, warrens }) => {
    await fleet.addRabbits(104);
    const warren = await warrens.start();
    await page.route("**/*.js", (route) => route.abort());
    await page.goto(`${warren.url}/?token=${TOKEN}`);
    const before = await rowOf(page, "rabbit1").boundingBox();

    await page.unrouteAll();
    await visit(page, warren);
    await expect(page.getByRole("button", { name: "rabbit30: In service" })).toBeVisible();
    expect(await rowOf(page, "rabbit1").boundingBox()).toEqual(before);
  },
);
