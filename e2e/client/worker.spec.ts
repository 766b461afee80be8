// `warren worker`, and what `roll --exec` shares with it.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { carryOut, reaches, shows } from "../support/fixtures";
import type { Script } from "../support/script";
import { hasBegun, ran, SCRIPT, startWorker, stepsOf, WORKER } from "./held-worker";
import { expect, printed, test } from "./shell";

const codesOf = async (api: Script) => (await api.get("/problems")).problems.map(({ code }: { code: string }) => code);

test.beforeEach(async ({ fleet, cluster }) => {
  await fleet.addRabbits(4);
  await cluster.startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
});

test("two workers share a roll, run each command once, and stay through its pause", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  expect((await sh("warren roll rabbit1 -r x --yes --run firmware")).err).toContain(
    "No warren worker has been started",
  );
  await Promise.all([startWorker(sh, "--name one"), startWorker(sh, "--name two --state-dir elsewhere")]);
  expect((await api.get("/workers")).workers).toMatchObject([{ name: "one", commands: ["firmware"] }, { name: "two" }]);
  expect((await sh("warren roll rabbit1 -r x --yes --run reboot")).err).toContain("Workers offer firmware");

  await sh("touch fail-rabbit1 hold-rabbit2");
  const id = (await sh("warren roll 'rabbit[1-4]' -r update --yes --at-once 2 --run FIRMWARE")).out.trim();
  await expect.poll(() => codesOf(api)).toEqual(expect.arrayContaining(["work-failed", "roll-stopped"]));
  await hasBegun(sh, "rabbit2");
  expect((await sh(`warren work ${id} rabbit2 --outcome done --yes`)).err).toContain("is still running");
  expect((await sh(`warren roll --resume ${id} --yes --exec true`)).err).toContain("A worker does this roll's work");
  expect((await sh(`warren operation ${id}`)).out).toMatch(
    /rabbit2: (one|two) began firmware .* Its output is in \S+rabbit2\.log/,
  );
  await sh("rm hold-rabbit2");
  await api.post(`/operations/${id}/resume`);
  await reaches(api, id, "failed", 60_000);
  expect([ran(sh), await fleet.disabled()]).toEqual([["rabbit1", "rabbit2", "rabbit3", "rabbit4"], ["rabbit1"]]);
});

test("no command begins unasked on a rabbit that someone has drained since the roll was confirmed", async ({
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  await startWorker(sh);
  await carryOut(api, "drain", "rabbit[3-4]", { reason: "before" });
  await sh("touch hold-rabbit1");
  const id = (await sh("warren roll 'rabbit[1-4]' -r update --yes --run firmware")).out.trim();
  await hasBegun(sh, "rabbit1");
  await carryOut(api, "disable", "rabbit2", { reason: "coolant" });
  await carryOut(api, "drain", "rabbit2", { reason: "coolant" });
  await carryOut(api, "set-reason", "rabbit3", { reason: "coolant" });
  for (const name of ["rabbit2", "rabbit3"]) await shows(api, name, { powerOff: "Safe to power off" });
  await shows(api, "rabbit4", { powerOff: null, nextStep: expect.stringContaining("A roll may begin") });
  await sh("rm hold-rabbit1");

  const asked = { state: "needs-answer", questions: [{ code: "taken-meanwhile" }] };
  await expect
    .poll(async () => (await api.operation(id)).rabbits, { timeout: 60_000 })
    .toMatchObject([{ state: "done" }, asked, asked, { state: "done" }]);
  expect(ran(sh)).toEqual(["rabbit1", "rabbit4"]);
  await shows(api, "rabbit2", { drained: true, reason: "coolant" });

  expect(await sh(`warren answer ${id} --accept taken-meanwhile --yes`)).toMatchObject({ code: 0 });
  await reaches(api, id, "done", 60_000);
  expect(ran(sh).toSorted()).toEqual(["rabbit1", "rabbit2", "rabbit3", "rabbit4"]);
});

test("a command outlives its worker, and a person is asked only where its end is lost", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  await sh("touch hold-rabbit1 hold-rabbit2 hold-rabbit3 fail-rabbit2");
  const first = await startWorker(sh, "--longest 1s");
  const id = await api.start("roll", "rabbit[1-4]", { run: "firmware", atOnce: 3, stopAfter: 3 });
  for (const rabbit of ["rabbit1", "rabbit2", "rabbit3"]) await hasBegun(sh, rabbit);
  await shows(api, "rabbit1", { problems: [{ code: "work-overdue", urgent: true }], powerOff: null });

  await first.kill("SIGKILL");
  process.kill(-Number(fs.readFileSync(`${sh.folder}/group-rabbit3`, "utf8")), "SIGKILL");
  await sh("rm hold-rabbit2");
  await api.post(`/operations/${id}/pause`);
  await startWorker(sh);
  await shows(api, "rabbit3", { problems: [{ code: "work-unknown" }], powerOff: null });
  await sh("rm hold-rabbit1");
  await expect
    .poll(() => stepsOf(api, id))
    .toMatchObject([
      { state: "done" },
      { state: "failed", message: expect.stringContaining("exited with 1") },
      { phase: "at-work", runState: "unknown" },
      { phase: "queued" },
    ]);
  const { command } = (await api.rabbit("rabbit3")).problems[0];
  expect((await sh(`${command.replace("failed", "done")} --yes && warren resume ${id} --yes`)).code).toBe(0);
  await reaches(api, id, "failed", 60_000);
  expect([ran(sh), await fleet.disabled()]).toEqual([["rabbit1", "rabbit2", "rabbit3", "rabbit4"], ["rabbit2"]]);
});

