// A worker stops answering in the middle of a roll's command. A person reports that the command has ended, and is
// wrong.
import { carryOut, shows } from "../support/fixtures";
import type { Script } from "../support/script";
import { hasBegun, ran, startWorker, stepsOf } from "./held-worker";
import { expect, type Shell, test } from "./shell";

/** Kills the worker in the middle of rabbit1's command, which a person then calls done. Resolves to the roll's id. */
async function callDoneTooSoon(api: Script, sh: Shell, targets: string) {
  await sh("touch hold-rabbit1");
  const worker = await startWorker(sh);
  const id = await api.start("roll", targets, { run: "firmware" });
  await hasBegun(sh, "rabbit1");
  await worker.kill("SIGKILL");
  await expect.poll(async () => (await stepsOf(api, id))[0].runState).toBe("unheard");
  await api.post(`/operations/${id}/work`, { targets: "rabbit1", outcome: "done", acknowledge: ["may-be-running"] });
  await expect.poll(async () => (await stepsOf(api, id))[0].state).toBe("done");
  return id;
}

test.beforeEach(async ({ fleet, cluster }) => {
  await fleet.addRabbits(4);
  await cluster.startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
});

test("what a person says while the worker is cut off is taken back if its command still runs", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  await sh("touch hold-rabbit1 hold-rabbit2");
  const worker = await startWorker(sh);
  const id = await api.start("roll", "rabbit[1-2]", { run: "firmware", atOnce: 2, expectReboot: true });
  for (const rabbit of ["rabbit1", "rabbit2"]) await hasBegun(sh, rabbit);
  await worker.kill("SIGKILL");
  await expect.poll(() => stepsOf(api, id)).toMatchObject([{ runState: "unheard" }, { runState: "unheard" }]);
  const done = { targets: "rabbit1", outcome: "done" };
  expect((await api.send("POST", `/operations/${id}/work`, done)).body.error.code).toBe("still-running");
  const line = `warren work ${id} rabbit1 --outcome done --yes`;
  expect(await sh(line)).toMatchObject({ code: 3, err: expect.stringContaining("may still be running") });
  expect((await sh(`${line} --accept may-be-running`)).code).toBe(0);
  const failed = { targets: "rabbit2", outcome: "failed" };
  expect((await api.send("POST", `/operations/${id}/work`, failed)).body.error.code).toBe("still-running");
  await api.post(`/operations/${id}/work`, { ...failed, acknowledge: ["may-be-running"] });
  await shows(api, "rabbit1", { powerOff: "Safe to power off" });
  await expect.poll(() => stepsOf(api, id)).toMatchObject([{ phase: "checking" }, { state: "failed" }]);

  await startWorker(sh);
  await expect
    .poll(() => stepsOf(api, id))
    .toMatchObject([
      { phase: "at-work", runState: "running" },
      { state: "failed", runState: "running" },
    ]);
  await shows(api, "rabbit1", { powerOff: null });
  await sh("rm hold-rabbit1 hold-rabbit2");
  await expect.poll(() => stepsOf(api, id)).toMatchObject([{ phase: "checking" }, { report: "done" }]);
  expect([ran(sh), await fleet.disabled()]).toEqual([
    ["rabbit1", "rabbit2"],
    ["rabbit1", "rabbit2"],
  ]);
});

test("a command that runs on after its rabbit went back is urgent until it has ended", async ({
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  const id = await callDoneTooSoon(api, sh, "rabbit1");
  const second = await startWorker(sh);
  await shows(api, "rabbit1", { problems: [{ code: "work-in-service", urgent: true }] });
  await second.kill("SIGKILL");
  await shows(api, "rabbit1", { problems: [{ code: "work-in-service", seen: false }, { code: "work-unreported" }] });
  await sh("rm hold-rabbit1");
  await startWorker(sh);
  await shows(api, "rabbit1", { problems: [] });
  expect([ran(sh), await stepsOf(api, id)]).toMatchObject([["rabbit1"], [{ report: "done" }]]);
});

for (const endsFirst of [true, false])
  test(`a command that fails ${endsFirst ? "before" : "after"} its worker is back pauses the roll, although it was called done`, async ({
    warrens,
    shellFor,
  }) => {
    const warren = await warrens.start();
    const [{ api }, sh] = [warren, shellFor(warren)];
    await sh("touch fail-rabbit1");
    const id = await callDoneTooSoon(api, sh, "rabbit[1-2]");
    expect((await api.audit("action=work")).at(-1)).toMatchObject({ accepted: [{ code: "may-be-running" }] });

    if (endsFirst) await sh("rm hold-rabbit1; while kill -0 $(cat group-rabbit1); do sleep 0.1; done");
    await startWorker(sh);
    if (!endsFirst) {
      await carryOut(api, "disable", "rabbit1");
      await shows(api, "rabbit1", { problems: [{ code: "work-in-service", urgent: false }] });
      await sh("rm hold-rabbit1");
    }
    await expect
      .poll(() => api.operation(id))
      .toMatchObject({
        paused: { why: expect.stringContaining("exited with 1") },
        rabbits: [{ message: "Its work failed after all." }, { phase: "queued", waitingOn: "paused" }],
      });
    expect(ran(sh)).toEqual(["rabbit1"]);
  });
