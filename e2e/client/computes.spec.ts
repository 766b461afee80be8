// `warren watch-flux --manage-computes`, against the stand-in and against a real Flux where there is one.
import fs from "node:fs";
import { findOnPath } from "../cluster/binaries";
import { carryOut, DRAINED, inSeconds, reaches, shows, STOPPED, visit } from "../support/fixtures";
import type { Script } from "../support/script";
import { drainedIn, startFlux } from "./any-flux";
import { expect, type Shell, test } from "./shell";
import { standInFlux } from "./stand-in-flux";

const LOST_LINK = "rabbit lost PCIe connection";
const OWN = ["node1001", "node1002", "node1003", "node1004", "node1005", "node1006"];
/** The hosts that Flux has: six computes of rabbit1, one of rabbit2, and one that belongs to no rabbit. */
const HOSTS = [...OWN, "node1017", "node9001"];
/** Wraps `flux`, once that is renamed to prompt-flux. An undrain waits while a file called hold exists. */
const SLOW_UNDRAIN = `#!/bin/sh
cd "$(dirname "$0")"
if [ "$2" = undrain ]; then touch undraining; while [ -e hold ]; do sleep 0.1; done; fi
exec ./prompt-flux "$@"
`;

async function startReporter(sh: Shell, api: Script, env: { FLUX_URI: string }) {
  const reporter = sh.start("warren watch-flux --manage-computes", env);
  await expect.poll(() => api.get("/overview")).toMatchObject({ managesComputes: true, flux: { state: "live" } });
  return reporter;
}

const waitingOn = (api: Script, id: string) => expect.poll(async () => (await api.operation(id)).rabbits[0].waitingOn);

test.beforeEach(async ({ fleet, cluster }) => {
  await fleet.addRabbits(2);
  await cluster.startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
});

for (const real of [false, true]) {
  test(`a swap takes its computes along in ${real ? "a real Flux" : "the stand-in"}, and brings back only those that are well`, async ({
    fleet,
    warrens,
    shellFor,
  }) => {
    test.skip(real && !findOnPath("flux"), "needs flux");
    const warren = await warrens.start(["--settle", "2s"]);
    const [{ api }, shell] = [warren, shellFor(warren)];
    const env = await startFlux(shell, real, HOSTS);
    const sh = async (line: string) => {
      const { code, err } = await shell(line, env);
      expect(code, `${line}: ${err}`).toBe(0);
      return err;
    };
    expect((await shell("warren drain rabbit1 -r fan --yes --drain-computes")).err).toContain("has not been started");
    await sh(`flux resource drain node1002 a fan; flux resource drain node1003 ${LOST_LINK}`);
    await startReporter(shell, api, env);
    await shows(api, "rabbit1", { problems: [{ code: "computes-drained", parts: ["node1003"] }] });

    const reason = "--force $(touch owned) {x} é; fan";
    const id = await api.start("drain", "rabbit1", { reason });
    await waitingOn(api, id).toBe("settle");
    const ours = `Warren: ${reason} (drain by operator, operation ${id})`;
    const held = {
      node1001: ours,
      node1002: "a fan",
      node1003: LOST_LINK,
      node1004: ours,
      node1005: ours,
      node1006: ours,
    };
    expect(await drainedIn(shell, env)).toEqual(held);
    await reaches(api, id, "done");
    expect(await fleet.taints("rabbit1")).toEqual(DRAINED);

    await sh("flux resource drain --update -- node1004 --bad memory; flux resource undrain node1006");
    await expect.poll(() => drainedIn(shell, env), "one that is undrained meanwhile is drained again").toEqual(held);
    await fleet.failLink("rabbit1", "node1005");
    await sh("warren restore rabbit1 --yes --wait");
    await expect
      .poll(() => drainedIn(shell, env))
      .toEqual({ node1002: "a fan", node1004: "--bad memory", node1005: LOST_LINK });
    await expect
      .poll(async () =>
        (await api.audit(`rabbit=rabbit1`)).flatMap(({ action, message }) =>
          action.endsWith("-computes") ? message : [],
        ),
      )
      .toEqual([
        "Drained node[1001,1004-1006] in Flux.",
        "Drained node1006 in Flux again, as it is still out.",
        `Undrained node[1001,1003,1006] in Flux. Left node1002 drained: a fan. Left node1004 drained: --bad memory. Left node1005 drained: ${LOST_LINK}.`,
      ]);
    const { lines } = await api.get("/audit/lines?rabbit=rabbit1&source=warren");
    expect(lines.map(({ entry, operation }) => (entry ?? operation).action)).toEqual([
      "undrain-computes",
      "restore",
      "drain-computes",
      "drain",
    ]);

    // Flux's next report closes the problem about node1003. A link mended before that would keep it open, for node1005.
    await shows(api, "rabbit1", { problems: [{ code: "failed-link" }] });
    await fleet.mendLink("rabbit1", "node1005");
    await shows(api, "rabbit1", { problems: [{ code: "computes-drained", command: "warren computes --undrain" }] });
    expect((await api.send("POST", "/computes/undrain", { computes: "node[1004-1005]" })).body.error.code).toBe(
      "not-to-undrain",
    );
    expect((await shell("warren computes --undrain", env)).code).toBe(3);
    expect(await sh("warren computes --undrain --yes")).toContain("Undrain node1005");
    expect(await drainedIn(shell, env)).toEqual({ node1002: "a fan", node1004: "--bad memory" });
    await shows(api, "rabbit1", { problems: [] });
    expect((await api.audit("action=undrain-computes")).at(-1)).toMatchObject({ actor: "operator" });
    expect((await api.get("/problems?closed=true")).problems.map(({ code }: { code: string }) => code).sort()).toEqual([
      "computes-drained",
      "computes-drained",
      "failed-link",
    ]);
  });
}

