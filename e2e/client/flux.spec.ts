// The reporter, and each Flux command that Warren advises, against the stand-in and against a real Flux where there is one.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { findOnPath } from "../cluster/binaries";
import { carryOut, inSeconds, shows } from "../support/fixtures";
import type { Script } from "../support/script";
import { startFlux } from "./any-flux";
import { expect, test } from "./shell";
import { standInFlux } from "./stand-in-flux";

const commandIn = (words: string) => words.split("run: ")[1];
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
    const { FLUX_URI } = await startFlux(shell, real, fleet.computes("rabbit1").slice(0, 4));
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
    expect((await shell(commandIn((await api.rabbit("rabbit1")).attention[0].remedy), { FLUX_URI })).out).toContain(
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
    expect(await findingsOf(api, { dueBy: inSeconds(600) })).toMatchObject({
      "job-past-due": expect.stringContaining(`${job.jobId} of ${job.userName}`),
      "start-by": expect.stringContaining("cannot be guaranteed"),
    });
    const dueBy = inSeconds(86_400);
    const startBy = new Date(Date.parse(dueBy) - 90 * 60_000).toISOString();
    expect(JSON.parse(await sh(`warren free rabbit1 --due-by ${dueBy} -o json`))).toMatchObject({
      freeAt: job.endsAt,
      startBy,
    });
    const latest = await sh(`warren drain rabbit1 --due-by ${dueBy} --not-before latest --dry-run -o json`);
    expect(JSON.parse(latest)).toMatchObject({ freeAt: job.endsAt, startBy, notBefore: startBy });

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
      { reason: "rabbit maintenance", scheduler: "drained", draining: true, toUndrain: true },
      { reason: "a fan", reasons: ["a fan", "rabbit maintenance"], draining: false, toUndrain: false },
    ]);
    // This is how flux-coral2 drains a compute. Flux goes on showing the earlier reason, and has this one only in its
    // log.
    await sh("flux resource drain --update node1001 failed to unmount rabbit && warren watch-flux --once");
    await shows(api, "rabbit1", {
      problems: [
        { code: "failed-unmount", text: "node1001 failed to unmount a job's storage" },
        { code: "failed-link" },
      ],
    });
    expect(await sh("warren computes --to-undrain -o hostlist")).toBe("");

    await fleet.addJob({ id: 7, rabbits: ["rabbit1"] });
    await shows(api, "rabbit1", { jobCount: 2, freeAt: null });
    // A job counts as abandoned only if Flux was read after its Workflow appeared, so this may take a second report.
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

const job = (id: number | bigint, more = {}) => ({ id: String(id), state: "RUN", username: "alice", ...more });
const hostsOf = (computes: string[]) => ({ hosts: computes });

test("only the system's own Flux is believed", async ({ fleet, warrens, shellFor }) => {
  await fleet.addRabbits(2);
  const all = [...fleet.computes("rabbit1"), ...fleet.computes("rabbit2")];
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"], computes: fleet.computes("rabbit1") });
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  const report = (state: object) => sh("warren watch-flux --once", standInFlux(sh, state));
  const refusedFor = (words: string) => ({ code: expect.any(Number), err: expect.stringContaining(words) });

  expect(await report(hostsOf(["node1", "node2"]))).toMatchObject(refusedFor("none of the fleet's computes"));
  expect(await report({ ...hostsOf(all), level: 1 })).toMatchObject(refusedFor("nested instance"));
  expect((await api.get("/overview")).flux.state).toBe("none");
  expect((await report(hostsOf(all.slice(0, 1)))).err, "a plain flux start").toContain("will call none abandoned");
  expect((await api.get("/computes")).computes[0].scheduler, "nor does it say that a drain is over").toBeNull();
  await report(hostsOf(fleet.computes("rabbit2")));
  expect((await api.get("/jobs")).jobs, "that Flux has none of its computes").toMatchObject([{ stuck: false }]);

  await report({ ...hostsOf(all), jobs: [job(1, { name: "lammps" })] });
  expect(await report(hostsOf(all.slice(0, 4)))).toMatchObject(refusedFor("Another Flux is reporting"));
  expect((await api.get("/jobs")).jobs).toMatchObject([{ stuck: false, name: "lammps" }]);
  const stranger = { took: 0, partial: false, marksComputes: null, longestLimit: null, jobs: [], nodes: [] };
  expect(await api.send("POST", "/flux", stranger)).toMatchObject({
    status: 409,
    body: { error: { code: "other-cluster" } },
  });
});

