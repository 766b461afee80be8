// A whole maintenance from a phone, with the real Kubernetes controllers, and with a real Flux where there is one.
import fs from "node:fs";
import { drainedIn, startFlux } from "../client/any-flux";
import { expect, printed, test } from "../client/shell";
import { findOnPath } from "../cluster/binaries";
import { expectAccessible } from "../support/accessibility";
import { openAction } from "../support/dialog";
import { OWN_TAINT, visit } from "../support/fixtures";

const PATIENT = { timeout: 90_000 };

/** It notes each run, with what Flux has drained at that time. */
const SCRIPT = `echo "$WARREN_RABBIT" >> ran; flux resource drain -no "{timestamp}|{state}|{nodelist}|{reason}" > "saw-$WARREN_RABBIT"; while [ -e "hold-$WARREN_RABBIT" ]; do sleep 0.1; done; [ ! -e "fail-$WARREN_RABBIT" ]`;

test("two cabinets are rolled through a failure, a killed worker, a restart and a compute with bad memory", async ({
  page,
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  const names = await fleet.addRabbits(6, {
    daemonSets: true,
    labels: (_, at) => ({ cabinet: at < 3 ? "x1000" : "x1001" }),
  });
  await cluster.startRealControllers();
  for (const name of names) await expect.poll(async () => (await fleet.pods(name)).length, PATIENT).toBe(3);
  const flags = ["--settle", "1s"];
  const first = await warrens.start(flags);
  const sh = shellFor(first);
  const computeOf = (rabbit: string) => fleet.computes(rabbit)[0];
  const env = await startFlux(
    sh,
    Boolean(findOnPath("flux")),
    names.flatMap((name) => fleet.computes(name).slice(0, 2)),
  );
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit6"] });
  await sh("touch fail-rabbit1 hold-rabbit2");
  const startWorker = () => sh.start(`warren worker --name mgmt1 --command firmware='${SCRIPT}'`, env);
  const worker = startWorker();
  await printed(sh.start("warren watch-flux --manage-computes", env)).toContain("Reporting");
  await printed(worker).toContain("Offering");
  await expect.poll(async () => (await first.api.get("/overview")).managesComputes).toBe(true);

  await page.setViewportSize({ width: 375, height: 700 });
  await visit(page, first);
  await page.getByLabel("Select all 6 shown").check();
  const dialog = await openAction(page, "Roll");
  await dialog.root
    .getByRole("combobox", { name: "The work", exact: true })
    .selectOption({ label: "firmware (run by mgmt1)" });
  await dialog.root.getByRole("button", { name: "Preview" }).click();
  await expect(dialog.root.getByLabel("Drain 12 computes in Flux too")).toBeChecked();
  await dialog.confirm({ reason: "firmware 105", typed: "roll 6 rabbits" });
  await dialog.root.getByRole("link", { name: "Follow it" }).click();

  const main = page.getByRole("main");
  await expect(main).toContainText("Warren paused this", PATIENT);
  await page.getByRole("button", { name: "Resume" }).click();
  const line = page.getByRole("listitem", { name: "rabbit2" });
  await expect(line).toContainText(/mgmt1 began firmware.*Output: .*rabbit2\.log/, PATIENT);
  await expect(line.getByRole("button", { name: "Work done" })).toBeHidden();
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

  await expect.poll(() => fs.existsSync(`${sh.folder}/saw-rabbit2`)).toBe(true);
  await worker.kill("SIGKILL");
  await sh(`flux resource drain --update ${computeOf("rabbit2")} bad memory`, env);
  await first.stop();
  await sh("rm hold-rabbit2");
  const second = await warrens.start([...flags, "--port", new URL(first.url).port], { dataDir: first.dataDir });
  startWorker();
  await expect(main).toContainText("4 done1 failed1 going out", PATIENT);
  expect(
    (await drainedIn(sh, env))[computeOf("rabbit6")],
    "it waits for its job, so its computes work on",
  ).toBeUndefined();
  await fleet.finishJob(job);
  await expect(main).toContainText("5 done1 failed", PATIENT);

  await main.getByRole("link", { name: "rabbit1", exact: true }).click();
  await (await openAction(page, "Restore")).confirm();
  await expect.poll(() => drainedIn(sh, env), PATIENT).toEqual({ [computeOf("rabbit2")]: "bad memory" });
  expect(fs.readFileSync(`${sh.folder}/ran`, "utf8").trim().split("\n")).toEqual(names);
  for (const name of names) {
    expect(fs.readFileSync(`${sh.folder}/saw-${name}`, "utf8")).toMatch(
      new RegExp(`${computeOf(name).slice(-4)}.*Warren: firmware 105`),
    );
    expect(await fleet.taints(name)).toEqual([OWN_TAINT]);
  }
  expect(await fleet.disabled()).toEqual([]);
  expect(JSON.stringify(await second.api.get("/problems?closed=true"))).not.toContain("job-on-drained");
});
