import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { parse } from "yaml";
import { until } from "../cluster/processes";
import { openAction } from "../support/dialog";
import { test as base, expect, visit } from "../support/fixtures";
import type { Launch, Warren } from "../support/warren";
import { run } from "../support/programs";
import { ask, ROOT } from "../team/requests";

const { version } = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8"));

/** The environment, less the variables with which `npm test` would point another npm at this checkout. */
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

const MOST_INSTALLED_MB = 100;
const QUIETLY = ["--prefer-offline", "--no-audit", "--no-fund"];

type Fixtures = {
  folder: string;
  start: (launch: Launch) => Promise<Warren>;
  /** Disables a rabbit in the browser with the Warren that is installed under `prefix`, and checks that install. */
  mainJob: (prefix: string, launch: Launch) => Promise<void>;
};

const test = base.extend<Fixtures>({
  folder: async ({}, use) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "warren-package-"));
    fs.chmodSync(folder, 0o755);
    await use(folder);
    await run("chmod", ["-R", "u+w", folder]);
    fs.rmSync(folder, { recursive: true });
  },

  start: ({ folder, warrens }, use) =>
    use(async (launch) => {
      const warren = warrens.launch({
        cwd: folder,
        ...launch,
        flags: [...launch.flags, "--host", "127.0.0.1", "--port", "0"],
      });
      await warren.listening();
      await until("Warren to be ready", async () => (await ask(warren, "/readyz")).status === 200);
      return warren;
    }),

  mainJob: ({ page, fleet, start }, use) => {
    let rabbits: Promise<string[]> | undefined;
    return use(async (prefix, launch) => {
      expect(parseInt(await run("du", ["-sk", prefix])) * 1024).toBeLessThan(MOST_INSTALLED_MB * 1e6);
      const asInstalled = lastChanges(prefix);
      const rabbit = (await (rabbits ??= fleet.addRabbits(2))).shift() ?? "";
      const warren = await start(launch);
      await disableInBrowser(page, warren, rabbit);
      expect((await fleet.storage(rabbit)).spec?.state).toBe("Disabled");
      for (const route of ["/icon.svg", "/sign-in", "/metrics"])
        expect((await warren.api.fetch(route)).status).toBe(200);
      expect((await warren.api.fetch("/no-such-page")).status).toBe(404);
      expect(await warren.kill("SIGTERM")).toBe(0);
      expect(lastChanges(prefix), "it writes nothing where it is installed").toEqual(asInstalled);
    });
  },
});

/** Resolves to the prefix and the program. */
async function install(folder: string, where: "project" | "global", ...what: string[]) {
  const prefix = path.join(folder, where);
  const flags = where === "global" ? ["--global"] : [];
  await run("npm", ["install", "--prefix", prefix, ...QUIETLY, ...flags, ...what], { cwd: folder, env });
  const program = path.join(prefix, where === "global" ? "bin/warren" : "node_modules/.bin/warren");
  expect(await run(program, ["--version"], { cwd: folder })).toBe(`${version}\n`);
  return [prefix, program] as const;
}

const onCluster = (program: string, kubeconfig: string): Launch => ({
  command: [program],
  flags: ["--kubeconfig", kubeconfig, "--data-dir", "record"],
});

// An install from git takes a minute of the processor, and shares that with all the other checks.
test.describe.configure({ timeout: 1_200_000 });

test("the package installs in a project, and runs from any folder", async ({ folder, cluster, start, mainJob }) => {
  // No scripts, as `prepare` could rebuild the checkout under other tests. npm 10 runs it despite --ignore-scripts.
  const packing = ["pack", "--json", "--script-shell", "true", "--pack-destination", folder];
  const [{ filename, files }] = JSON.parse(await run("npm", packing, { cwd: ROOT }));
  const naming = files.filter((file: { path: string }) =>
    fs.readFileSync(path.join(ROOT, file.path), "utf8").includes(`"${ROOT}`),
  );
  expect(naming, "files that name the checkout").toEqual([]);

  const [prefix, program] = await install(folder, "project", path.join(folder, filename));
  await mainJob(prefix, onCluster(program, cluster.kubeconfig("operator")));
  const demo = await start({ command: [program], flags: [] });
  expect(demo.stdout).toContain("running a demo");
});

