import fs from "node:fs";
import { expectAccessible } from "../support/accessibility";
import { expect, onEmbeddedApi, visit } from "../support/fixtures";
import { TOKEN } from "../support/warren";

onEmbeddedApi(
  "the header leads to each cluster, and a peer that is down is never shown as zero",
  async ({ page, fleet, cluster, warrens }) => {
    await fleet.addRabbits(3);
    await fleet.fence("rabbit2");
    const peer = await warrens.start();
    const tokenFile = `${cluster.dir}/peer-token`;
    fs.writeFileSync(tokenFile, TOKEN);
    await page.setViewportSize({ width: 375, height: 700 });
    await visit(page, await warrens.start(["--cluster-name", "east", "--peer", `west=${peer.url},${tokenFile}`]));

    await page.getByRole("button", { name: "east" }).click();
    await expect(page.getByRole("menuitem", { name: "west" })).toHaveAttribute("href", new RegExp(`^${peer.url}/?$`));
    await page.getByRole("menuitem", { name: "All clusters" }).click();
    const west = page.getByRole("region", { name: "west" });
    await expect(west).toContainText(/2 of 3 rabbits in service.*rabbit2 Fenced/);
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

    await peer.stop();
    await expect(west).toContainText("UnreachableUnknown", { timeout: 30_000 });
    await expect(west).not.toContainText("in service");
    await expect(page.getByRole("region", { name: "east" })).toContainText("2 of 3 rabbits in service");
  },
);