test("a disable drains none, a drain can leave them in, and what was drained outlasts a restart of both", async ({
  page,
  fleet,
  warrens,
  shellFor,
}) => {
  const first = await warrens.start();
  const sh = shellFor(first);
  const env = standInFlux(sh, { hosts: HOSTS });
  const reporter = await startReporter(sh, first.api, env);
  await carryOut(first.api, "disable", "rabbit2");
  const left = await sh("warren drain rabbit2 -r fan --yes --wait --no-drain-computes");
  expect([left.code, left.err, await drainedIn(sh, env)]).toEqual([0, expect.stringContaining("can still place"), {}]);
  expect(
    (await first.api.send("POST", "/plans", { action: "disable", targets: "rabbit1", drainComputes: true })).status,
  ).toBe(400);
  expect((await sh("warren drain 'rabbit[1-2]' -r fan --yes --wait")).err).toMatch(
    /(?=.*In Flux +drains 7 computes)(?=.*Flux has no host called node\[1007-1016\])/s,
  );
  expect(Object.keys(await drainedIn(sh, env)).sort()).toEqual([...OWN, "node1017"]);
  await Promise.all([first.stop(), reporter.kill("SIGKILL")]);

  const warren = await warrens.start([], { dataDir: first.dataDir });
  await carryOut(warren.api, "restore", "rabbit1");
  await startReporter(shellFor(warren), warren.api, { ...env, PATH: `${sh.folder}:${process.env.PATH}` } as never);
  await expect.poll(async () => Object.keys(await drainedIn(sh, env))).toEqual(["node1017"]);

  await visit(page, warren, "/rabbits/rabbit2");
  await page.getByRole("button", { name: "Undrain them early" }).click();
  await expect(page.getByRole("dialog")).toContainText("Their rabbit is not back yet");
  await page.getByRole("button", { name: "Undrain 1 compute" }).click();
  await expect.poll(() => drainedIn(sh, env)).toEqual({});
  expect(await fleet.taints("rabbit2")).toEqual(DRAINED);
});

test("a rabbit that waits for a job keeps its computes at work, until jobs keep landing or a due time needs them out", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  await fleet.addJob({ id: 1, rabbits: ["rabbit1", "rabbit2"] });
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  // The stand-in's time limit for a job is an hour and a half, so only the drain that is due in an hour needs its
  // computes out.
  const env = standInFlux(sh, { hosts: HOSTS, jobs: [1, 2, 3].map((id) => ({ id: String(id), state: "RUN" })) });
  await startReporter(sh, api, env);
  const drained = async () => Object.keys(await drainedIn(sh, env)).sort();
  const id = await api.start("drain", "rabbit1", { dueBy: inSeconds(86_400) });
  await waitingOn(api, id).toBe("jobs");
  await fleet.addJob({ id: 2, computes: ["node1001"] });
  await shows(api, "rabbit1", { jobCount: 2 });

  await api.start("drain", "rabbit2", { dueBy: inSeconds(3600) });
  await expect.poll(drained).toEqual(["node1017"]);
  await fleet.addJob({ id: 3, computes: ["node1002"] });
  await expect.poll(drained).toEqual([...OWN, "node1017"]);
  await waitingOn(api, id).toBe("jobs");
});

for (const flags of [[], ["--node-taint=false"]]) {
  test(`one job that shows in the settle time does not idle the other computes ${flags.join(" ")}`, async ({
    fleet,
    warrens,
    shellFor,
  }) => {
    const warren = await warrens.start(["--settle", "20s", ...flags]);
    const [{ api }, sh] = [warren, shellFor(warren)];
    const env = standInFlux(sh, { hosts: HOSTS, jobs: [1, 2].map((id) => ({ id: String(id), state: "RUN" })) });
    await startReporter(sh, api, env);
    const drained = async () => Object.keys(await drainedIn(sh, env)).sort();
    const id = await api.start("roll", "rabbit1");
    await expect.poll(drained).toEqual(OWN);
    await fleet.addJob({ id: 1, computes: ["node1001"] });
    await expect.poll(drained).toEqual([]);
    await waitingOn(api, id).toBe("jobs");
    await fleet.addJob({ id: 2, computes: ["node1002"] });
    await expect.poll(drained).toEqual(OWN);
  });
}

