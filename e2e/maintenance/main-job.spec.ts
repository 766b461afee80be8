// What Warren is mainly for: taking rabbits out for maintenance and putting them back. These run on
// Kubernetes' own scheduler, DaemonSet, eviction and node lifecycle controllers.
import { setTimeout as sleep } from "node:timers/promises";
import { startHeartbeats } from "../cluster/heartbeats";
import { openAction } from "../support/dialog";
import { test as base, DRAINED, expect, OWN_TAINT, visit } from "../support/fixtures";
import { startReceiver } from "../support/webhook";

const PATIENT = { timeout: 40_000 };

const test = base.extend<{ power: Awaited<ReturnType<typeof startHeartbeats>> }>({
  power: async ({ fleet, cluster }, use) => {
    test.skip(!cluster.real, "needs the real controllers");
    const names = await fleet.addRabbits(10, { daemonSets: true });
    const power = await startHeartbeats(cluster, fleet, names);
    await cluster.startRealControllers({ nodeLifecycle: true });
    for (const name of names) await expect.poll(async () => (await fleet.pods(name)).length, PATIENT).toBe(3);
    await use(power);
    power.stop();
  },
});

test("swaps a busy rabbit", async ({ page, fleet, power, warrens }) => {
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const warren = await warrens.start(["--settle", "1s"]);
  await visit(page, warren, "/rabbits/rabbit1");
  const next = page.getByRole("list", { name: "Hardware swap" }).locator("[aria-current=step]");

  const dialog = await openAction(page, "Drain");
  await dialog.unfold();
  await expect(dialog.root).toContainText("flux resource drain --update 'node[1001-1016]'");
  await dialog.confirm({ reason: "swap", typed: "rabbit1" });
  await dialog.close();
  await expect(next).toHaveText("Next: jobs gone");
  await fleet.finishJob(job);
  await expect(next).toHaveText("Next: off", PATIENT);
  await expect(page.getByText("Safe to power off. Restore it")).toBeVisible();

  power.powerOff("rabbit1");
  await expect(next).toHaveText("Next: back", PATIENT);
  await power.powerOn("rabbit1");
  await expect(page.getByText("Safe to power off. It has been rebooted")).toBeVisible(PATIENT);
  power.powerOff("rabbit1");
  await expect(page.getByText("It is off or unreachable.")).toBeVisible(PATIENT);

  await (await openAction(page, "Restore")).confirm();
  await expect(dialog.root).toContainText("Waits for its Node to be Ready.");
  await dialog.close();
  expect((await fleet.taints("rabbit1")).filter((taint) => !taint.includes("unreachable"))).toEqual([OWN_TAINT]);
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Disabled");
  await power.powerOn("rabbit1");
  await expect(page.getByRole("button", { name: "Restore", exact: true })).toBeHidden(PATIENT);
  await expect.poll(async () => (await warren.api.rabbit("rabbit1")).inService, PATIENT).toBe(true);
  expect((await fleet.pods("rabbit1")).map(({ status }) => status?.phase)).toEqual(["Running", "Running", "Running"]);
  const { metadata, status } = await fleet.storage("rabbit1");
  expect([metadata.annotations ?? {}, status?.status]).toEqual([{}, "Ready"]);
  expect((await warren.api.audit()).map(({ action }) => action).join(" ")).toBe(
    "drain went-offline came-back went-offline restore came-back",
  );
});

test("drains a cabinet under a limit, idle rabbits first, and gives no slot for a passing fault", async ({
  page,
  fleet,
  power,
  warrens,
}) => {
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const warren = await warrens.start(["--settle", "1s", "--max-simultaneous-cordon-for-labels", "2,cabinet"]);
  const drained = async () =>
    (await warren.api.get("/rabbits")).rabbits.flatMap((row: { name: string; taints: { key: string }[] }) =>
      row.taints.some(({ key }) => key === "cray.nnf.node.drain") ? row.name : [],
    );
  await visit(page, warren);
  await page.getByRole("button", { name: "Select all of x1000" }).click();
  const dialog = await openAction(page, "Drain");
  await dialog.confirm({ reason: "coolant", typed: "drain 8 rabbits" });
  await dialog.close();
  await page.getByRole("link", { name: "Operations" }).click();
  const safe = page.getByRole("region", { name: "Safe to power off" });
  await expect(safe).toContainText("rabbit[2-3]", PATIENT);

  const queued = ["rabbit4", "rabbit5"];
  for (const name of queued) power.powerOff(name);
  for (const name of queued)
    await expect.poll(async () => (await fleet.storage(name)).status?.status, PATIENT).toBe("Offline");
  for (const name of queued) await power.powerOn(name);
  for (const name of queued)
    await expect.poll(async () => (await fleet.storage(name)).status?.status, PATIENT).toBe("Ready");
  expect(await drained()).toEqual(["rabbit2", "rabbit3"]);

  await visit(page, warren, "/rabbits/rabbit2");
  await (await openAction(page, "Restore")).confirm();
  await expect.poll(() => fleet.taints("rabbit4"), PATIENT).toEqual(DRAINED);
  expect([await drained(), await fleet.disabled()]).toEqual([["rabbit3", "rabbit4"], []]);
});

