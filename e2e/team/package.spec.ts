import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { until } from "../cluster/processes";
import { openAction } from "../support/dialog";
import { test as base, expect, visit } from "../support/fixtures";
import type { Warren } from "../support/warren";
import { run } from "./programs";
import { ask, ROOT } from "./requests";

const { version } = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8"));

/** Without what `npm test` tells its scripts about the checkout. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|config_local_prefix)/.test(name)),
  ),
  NODE_ENV: process.env.NODE_ENV,
};

const filesIn = (folder: string) =>
  fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => path.join(folder, name));
const lastChanges = (folder: string) => filesIn(folder).map((file) => `${file} ${fs.lstatSync(file).mtimeMs}`);

async function disableInBrowser(page: Page, warren: Warren, rabbit: string) {
  await visit(page, warren, `/rabbits/${rabbit}`);
  await (await openAction(page, "Disable")).confirm({ reason: "fan noise" });
  await expect(page.getByText("Disabled: fan noise")).toBeVisible();
}

const test = base.extend<{ folder: string; installAndUse: (what: string[], command: string) => Promise<string> }>({
  folder: async ({}, use) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "warren-package-"));
    await use(folder);
    fs.rmSync(folder, { recursive: true });
  },

  /** `command` is where that kind of install puts `warren`. Resolves to the installed package's folder. */
  installAndUse: ({ folder, page, fleet, cluster, warrens }, use) =>
    use(async (what, command) => {
      const prefix = path.join(folder, "prefix");
      const quietly = ["--prefer-offline", "--no-audit", "--no-fund"];
      await run("npm", ["install", "--prefix", prefix, ...quietly, ...what], { cwd: folder, env });
      const asInstalled = lastChanges(prefix);
      const program = path.join(prefix, command);
      expect(await run(program, ["--version"], { cwd: folder })).toBe(`${version}\n`);
      expect(await run(program, ["--help"], { cwd: folder })).toContain("--kubeconfig <FILE>");

      async function start(...flags: string[]) {
        const warren = warrens.launch({ command: [program], cwd: folder, flags: [...flags, "--port", "0"] });
        await warren.listening();
        await until("Warren to be ready", async () => (await ask(warren, "/readyz")).status === 200);
        return warren;
      }
      const demo = await start();
      expect(demo.stdout).toContain("running a demo");
      const { rabbits } = await demo.api.get("/rabbits");
      await disableInBrowser(
        page,
        demo,
        rabbits.find(({ states }: { states: string[] }) => states[0] === "ready").name,
      );
      for (const route of ["/icon.svg", "/sign-in", "/metrics"]) expect((await ask(demo, route)).status).toBe(200);
      expect((await ask(demo, "/no-such-page")).status).toBe(404);
      await demo.stop();

      await fleet.addRabbits(1);
      const real = await start("--kubeconfig", cluster.kubeconfig("operator"), "--data-dir", "record");
      await disableInBrowser(page, real, "rabbit1");
      await real.stop();
      expect((await fleet.storage("rabbit1")).spec?.state).toBe("Disabled");
      expect(fs.readdirSync(path.join(folder, "record"))).toContain("warren.db");
      // The chart mounts it read-only. Taking away write permission would prove nothing to a test that runs as root.
      expect(lastChanges(prefix), "it writes nothing where it is installed").toEqual(asInstalled);
      return path.join(fs.realpathSync(program), "../..");
    }),
});

test.describe.configure({ timeout: 600_000 });

test("the packed package runs the demo and a real cluster from any folder", async ({ folder, installAndUse }) => {
  // No scripts, as `prepare` could rebuild the checkout under other tests. npm 10 runs it despite --ignore-scripts.
  const packing = ["pack", "--json", "--script-shell", "true", "--pack-destination", folder];
  const [{ filename, size, files }] = JSON.parse(await run("npm", packing, { cwd: ROOT }));
  expect(size).toBeLessThan(3_000_000);

  const installed = await installAndUse(["--global", path.join(folder, filename)], "bin/warren");
  const naming = files.filter((file: { path: string }) =>
    fs.readFileSync(path.join(installed, file.path), "utf8").includes(`"${ROOT}`),
  );
  expect(naming, "files that name the checkout").toEqual([]);
});

test("an install from a git URL builds the package and runs the same way", async ({ folder, installAndUse }) => {
  // A repository of the files as they are now, committed or not.
  const repository = path.join(folder, "repository");
  await run("git", ["init", "--quiet", repository]);
  const identity = ["-c", "user.name=test", "-c", "user.email=test@site.example", "-c", "commit.gpgsign=false"];
  const git = (...args: string[]) =>
    run("git", ["--git-dir", path.join(repository, ".git"), "--work-tree", ROOT, ...identity, ...args], { cwd: ROOT });
  await git("add", "--all");
  await git("commit", "--quiet", "--message", "The checkout");
  // Not --global: npm hands that on to the install that prepares the clone, and the two then write the same folder.
  await installAndUse([`git+${pathToFileURL(repository).href}`], "node_modules/.bin/warren");
});
