import type { Page } from "@playwright/test";
import { expectAccessible } from "../support/accessibility";
import { expect, onEmbeddedApi, test, visit } from "../support/fixtures";
import { entering, signInHeading, submitToken } from "../team/browser";

const overflow = (page: Page) =>
  page.evaluate(() => {
    const parts = [...document.querySelectorAll("li, [data-rabbit]")].map((part) => part.getBoundingClientRect());
    const outside = parts.filter(({ right, bottom }) => right > innerWidth || bottom > innerHeight);
    return outside.length + document.documentElement.scrollHeight - innerHeight;
  });

test("a wall signs itself in as a viewer, says that it is stale, and carries on after a restart of Warren", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  test.skip(!cluster.real, "needs TokenReview and RBAC");
  await fleet.addRabbits(3);
  const flags = ["--auth", "cluster"];
  const first = await warrens.start(flags, { user: "admin" });
  const addresses: string[] = [];
  page.on("request", (request) => addresses.push(request.url().replace(/#.*/, "")));
  await page.goto(`${first.url}/wall#token=${cluster.tokens.viewer}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("3 of 3 rabbits in service");
  await expect(page.getByText("Nothing needs attention.")).toBeVisible();
  await expect(page).toHaveURL(`${first.url}/wall`);
  await expectAccessible(page);

  await first.stop();
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/^Stale for \d+s/);
  await expect(page.getByText("Nothing needs attention.")).toBeHidden();
  await fleet.powerOff("rabbit2");
  await warrens.start([...flags, "--port", new URL(first.url).port], { user: "admin", dataDir: first.dataDir });
  await expect(page.getByRole("region", { name: "Needs attention" })).toContainText("rabbit2 Offline");
  await expect(page.getByRole("main").getByRole("alert")).toBeHidden();
  expect(addresses.join()).not.toContain(cluster.tokens.viewer);
});

onEmbeddedApi("a wall whose token is wrong says so, and shows no fleet", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(1);
  await page.goto(`${(await warrens.start()).url}/wall#token=mistyped`);
  await expect(page.getByText("The wall's token has not been accepted.")).toBeVisible();
  await expect(page.getByText("rabbit1")).toBeHidden();
});

test("a link with a wall's token does not replace someone's sign-in", async ({ page, fleet, cluster, warrens }) => {
  test.skip(!cluster.real, "needs TokenReview and RBAC");
  await fleet.addRabbits(1);
  const { url } = await warrens.start(["--auth", "cluster"], { user: "admin" });
  await page.goto(url);
  await entering(page, () => submitToken(page, cluster.tokens.operator));
  const cookies = await page.context().cookies();
  await page.goto(`${url}/sign-in?next=/wall#token=${cluster.tokens.viewer}`, { waitUntil: "networkidle" });
  await expect(signInHeading(page)).toBeVisible();
  expect(await page.context().cookies()).toEqual(cookies);
});

onEmbeddedApi(
  "a wall fits any screen, and a long list takes turns around what is urgent",
  async ({ page, fleet, warrens }) => {
    const names = await fleet.addRabbits(100);
    await fleet.powerOff("rabbit100");
    const faulty = names.slice(0, 15);
    for (const name of faulty) await fleet.failLink(name, fleet.computes(name)[0] ?? "");
    await page.clock.install();
    await visit(page, await warrens.start(), "/wall");
    const list = page.getByRole("region", { name: "Needs attention" });
    await expect(list).toContainText("rabbit100 Offline");

    for (const [width, height] of [
      [3840, 2160],
      [1024, 768],
      [1080, 1920],
      [1920, 1080],
    ] as const) {
      await page.setViewportSize({ width, height });
      await expect.poll(() => overflow(page), `${width} by ${height}`).toBe(0);
    }
    await expect(page.locator("[data-rabbit]")).toHaveCount(100);
    const seen = new Set<string>();
    await expect
      .poll(async () => {
        await page.clock.fastForward(10_000);
        const shown = await list.locator("li > b").allTextContents();
        expect(shown).toContain("rabbit100");
        for (const name of shown) seen.add(name);
        return seen.size;
      })
      .toBe(faulty.length + 1);
  },
);
