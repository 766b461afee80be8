import { crashLoop } from "@/lib/demo/fleet/evidence";
import { expect, test } from "../client/shell";
import { expectAccessible } from "../support/accessibility";
import { carryOut, setHidden, visit, visitHasBegun } from "../support/fixtures";
import type { Script } from "../support/script";
import { startReceiver } from "../support/webhook";

const problemsOf = async (api: Script) => (await api.get("/problems")).problems;
const open = (api: Script) =>
  expect.poll(async () => (await problemsOf(api)).flatMap(({ id, ack }) => (ack ? [] : id)).sort(), {
    intervals: [100],
  });

test("with five known faults, a sixth drive and a crash are each the one new thing, on the page and in the chat", async ({
  page,
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(7);
  await fleet.addJob({ id: 1, rabbits: ["rabbit7"] });
  for (const name of ["rabbit1", "rabbit2"]) await fleet.failDrive(name, 3);
  await fleet.failLink("rabbit3", fleet.computes("rabbit3")[0] ?? "");
  await fleet.fence("rabbit4");
  await crashLoop(cluster.client, "rabbit5");
  const { posts, env, stop } = await startReceiver();
  const first = await warrens.start([], { env });
  await expect.poll(() => posts.join()).toContain("rabbit5: nnf-node-manager keeps crashing (OOMKilled).");

  await visit(page, first);
  const attention = page.getByRole("region", { name: "Needs attention" });
  await attention.getByRole("button", { name: /No PCIe link/ }).click();
  await page.getByRole("button", { name: "Acknowledge…" }).click();
  await page.getByLabel("Note", { exact: true }).fill("see https://cases.example/7.");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Mark as known" }).click();

  await expect(page.getByRole("link", { name: "https://cases.example/7" })).toHaveAttribute(
    "href",
    "https://cases.example/7",
  );
  await page.keyboard.press("Escape");
  const sh = shellFor(first);
  expect(await sh("warren ack 'rabbit[1-2]' -r ordered")).toMatchObject({ code: 3 });
  expect(await sh("warren ack 'rabbit[1-2]' rabbit5 -r ordered --until 2099-01-15 --yes")).toMatchObject({ code: 0 });
  await carryOut(first.api, "disable", "rabbit4", { reason: "fenced" });
  await expect(attention).toContainText("Nothing needs attention.");
  await expect(attention.getByRole("link")).toBeHidden();
  expect((await sh("warren status")).out).toContain("Nothing needs attention.");
  expect((await sh("warren problems")).out).toMatch(/rabbit4:reboot-required +known .*\(operator: fenced\)/);
  expect(await (await first.api.fetch("/metrics")).text()).not.toContain("warren_problem{");
  expect(await first.api.audit("action=ack&rabbit=rabbit1")).toMatchObject([{ actor: "operator", reason: "ordered" }]);

  const before = await problemsOf(first.api);
  await first.stop();
  posts.length = 0;
  const warren = await warrens.start([], { env, dataDir: first.dataDir });
  expect(await problemsOf(warren.api)).toEqual(expect.arrayContaining(before));
  await visit(page, warren);
  await visitHasBegun(page);
  await fleet.failDrive("rabbit6", 5);
  await expect(attention.getByRole("listitem")).toHaveText([/^rabbit6 The drive in slot 5 is dead New/]);
  await expect
    .poll(() => posts)
    .toEqual([expect.stringMatching(/^Warren on .*\nrabbit6: The drive in slot 5 [^\n]*\/rabbits\/rabbit6$/)]);

  await page.getByRole("button", { name: "Mark as seen" }).click();
  await fleet.powerOff("rabbit7");
  await expect(attention.getByRole("listitem").filter({ hasText: "New" })).toHaveText([/^rabbit7 Offline/]);
  await expect.poll(() => posts[1]).toMatch(/\nrabbit7: Offline, .* Jobs there: f2 of user 1001\. http\S+rabbit7$/);
  expect(await (await warren.api.fetch("/metrics")).text()).toContain(
    'warren_problem{about="rabbit7",rabbit="rabbit7",code="offline",urgent="true"} 1',
  );
  await fleet.powerOn("rabbit7");
  await expect.poll(() => posts[2]).toContain("rabbit7: Cleared: Offline");
  stop();
});

test("one fault on many rabbits is one post, which is tried again and goes through the proxy", async ({
  fleet,
  warrens,
}) => {
  const names = await fleet.addRabbits(12);
  let refusals = 2;
  const proxy = await startReceiver((response) => response.writeHead(refusals-- > 0 ? 500 : 200).end());
  const env = {
    HTTP_PROXY: new URL(proxy.env.WARREN_WEBHOOK_URL).origin,
    WARREN_WEBHOOK_URL: "http://chat.invalid/hook",
  };
  const { api } = await warrens.start([], { env });
  await Promise.all(names.map((name) => fleet.powerOff(name)));
  await expect.poll(() => refusals).toBe(-1);
  expect(new Set(proxy.posts).size).toBe(1);
  expect(proxy.posts[0]).toMatch(/^Warren on .*\nrabbit\[1-12\]: Offline[^\n]*$/);
  await open(api).toEqual(names.map((name) => `${name}:offline`).sort());
  proxy.stop();
});

test("what is raised while the tab is in the background is new on return, and each page leads to its manual", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await fleet.failDrive("rabbit1", 3);
  const warren = await warrens.start();
  await visit(page, warren);
  await visitHasBegun(page);
  await setHidden(page, true);
  await fleet.failLink("rabbit2", fleet.computes("rabbit2")[0] ?? "");
  await open(warren.api).toHaveLength(2);
  await setHidden(page, false);
  const lines = page.getByRole("region", { name: "Needs attention" }).getByRole("listitem");
  await expect(lines).toHaveText([/^rabbit2 .* New/, /^rabbit1 (?!.*New)/]);

  await page.getByRole("link", { name: "Manual" }).click();
  await page.getByRole("article").getByRole("link", { name: "problem", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Problems and evidence");
  await expectAccessible(page);
  await page.goto(`${warren.url}/manual/..%2FREADME`);
  await expect(page.getByRole("article")).toBeHidden();
});