test("an undrain from the page does what its dialog says, and each one is on record", async ({
  page,
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  const env = standInFlux(sh, { hosts: HOSTS });
  await sh(`flux resource drain 'node[1001,1017]' ${LOST_LINK}; flux resource drain node1002 rabbit maintenance`, env);
  await startReporter(sh, api, env);
  await carryOut(api, "drain", "rabbit[1-2]");
  await sh("flux resource drain --update node1003 bad memory", env);
  await carryOut(api, "restore", "rabbit2");
  await expect
    .poll(() => api.audit("action=undrain-computes"))
    .toMatchObject([{ rabbit: "rabbit2", message: "Undrained node1017 in Flux." }]);

  await expect.poll(async () => JSON.stringify(await api.get("/computes?rabbit=rabbit1"))).toContain("bad memory");
  await visit(page, warren, "/rabbits/rabbit1");
  await page.getByRole("button", { name: "Undrain them early" }).click();
  await page.getByRole("button", { name: "Undrain 3 computes" }).click();
  await expect
    .poll(() => drainedIn(sh, env))
    .toEqual({ node1001: LOST_LINK, node1002: "rabbit maintenance", node1003: "bad memory" });

  await carryOut(api, "restore", "rabbit1");
  await page.getByRole("button", { name: "Undrain computes" }).click();
  await page.getByRole("button", { name: "Undrain 2 computes" }).click();
  await expect.poll(() => drainedIn(sh, env)).toEqual({ node1003: "bad memory" });
});

test("a compute that loses its link just before its undrain is drained again", async ({ fleet, warrens, shellFor }) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  const env = standInFlux(sh, { hosts: HOSTS });
  await sh(`mv flux prompt-flux; printf '%s' '${SLOW_UNDRAIN}' > flux; chmod +x flux; touch hold`);
  await startReporter(sh, api, env);
  await carryOut(api, "drain", "rabbit1");
  await carryOut(api, "restore", "rabbit1");
  await expect.poll(() => fs.existsSync(`${sh.folder}/undraining`)).toBe(true);
  await fleet.failLink("rabbit1", "node1005");
  await shows(api, "rabbit1", { problems: [{ code: "failed-link" }] });
  await sh("rm hold");
  await expect.poll(() => drainedIn(sh, env)).toEqual({ node1005: LOST_LINK });
});

test("no compute is offered for an undrain while its rabbit cannot run jobs", async ({ fleet, warrens, shellFor }) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  const env = standInFlux(sh, { hosts: HOSTS });
  await sh(`flux resource drain node1001 ${LOST_LINK}`, env);
  await startReporter(sh, api, env);
  await shows(api, "rabbit1", { problems: [{ code: "computes-drained", command: "warren computes --undrain" }] });
  for (const slot of [2, 3, 4]) await fleet.failDrive("rabbit1", slot);
  await shows(api, "rabbit1", { problems: [{ code: "failed-drive" }, { code: "computes-drained", command: null }] });
  expect((await api.send("POST", "/computes/undrain", { computes: "node1001" })).body.error.code).toBe(
    "not-to-undrain",
  );
});

test("a reporter that is not Flux's owner, or whose command fails, is a problem, and the drain waits", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  const problem = async () =>
    (await api.get("/problems")).problems.find(({ code }: { code: string }) => code === "computes-unmanaged");
  const env = standInFlux(sh, { hosts: HOSTS, isGuest: true });
  await startReporter(sh, api, env);
  await expect
    .poll(problem)
    .toMatchObject({ text: expect.stringContaining("does not run as Flux's owner"), urgent: false });
  expect(JSON.stringify(await api.plan("drain", "rabbit1"))).toContain("will wait and then ask");

  const id = await api.start("drain", "rabbit1");
  standInFlux(sh, { hosts: HOSTS, refusal: "the resource module is not loaded" });
  await expect
    .poll(problem)
    .toMatchObject({ text: expect.stringContaining("resource module is not loaded"), urgent: true });
  await waitingOn(api, id).toBe("computes");
  expect(await fleet.taints("rabbit1")).toEqual(STOPPED);
  const stranger = await api.send("POST", "/flux/computes", { reporter: "other", hosts: "node[1001-1002]" });
  expect(stranger.body.error.code).toBe("other-instance");

  standInFlux(sh, { hosts: HOSTS });
  await reaches(api, id, "done");
  await expect.poll(problem).toBeUndefined();
});
