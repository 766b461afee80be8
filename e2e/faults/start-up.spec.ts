import fs from "node:fs";
import path from "node:path";
import { carryOut, shows, visit } from "../support/fixtures";
import { expect, headline, overview, record, test } from "./fixtures";

test("with no kubeconfig it runs the demo under a banner, and the demo leaves a real record alone", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(1);
  const real = await warrens.start();
  await carryOut(real.api, "disable", "rabbit1");
  await real.stop();

  const demo = warrens.launch({ flags: ["--port", "0", "--data-dir", real.dataDir, "--demo-rabbits", "8"] });
  await demo.listening();
  await visit(page, demo);
  await expect(page.getByText(/This is a demo.*--kubeconfig FILE/)).toBeVisible();
  await expect(headline(page)).toContainText("of 8 rabbits");
  // The demo starts a roll and plans a drain. Either would change a preview that was made before it.
  const unfinished = async () => (await demo.api.get("/operations")).operations.filter(({ endedAt }) => !endedAt);
  await expect.poll(unfinished).toHaveLength(2);
  const [{ name }] = (await demo.api.get("/rabbits")).rabbits;
  await carryOut(demo.api, "cordon", name);
  expect(await demo.api.audit("source=warren&action=cordon")).toMatchObject([{ action: "cordon" }]);
  await demo.stop();

  const again = await warrens.start([], { dataDir: real.dataDir });
  await overview(again.api).toMatchObject({ demo: false });
  await record(again.api).toEqual(["warren disable rabbit1 done"]);
});

test("a kubeconfig that is named but missing or broken is an error, never the demo", async ({ cluster, warrens }) => {
  const HOME = fs.mkdtempSync(path.join(cluster.dir, "home-"));
  const [missing, broken] = [path.join(HOME, "missing"), path.join(HOME, ".kube", "config")];
  fs.mkdirSync(path.dirname(broken));
  fs.writeFileSync(broken, "clusters: [");
  for (const { file, flags = [], env } of [
    { file: missing, flags: ["--kubeconfig", missing] },
    { file: missing, env: { KUBECONFIG: missing } },
    { file: broken, env: { HOME } },
  ]) {
    const warren = warrens.launch({ flags: ["--port", "0", ...flags], env });
    expect(await warren.exited).toBe(1);
    expect(warren.stderr).toContain(`warren: The kubeconfig ${file} `);
    expect(warren.stdout).toBe("");
  }
});

test("shows the fleet while the pods are still being read, and acts on none of it", async ({
  page,
  fleet,
  apiProxy,
  warrens,
}) => {
  await fleet.addRabbits(2);
  const held: (() => void)[] = [];
  const release = apiProxy.when(/^GET \/api\/v1\/pods/, (exchange) => held.push(() => void exchange.pass()));
  const warren = await warrens.start([], { ...apiProxy, ready: false });
  await overview(warren.api).toMatchObject({ ready: false, showable: true, reading: ["pods"] });
  expect(await warren.api.get("/rabbits")).toMatchObject({
    stale: true,
    rabbits: [1, 2].map((id) => ({ name: `rabbit${id}`, terminatingCount: null, attention: [], powerOff: null })),
  });
  expect((await warren.api.fetch("/readyz")).status).toBe(503);
  expect((await warren.api.send("POST", "/plans", { action: "drain", targets: "rabbit1" })).status).toBe(503);
  await visit(page, warren);
  await expect(headline(page)).toContainText("2 of 2");
  await expect(page.getByText("Warren is still reading pods")).toBeVisible();

  release();
  for (const pass of held) pass();
  await shows(warren.api, "rabbit1", { terminatingCount: 0, stale: false });
  await expect(page.getByText("Warren is still reading")).toBeHidden();
  expect((await warren.api.fetch("/readyz")).status).toBe(200);
});
