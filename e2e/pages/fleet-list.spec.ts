import { expect, test } from "../client/shell";
import { expectAccessible } from "../support/accessibility";
import { carryOut, inSeconds, onEmbeddedApi, shows, visit } from "../support/fixtures";

test("each rabbit stands once, on the page and in the shell, and each count leads to what it counts", async ({
  page,
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(10);
  await cluster.startControllers(["storage"]);
  await fleet.powerOff("rabbit1");
  await fleet.failDrive("rabbit2", 3);
  const warren = await warrens.start();
  const { api } = warren;
  await api.post("/problems/rabbit2:failed-drive/ack", { note: "ordered" });
  for (const name of ["rabbit3", "rabbit4", "rabbit5", "rabbit6"])
    await carryOut(api, "disable", name, { reason: `case of ${name.slice(-1)}` });
  await api.start("drain", "rabbit[9-10]", { reason: "coolant", notBefore: inSeconds(3 * 86_400) });
  await visit(page, warren);

  const section = (name: string) => page.getByRole("region", { name });
  await expect(section("Needs attention").getByRole("listitem").first()).toHaveText(/^rabbit1 Offline/);
  await expect(section("Known, in service").getByRole("listitem")).toHaveText([/^rabbit2 .* · ordered operator/]);
  await expect(section("Coming up").getByRole("listitem")).toHaveText([
    /^rabbit\[9-10\] Drain: coolant operator in [23]d/,
  ]);
  for (const number of [1, 2, 3, 4, 5, 6])
    await expect(page.getByRole("listitem").getByRole("link", { name: `rabbit${number}`, exact: true })).toHaveCount(1);
  await expect(page.getByRole("button", { name: "rabbit2: In service, known fault" })).toHaveAttribute(
    "data-name",
    "2",
  );
  await expect(page.getByRole("button", { name: /work planned$/ })).toHaveCount(2);

  const { out } = await shellFor(warren)("warren status");
  expect(out).toMatch(/^Needs attention\n {2}Urgent: rabbit1: Offline[^\n.]*\(\d+[sm]\)$/m);
  expect(out).toMatch(/^Coming up\n {2}rabbit\[9-10\]: Drain: coolant \(operator, in [23]d[^\n]*\)$/m);
  expect(out.match(/rabbit\d\b/g)?.sort()).toEqual([1, 2, 3, 4, 5, 6].map((number) => `rabbit${number}`));
  expect(out).not.toContain("Check its power");

  await section("Out of service").getByRole("link", { name: "5 rabbits" }).click();
  const names = page.getByRole("table").getByRole("link", { name: /^rabbit\d+$/ });
  await expect(names).toHaveText(["rabbit1", "rabbit3", "rabbit4", "rabbit5", "rabbit6"]);
});

test("a half-typed note stays when another rabbit joins its line, and goes only to the rabbit that it was for", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await fleet.powerOff("rabbit2");
  const warren = await warrens.start();
  await visit(page, warren);
  const lines = page.getByRole("region", { name: "Needs attention" }).getByRole("listitem");
  await lines.getByRole("button", { name: /Offline/ }).click();
  await page.getByLabel("Add a note").fill("breaker tri");
  await fleet.powerOff("rabbit1");
  await expect(lines).toHaveText([/^rabbit\[1-2\] Offline/]);
  await page.keyboard.type("pped");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await shows(warren.api, "rabbit2", { problems: [{ notes: [{ text: "breaker tripped" }] }] });
  await shows(warren.api, "rabbit1", { problems: [{ notes: [] }] });
});

onEmbeddedApi(
  "at 1280 by 800 a search's results need no scrolling, and no name, badge or taint is cut",
  async ({ page, fleet, warrens }) => {
    await fleet.addRabbits(16);
    await fleet.fence("rabbit7");
    await fleet.patchStorage("rabbit7", { spec: { state: "Disabled" } });
    await fleet.patchNode("rabbit7", { spec: { unschedulable: true } });
    for (const taint of ["cray.nnf.node.drain=true:NoSchedule", "slinky.slurm.net/managed-node=slurm:NoExecute"])
      await fleet.addTaint("rabbit7", taint);
    await fleet.powerOff("rabbit7");
    await page.setViewportSize({ width: 1280, height: 800 });
    await visit(page, await warrens.start());

    const search = page.getByRole("searchbox");
    await search.fill("rabbit[5-12,99]");
    const rows = page.locator("tbody tr");
    await expect(rows).toHaveCount(8);
    await expect(rows.last()).toBeInViewport({ ratio: 1 });
    await expect(page.getByText("No rabbit or compute is called rabbit99.")).toBeInViewport();
    await expect(rows.first()).toContainText(
      /Offline.*Fenced.*Drained.*Disabled.*Cordoned.*slinky\.slurm\.net\/managed-node/,
    );
    const cut = await rows
      .first()
      .locator("td")
      .evaluateAll((cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length);
    expect(cut).toBe(0);
    await expect(rows.first().getByText("Cordoned", { exact: true })).toBeInViewport({ ratio: 1 });
  },
);
