// The reporter, and each Flux command that Warren advises, against the stand-in and against a real Flux where there is one.
import fs from "node:fs";
import { findOnPath } from "../cluster/binaries";
import { shows } from "../support/fixtures";
import type { Script } from "../support/script";
import { expect, type Shell, test } from "./shell";

const HOSTS = "node[1001-1004]";
const CONFIG = `[resource]\nnoverify = true\nnorestrict = true\n[[resource.config]]\nhosts = "${HOSTS}"\ncores = "0"\n`;

/** Resolves to the FLUX_URI. */
async function startFlux(sh: Shell, real: boolean): Promise<string> {
  if (!real) {
    fs.symlinkSync(`${import.meta.dirname}/flux-stand-in.cjs`, `${sh.folder}/flux`);
    return sh.folder;
  }
  fs.writeFileSync(`${sh.folder}/flux.toml`, CONFIG);
  // It ends with its standard input, and so with the test.
  const flux = sh.start(
    `flux start --test-size=4 --test-hosts='${HOSTS}' -o,--config-path=flux.toml sh -c 'echo $FLUX_URI; cat'`,
  );
  await expect.poll(() => flux.stdout, { timeout: 30_000 }).toContain("\n");
  return flux.stdout.trim();
}

const commandIn = (text: string) => text.split("run: ")[1];
const findingsOf = async (api: Script, terms = {}) =>
  Object.fromEntries(
    (await api.plan("disable", "rabbit1", terms)).rabbits[0].findings.map(
      ({ code, message }: Record<string, string>) => [code, message],
    ),
  );

for (const real of [false, true]) {
  test(`what ${real ? "a real Flux" : "the stand-in"} reports is shown, and it takes the advised commands`, async ({
    fleet,
    warrens,
    shellFor,
  }) => {
    test.skip(real && !findOnPath("flux"), "needs flux");
    await fleet.addRabbits(1);
    const warren = await warrens.start();
    const [{ api }, shell] = [warren, shellFor(warren)];
    const FLUX_URI = await startFlux(shell, real);
    async function sh(line: string) {
      const { code, out, err } = await shell(line, { FLUX_URI });
      expect(code, `${line}: ${err}`).toBe(0);
      return out.trim();
    }
    await sh(
      `flux resource drain 'node[1002-1003]' rabbit lost PCIe connection; flux resource drain node1004 'bad | memory\n<b>'`,
    );
    const id = await sh("flux job id $(flux submit -N1 -t1h --job-name=lammps sleep 300)");
    await fleet.addJob({ id: BigInt(id), rabbits: ["rabbit1"] });
    await fleet.failLink("rabbit1", "node1003");
    await shows(api, "rabbit1", { jobCount: 1, freeAt: null, computesAffected: 1 });
    expect(await sh(commandIn((await api.rabbit("rabbit1")).attention[0].remedy))).toContain(
      "rabbit lost PCIe connection",
    );
    expect((await shell("warren computes --to-undrain")).code).toBe(4);

    await sh("warren watch-flux --once");
    expect((await api.get("/computes?rabbit=rabbit1")).computes.slice(0, 5)).toMatchObject([
      { name: "node1001", link: "Ready", scheduler: "up", reason: null },
      { scheduler: "drained", reason: "rabbit lost PCIe connection" },
      { link: "Offline", scheduler: "drained" },
      { scheduler: "drained", reason: "bad | memory <b>" },
      { scheduler: null },
    ]);
    const [job] = (await api.get("/jobs")).jobs;
    expect(job).toMatchObject({ name: "lammps", userName: expect.any(String), stuck: false });
    expect((Date.parse(job.endsAt) - Date.now()) / 60_000).toBeCloseTo(60, -1);
    await shows(api, "rabbit1", { freeAt: job.endsAt });
    expect(await findingsOf(api, { dueBy: new Date(Date.now() + 600_000).toISOString() })).toMatchObject({
      "job-past-due": expect.stringContaining(`${job.jobId} of ${job.userName}`),
      "start-by": expect.stringContaining("must start now"),
    });

    expect(await sh("warren computes --to-undrain -o hostlist")).toBe("node1002");
    await sh(
      commandIn(
        (await api.rabbit("rabbit1")).attention.find(({ code }: { code: string }) => code === "computes-drained")
          .remedy,
      ),
    );
    await sh("warren watch-flux --once");
    expect(await sh("warren computes --to-undrain -o hostlist")).toBe("");
    // Flux has only four of the rabbit's computes, and one is drained between the preview and the paste.
    const drain = commandIn((await findingsOf(api))["flux-may-place"]).replace(",1005-1016", "");
    await sh(`flux resource drain node1002 a fan && ${drain} && warren watch-flux --once`);
    expect((await api.get("/computes")).computes.slice(0, 2)).toMatchObject([
      { reason: "rabbit maintenance" },
      { reason: "a fan" },
    ]);

    await fleet.addJob({ id: 7, rabbits: ["rabbit1"] });
    await shows(api, "rabbit1", { jobCount: 2, freeAt: null });
    // Only a report that was read after the Workflow appeared can be missing its job.
    const stuck = () => sh("warren watch-flux --once").then(async () => (await api.get("/jobs?stuck=true")).jobs);
    await expect.poll(stuck).toMatchObject([{ workflow: "fluxjob-7", stuckKind: "abandoned" }]);
  });
}

test("the reporter names why Flux cannot be read", async ({ fleet, warrens, shellFor }) => {
  await fleet.addRabbits(1);
  const sh = shellFor(await warrens.start());
  const withFlux = (script: string) => {
    fs.writeFileSync(`${sh.folder}/flux`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return sh("warren watch-flux --once");
  };
  expect(await sh(`PATH=/nowhere ${process.execPath} ./warren watch-flux --once`)).toMatchObject({
    code: 1,
    err: expect.stringContaining("no flux on PATH"),
  });
  expect((await withFlux("echo Unable to connect to Flux >&2; exit 1")).err).toContain("Unable to connect to Flux");
  expect((await withFlux('[ "$1" != jobs ] || echo "{"')).err).toContain("The output of flux jobs cannot be read");
});