test("odd states, a site that marks nothing, a guest, and a user's name that outlasts the job and a restart", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(1);
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"], user: 1001 });
  await fleet.failLink("rabbit1", "node1009");
  const first = await warrens.start();
  const sh = shellFor(first);
  const state = {
    states: { node1001: "torpid", node1002: "napping" },
    config: { rabbit: { drain_compute_nodes: false, soft_drain: false } },
    log: [["drain", "node1003", "rabbit lost PCIe connection"]],
    isGuest: true,
  };
  await sh("warren watch-flux --once", standInFlux(sh, { ...state, jobs: [job(1)] }));
  expect((await first.api.get("/computes")).computes.slice(0, 4)).toMatchObject([
    { scheduler: "down" },
    { scheduler: null },
    { scheduler: "drained", reasons: null, toUndrain: false },
    { scheduler: "up" },
  ]);
  await shows(first.api, "rabbit1", {
    problems: [
      { code: "computes-drained", remedy: expect.stringContaining("cannot see all") },
      { code: "failed-link", remedy: expect.stringContaining("goes on placing jobs") },
    ],
  });
  const plan = await first.api.plan("disable", "rabbit1", { dueBy: inSeconds(86_400) });
  const latest = { action: "drain", targets: "rabbit1", dueBy: plan.dueBy, notBefore: "Latest" };
  expect((await first.api.send("POST", "/plans", latest)).body.error.code).toBe("no-latest-start");
  expect(plan).toMatchObject({ freeAt: null, startBy: null, rabbits: [{ jobs: [{ userName: "alice" }] }] });
  expect(plan.rabbits[0].findings).toContainEqual(
    expect.objectContaining({
      code: "job-past-due",
      message: expect.stringContaining("f2 of alice has no time limit"),
    }),
  );

  await first.stop();
  const { api } = await warrens.start([], { dataDir: first.dataDir });
  expect((await api.get("/jobs?user=alice")).jobs).toMatchObject([{ userName: "alice" }]);
});

test("computes that were drained for a maintenance are a problem once it is over", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(1);
  await cluster.startControllers(["storage"]);
  const warren = await warrens.start();
  const [{ api }, shell] = [warren, shellFor(warren)];
  const env = standInFlux(shell, hostsOf(fleet.computes("rabbit1")));
  const paste = async (command: string) =>
    expect((await shell(`${command} && warren watch-flux --once`, env)).code).toBe(0);
  const drain = commandIn((await findingsOf(api))["flux-may-place"]);
  await carryOut(api, "disable", "rabbit1");
  await shows(api, "rabbit1", { status: "Disabled" });
  await paste(drain);
  await shows(api, "rabbit1", { problems: [] });
  expect(JSON.stringify(await api.plan("restore", "rabbit1"))).toContain("flux resource undrain 'node[1001-1016]'");
  await carryOut(api, "restore", "rabbit1");
  await shows(api, "rabbit1", { problems: [{ text: "16 computes are still drained in Flux" }] });
  await paste((await api.rabbit("rabbit1")).problems[0].command);
  await shows(api, "rabbit1", { problems: [] });
});

test("a report of 100,000 jobs passes the 1 MiB that nginx allows by default, and loses none", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(1);
  // A job's id holds the time of its submission. These are six seconds apart, as in a queue that has filled over a
  // week.
  const idAt = (at: number) => 2n ** 60n + BigInt(at) * (6000n << 24n) + BigInt(at % 7);
  const jobs = Array.from({ length: 100_000 }, (_, at) =>
    job(idAt(at), {
      name: "a-long-name-for-a-job",
      userid: 1000 + (at % 300),
      username: `user${at % 300}`,
      ...(at < 2000 ? { expiration: 2e9, t_run: 1.9e9 } : { state: "SCHED" }),
    }),
  );
  await fleet.addJob({ id: idAt(99_999), state: "Proposal", user: 1099 });
  await fleet.addJob({ id: idAt(99_999) + 1n, state: "Proposal" });
  const warren = await warrens.start();
  const sizes: number[] = [];
  async function passOn(request: http.IncomingMessage, response: http.ServerResponse) {
    const body = await text(request);
    sizes.push(Buffer.byteLength(body));
    response.end(JSON.stringify(await warren.api.post("/flux", JSON.parse(body))));
  }
  const proxy = http.createServer((request, response) => void passOn(request, response));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const sh = shellFor(warren);
  const env = { ...standInFlux(sh, { jobs }), WARREN_SERVER: `http://127.0.0.1:${proxy.address().port}` };
  await warren.api.get("/jobs");
  expect(await sh("warren watch-flux --once", env)).toMatchObject({ code: 0 });
  proxy.close();
  expect(sizes[0]).toBeLessThan(2 ** 20);
  expect((await warren.api.get("/jobs")).jobs).toMatchObject([
    { stuckKind: "abandoned" },
    { stuck: false, userName: "user99" },
  ]);
});