test("a command has not ended while a process of its own lives on, and the advice ends them all", async ({
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  sh.start(`warren worker --longest 2s --command firmware='env >seen; sleep 600 & exit 143'`);
  await expect.poll(async () => (await api.get("/workers")).workers).toHaveLength(1);
  const id = await api.start("roll", "rabbit1", { run: "firmware" });
  await shows(api, "rabbit1", { problems: [{ code: "work-overdue", command: expect.stringMatching(/^kill /) }] });
  expect((await sh((await api.rabbit("rabbit1")).problems[0].command)).code).toBe(0);
  await reaches(api, id, "failed");
  expect((await sh("grep -o '^WARREN_[A-Z]*' seen | sort | xargs")).out).toBe(
    "WARREN_COMPUTES WARREN_MESSAGE WARREN_OPERATION WARREN_RABBIT\n",
  );
});

test("a command that a restored record has never heard of is offered to nobody else", async ({ warrens }) => {
  const { api } = await warrens.start();
  const call = async (name: string, runs: object[] = []) =>
    api.post("/workers", { name, host: name, instance: name, commands: ["firmware"], takes: "any", wait: 0, runs });
  await call("two");
  const id = await api.start("roll", "rabbit1", { run: "firmware" });
  await expect.poll(async () => (await call("two")).offers).toHaveLength(1);
  await shows(api, "rabbit1", { powerOff: null, nextStep: expect.stringContaining("may begin its command") });

  const started = await api.send("POST", `/operations/${id}/work`, { targets: "rabbit1", outcome: "started" });
  expect(started.body.error.code).toBe("has-worker");

  const run = { claim: "earlier", operation: id, rabbit: "rabbit1", output: "/log", longest: 60_000 };
  await call("one", [{ ...run, state: "running" }]);
  expect((await call("two")).offers).toEqual([]);
  await call("one", [{ ...run, state: "done" }]);
  await reaches(api, id, "done");
});

test("the reply to a claim is lost, and the command's folder is removed while it runs", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const sh = shellFor(warren);
  let lost = 0;
  async function passOn(request: http.IncomingMessage, response: http.ServerResponse) {
    const body = await text(request);
    const reply = await warren.api.fetch(request.url, { method: request.method, body: body || undefined });
    if (body.includes('"claiming"') && lost++ === 0) response.destroy();
    else response.writeHead(reply.status).end(await reply.text());
  }
  const proxy = http.createServer(
    (request, response) => void passOn(request, response).catch(() => response.destroy()),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  await sh("touch hold-rabbit1");
  const env = { WARREN_SERVER: `http://127.0.0.1:${proxy.address().port}` };
  const client = sh.start(`warren roll rabbit1 -r update --yes --state-dir kept --exec '${SCRIPT}'`, env);
  await printed(client).toContain("updating\n");
  await sh("rm -r kept; sleep 2");
  expect(await warren.api.rabbit("rabbit1")).toMatchObject({ powerOff: null, problems: [] });
  await sh("rm hold-rabbit1");
  expect([await client.exited, lost > 1, ran(sh), await fleet.disabled()]).toEqual([0, true, ["rabbit1"], []]);
  proxy.close();
});

test("with a token of Warren's own choosing, a restart locks no client out, and the old token opens nothing else", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  const dataDir = fs.mkdtempSync(`${cluster.dir}/warren-`);
  async function start(port: string, WARREN_TOKEN?: string) {
    const flags = ["--kubeconfig", cluster.kubeconfig("operator"), "--data-dir", dataDir, "--port", port];
    const warren = warrens.launch({
      flags: [...flags, "--settle", "0s", "--healthy-for", "0s"],
      env: { WARREN_TOKEN },
    });
    await warren.listening();
    await expect.poll(async () => (await fetch(`${warren.url}/readyz`)).ok).toBe(true);
    return warren;
  }
  const first = await start("0");
  const [sh, { port, searchParams }] = [shellFor(first), new URL(first.link)];
  await sh("touch hold-rabbit1 hold-rabbit2");
  const client = sh.start(`warren roll 'rabbit[1-2]' -r update --yes --exec '${SCRIPT}'`, {
    WARREN_SERVER: first.link,
  });
  await hasBegun(sh, "rabbit1");
  await first.stop();
  const second = await start(port);
  expect((await second.as(searchParams.get("token")).send("GET", "/rabbits")).status).toBe(401);
  await sh("rm hold-rabbit1");
  await hasBegun(sh, "rabbit2");

  await second.stop();
  await start(port, "a-token-that-the-site-has-named");
  expect(await client.exited).toBe(3);
  expect(client.stderr).toContain("The command for rabbit2 is still running");
  await sh("rm hold-rabbit2");
  const resumed = await sh(`warren roll --resume ${client.stdout.trim()} --yes --exec '${SCRIPT}'`, {
    WARREN_TOKEN: "a-token-that-the-site-has-named",
  });
  expect([resumed.code, ran(sh), await fleet.disabled()]).toEqual([0, ["rabbit1", "rabbit2"], []]);
});

