import fs from "node:fs";
import path from "node:path";
import { carryOut, visit } from "../support/fixtures";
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
  const [{ name }] = (await demo.api.get("/rabbits")).rabbits;
  await carryOut(demo.api, "cordon", name);
  expect(await demo.api.audit("source=warren")).toMatchObject([{ action: "cordon" }]);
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