// npm builds and packs the repository, and then installs that package. As each of these builds Warren afresh, only the
// global one, which has more to go wrong, runs by default.
for (const where of process.env.WARREN_TEST_EVERY_INSTALL ? (["project", "global"] as const) : (["global"] as const)) {
  test(`a ${where} install from a git URL builds the package and runs the same way`, async ({
    folder,
    cluster,
    mainJob,
  }) => {
    // A repository of the files as they are now, committed or not.
    const repository = path.join(folder, "repository");
    await run("git", ["init", "--quiet", repository]);
    const identity = ["-c", "user.name=test", "-c", "user.email=test@site.example", "-c", "commit.gpgsign=false"];
    const git = (...args: string[]) =>
      run("git", ["--git-dir", path.join(repository, ".git"), "--work-tree", ROOT, ...identity, ...args], {
        cwd: ROOT,
      });
    await git("add", "--all");
    await git("commit", "--quiet", "--message", "The checkout");
    const flags = where === "global" ? ["--install-links"] : [];
    const [prefix, program] = await install(folder, where, ...flags, `git+${pathToFileURL(repository).href}`);
    await mainJob(prefix, onCluster(program, cluster.kubeconfig("operator")));
  });
}

test("the archive runs as the Dockerfile and the systemd unit say, read-only and unprivileged", async ({
  folder,
  cluster,
  mainJob,
}) => {
  const uid = process.getuid?.() === 0 ? 1000 : undefined;
  const inScratch = (file: string) =>
    fs.readFileSync(path.join(ROOT, "deploy", file), "utf8").replaceAll(/(?<=[ ="])\/(?=opt|var|etc)/g, `${folder}/`);
  const dockerfile = inScratch("Dockerfile");
  const argumentOf = (instruction: string) => new RegExp(`^${instruction} (.*)`, "m").exec(dockerfile)?.[1] ?? "";
  const shell = (script: string) => run("sh", ["-ec", script], { cwd: folder });
  expect(dockerfile.match(/^[A-Z]+/gm)).toEqual(["FROM", "ADD", "RUN", "ENV", "USER", "EXPOSE", "ENTRYPOINT", "CMD"]);
  expect(argumentOf("USER")).toBe("1000:1000");

  await run(process.execPath, ["scripts/archive.js", folder], { cwd: ROOT, env });
  const [archive, opt = ""] = argumentOf("ADD").split(" ");
  await shell(`mkdir ${opt}; tar -xzf ${archive} -C ${opt}; chmod -R a-w ${opt}`);
  await shell(uid ? argumentOf("RUN") : argumentOf("RUN").replaceAll(/-[og] 1000/g, ""));
  const etc = path.join(folder, "etc/warren");
  fs.mkdirSync(etc, { recursive: true });
  fs.writeFileSync(`${etc}/warren.yaml`, "clusterName: lab\n");
  const kubeconfig = parse(fs.readFileSync(cluster.kubeconfig("operator"), "utf8"));
  const authority = cluster.caFile && fs.readFileSync(cluster.caFile, "base64");
  kubeconfig.clusters[0].cluster = { server: cluster.server, "certificate-authority-data": authority };
  fs.writeFileSync(`${etc}/kubeconfig`, JSON.stringify(kubeconfig));

  const PATH = argumentOf("ENV").replace("PATH=", "").replace("$PATH", path.dirname(process.execPath));
  const flags = JSON.parse(argumentOf("CMD"));
  await mainJob(opt, {
    command: JSON.parse(argumentOf("ENTRYPOINT")),
    flags,
    uid,
    env: { PATH, KUBECONFIG: `${etc}/kubeconfig` },
  });
  await mainJob(opt, {
    command: /^ExecStart=(.*)/m.exec(inScratch("warren.service"))?.[1]?.split(" "),
    flags: [],
    uid,
  });
  expect(fs.statSync(`${folder}/var/lib/warren/warren.db`).uid).toBe(uid ?? process.getuid?.());
});

test("audit tools see every library that the program imports as part of production", async () => {
  const sources = ["app", "components", "lib"].flatMap((name) => filesIn(path.join(ROOT, name)));
  const imported = sources
    .filter((file) => /(?<!\.test(-support)?)\.tsx?$/.test(file))
    .flatMap((file) => [...fs.readFileSync(file, "utf8").matchAll(/(?:from |import\()"((?:@[\w-]+\/)?\w[\w-]*)["/]/g)])
    .map(([, name]) => name);
  expect(imported).toEqual(expect.arrayContaining(["@kubernetes/client-node", "openid-client", "next"]));
  const byNpm = JSON.parse(await run("npm", ["query", ".prod"], { cwd: ROOT, env }));
  const { components } = JSON.parse(fs.readFileSync(path.join(ROOT, "dist/sbom.cdx.json"), "utf8"));
  for (const listed of [byNpm, components]) {
    expect(listed.map(({ name }: { name: string }) => name)).toEqual(expect.arrayContaining([...new Set(imported)]));
  }
});