test("rolls two cabinets under a limit, through a restart, and stops at a rabbit with the old firmware", async ({
  fleet,
  power,
  warrens,
}) => {
  const receiver = await startReceiver();
  const flags = ["--settle", "1s", "--max-simultaneous-cordon-for-labels", "2,cabinet"];
  const jobs = new Map([["rabbit1", await fleet.addJob({ id: 1, rabbits: ["rabbit1"] })]]);
  let warren = await warrens.start(flags, { env: receiver.env, ownProcess: true });
  const asked = { reason: "firmware", atOnce: 3, workEnds: "reboot", expectFirmware: "1TCRS105" } as const;
  const id = await warren.api.start("roll", "rabbit[1-10]", asked);

  const worked: string[] = [];
  const work: Promise<void>[] = [];
  async function update(name: string) {
    power.powerOff(name);
    if (name !== "rabbit5") await fleet.setFirmware(name, asked.expectFirmware);
    await power.powerOn(name);
  }
  /** Plays the technician and Flux, and holds Warren to its promises, until the roll is as wanted. */
  async function carryOn(until: (roll: Awaited<ReturnType<typeof warren.api.operation>>) => boolean) {
    for (let roll = await warren.api.operation(id); !until(roll); roll = await warren.api.operation(id)) {
      const out = await fleet.disabled();
      expect(out.filter((name) => !["rabbit9", "rabbit10"].includes(name)).length, out.join()).toBeLessThanOrEqual(2);
      expect(out.filter((name) => name !== "rabbit5").length, out.join()).toBeLessThanOrEqual(3);
      for (const name of jobs.keys())
        expect((await fleet.taints(name)).join(), `${name} has a job`).not.toContain(".drain");
      for (const { name, waitingOn } of roll.rabbits) {
        const job = jobs.get(name);
        if (waitingOn === "jobs" && job && jobs.delete(name)) await fleet.finishJob(job);
        if (waitingOn === "work" && !worked.includes(name) && worked.push(name)) work.push(update(name));
      }
      await sleep(200);
    }
  }

  await carryOn(() => worked.length >= 3);
  jobs.set("rabbit8", await fleet.addJob({ id: 2, rabbits: ["rabbit8"] }));
  await warren.kill("SIGKILL");
  warren = await warrens.start(flags, { env: receiver.env, dataDir: warren.dataDir });
  const isAtRest = ({ phase }: { phase: string }) => phase === "ended" || phase === "queued";
  await carryOn(({ paused, rabbits }) => paused !== null && rabbits.every(isAtRest));
  const cause = "It came back with firmware 1TCRS104 on 16 drives, and not 1TCRS105.";
  expect(await fleet.disabled()).toEqual(["rabbit5"]);
  expect((await fleet.storage("rabbit5")).metadata.annotations?.disable_reason).toBe(`${cause} (Roll: firmware)`);
  await expect
    .poll(() => receiver.posts.join("\n"))
    .toContain(`is paused. It stopped after 1 failure, at rabbit5: ${cause}`);
  const story = await warren.api.audit("rabbit=rabbit5&source=warren");
  expect(story.map(({ action, outcome }) => `${action} ${outcome}`)).toEqual([
    "roll partial",
    "work observed",
    "pause done",
  ]);

  await warren.api.post(`/operations/${id}/resume`);
  await carryOn(({ state }) => state === "failed");
  await Promise.all(work);
  expect([worked.length, jobs.size, await fleet.disabled()]).toEqual([10, 0, ["rabbit5"]]);
  expect(worked.indexOf("rabbit1"), "a busy rabbit goes after the idle ones").toBeGreaterThan(5);
  receiver.stop();
});