test("a client that waits for its other command after a failure is not called gone", async ({ warrens, shellFor }) => {
  const warren = await warrens.start();
  const sh = shellFor(warren);
  await sh("touch hold-rabbit1 fail-rabbit1 hold-rabbit2");
  const client = sh.start(`warren roll 'rabbit[1-3]' -r update --yes --at-once 2 --exec '${SCRIPT}'`);
  for (const rabbit of ["rabbit1", "rabbit2"]) await hasBegun(sh, rabbit);
  await sh("rm hold-rabbit1");
  await expect
    .poll(() => warren.api.operation(client.stdout.trim()))
    .toMatchObject({ client: "gone", paused: { by: null } });
  expect((await codesOf(warren.api)).sort()).toEqual(["roll-stopped", "work-failed"]);
  await sh("rm hold-rabbit2");
  expect(await client.exited).toBe(1);
});

test("being a roll's client takes the right to all of it, and a worker needs only the right to its commands", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  test.skip(!cluster.real, "needs RBAC");
  const viewing = { apiGroups: ["*"], resources: ["*"], verbs: ["list"] };
  await cluster.grant("alice", [
    viewing,
    { apiGroups: ["*"], resources: ["nodes", "storages"], verbs: ["patch"], resourceNames: ["rabbit1"] },
  ]);
  await cluster.grant("bob", [
    viewing,
    { apiGroups: ["warren.nnf"], resources: ["commands"], verbs: ["run"], resourceNames: ["firmware"] },
  ]);
  const warren = await warrens.start(["--auth", "cluster"], { user: "admin" });
  const [operator, alice, sh] = [warren.as(cluster.tokens.operator), warren.as(cluster.tokens.alice), shellFor(warren)];
  const byHand = await operator.start("roll", "rabbit[1-2]");
  expect((await alice.send("POST", `/operations/${byHand}/attend`, { present: false })).status).toBe(403);
  expect((await operator.operation(byHand)).client).toBeNull();
  await operator.post(`/operations/${byHand}/attend`);
  expect(
    (await warren.as(cluster.tokens.admin).post(`/operations/${byHand}/attend`, { present: false })).client,
    "one client cannot leave for another",
  ).toBe("present");

  await printed(sh.start(WORKER, { WARREN_TOKEN: cluster.tokens.operator })).toContain(
    "may not run commands.warren.nnf",
  );
  await printed(sh.start(`${WORKER} --command other=true`, { WARREN_TOKEN: cluster.tokens.bob })).toContain(
    "may not run",
  );
  await startWorker(sh, "", { WARREN_TOKEN: cluster.tokens.bob });
  await carryOut(operator, "roll", "rabbit3", { run: "firmware" });
  expect([ran(sh), await fleet.disabled()]).toEqual([["rabbit3"], ["rabbit1"]]);
});
