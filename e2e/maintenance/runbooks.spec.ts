// The commands of docs/runbooks.md, read from that file and typed on a terminal.
import fs from "node:fs";
import * as parts from "@/lib/demo/fleet/jobs-parts";
import { disableAsFlux } from "@/lib/demo/fleet/demo-trouble";
import { minutesAgo } from "@/lib/demo/timestamps";
import { expect, type Shell, test } from "../client/shell";
import { carryOut, DRAINED, OWN_TAINT, shows } from "../support/fixtures";
import { startKubelet } from "../support/kubelet";

const MANUAL = fs.readFileSync(new URL("../../docs/runbooks.md", import.meta.url), "utf8");
const RUNBOOKS = new Map(
  MANUAL.split(/^## /m)
    .slice(1)
    .map((section) => [
      section.slice(0, section.indexOf("\n")),
      [...section.matchAll(/```sh\n(.*?)```/gs)].map(([, block = ""]) => block),
    ]),
);

const CABINET = ["rabbit233", "rabbit234"];
const RABBITS = ["rabbit204", "rabbit207", "rabbit212", ...CABINET];

type Answer = [prompt: string, typed: string];
const YES: Answer = ["Go ahead?", "y"];
const typing = (phrase: string): Answer => [`Type "${phrase}" to confirm`, phrase];

/** `next` runs a runbook's next block of commands, which must succeed. `end` fails if a block has not been run. */
function open(title: string, sh: Shell) {
  const blocks = [...(RUNBOOKS.get(title) ?? [])];
  return {
    async next(...answers: Answer[]) {
      const block = blocks.shift();
      if (!block) throw new Error(`"${title}" has no further commands`);
      const { code, out } = await sh.onTerminal(`set -e; export NO_COLOR=1\n${block}`, answers);
      expect(code, `${block}\n${out}`).toBe(0);
      return out.replaceAll("\r", "");
    },
    end: () => expect(blocks, `commands of "${title}" that were not run`).toEqual([]),
  };
}

test.beforeEach(async ({ fleet, cluster }) => {
  await fleet.addRabbits(RABBITS, { labels: (name) => ({ cabinet: CABINET.includes(name) ? "x1004" : "x1000" }) });
  await cluster.startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
});

test("a morning's trouble: the check, a stuck job, a dead drive, Flux's disable, and the report", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  const [compute = ""] = fleet.computes("rabbit204");
  const stalled = { state: "PostRun", ready: false, since: minutesAgo(90) };
  const job = await fleet.addJob({ id: 1, jobID: "f3Gx9tQ", rabbits: ["rabbit204"], computes: [compute], ...stalled });
  await parts.addMount(cluster.client, job, compute, "unmounted");
  await fleet.changeDrive("rabbit207", 11, { serialNumber: "DEAD11" });
  await fleet.failDrive("rabbit207", 11);
  const warren = await warrens.start();
  await disableAsFlux(() => cluster.client, "rabbit212");
  await shows(warren.api, "rabbit212", { status: "Disabled" });
  await expect.poll(async () => (await warren.api.get("/jobs?stuck=true")).jobs).toHaveLength(1);
  const sh = shellFor(warren);

  expect(RUNBOOKS.size, "a new runbook needs its own walk in this file").toBe(13);
  const morning = open("The morning check", sh);
  expect(await morning.next()).toMatch(/4 of 5 rabbits in service.*Urgent: Job f3Gx9tQ is stuck.*Flux disabled it/s);
  expect(await morning.next()).toMatch(/^rabbit212 +Disabled .*via Flux.*rabbit212 +Disable /ms);
  await morning.next();
  morning.end();

  const stuck = open("A stuck job", sh);
  expect(await stuck.next()).toMatch(/^f3Gx9tQ .* rabbit204$/m);
  expect(await stuck.next()).toMatch(new RegExp(`Waits on ${compute}.*dws-epilog-timeout f3Gx9tQ`, "s"));
  stuck.end();
  expect(await fleet.disabled()).toEqual(["rabbit212"]);

  const drive = open("A failed drive", sh);
  expect(await drive.next()).toMatch(/^rabbit207 +11 +Offline +DEAD11.*The drive in slot 11 is dead/ms);
  await drive.next(YES);
  expect(await fleet.storage("rabbit207")).toMatchObject({
    spec: { state: "Disabled" },
    metadata: { annotations: { disable_reason: "dead drive in slot 11" } },
  });
  await fleet.patchStorage("rabbit207", { spec: { state: "Enabled" } });
  await fleet.changeDrive("rabbit207", 11, { status: "Ready", health: "OK", serialNumber: "NEW11" });
  await shows(warren.api, "rabbit207", { inService: true, attention: [] });
  expect((await drive.next()).match(/^rabbit207 +\d+ +Ready/gm)).toHaveLength(16);
  drive.end();

  const flux = open("A rabbit that Flux disabled", sh);
  expect(await flux.next()).toContain("timed out with an active allocation");
  expect(await flux.next()).toContain("No job matches.");
  await flux.next(["Accept other-reason?", "y"], YES);
  flux.end();
  expect(await fleet.disabled()).toEqual([]);

  const report = open("The monthly report", sh);
  expect(await report.next()).toMatch(/In service for [\d.]+%.*Flux.*^rabbit212 /ms);
  await report.next();
  report.end();
  expect(fs.readFileSync(`${sh.folder}/report.csv`, "utf8")).toMatch(/^total,/m);
});

test("a crash under a job", async ({ fleet, warrens, shellFor }) => {
  await fleet.addRabbits(["rabbit248"]);
  await fleet.addJob({ id: 1, jobID: "fHit", rabbits: ["rabbit248"] });
  const warren = await warrens.start();
  await fleet.powerOff("rabbit248");
  await shows(warren.api, "rabbit248", { problems: [{ code: "offline" }] });

  const crash = open("A rabbit that has crashed", shellFor(warren));
  expect(await crash.next(YES)).toContain("Urgent: Offline");
  expect(await crash.next(YES)).toMatch(/^fHit /m);
  await fleet.powerOn("rabbit248");
  await shows(warren.api, "rabbit248", { disabled: true, problems: [] });
  expect(await crash.next(YES)).toMatch(/rabbit248:offline .* mended .*crashed.*case 5390004/s);
  crash.end();
  expect(await fleet.disabled()).toEqual([]);
});

test("planned work: a swap, a cabinet by a deadline, and a firmware roll", async ({ fleet, warrens, shellFor }) => {
  for (const name of CABINET) await fleet.setFirmware(name, "1TCRS103");
  const job = await fleet.addJob({ id: 1, jobID: "fLong", rabbits: ["rabbit234"] });
  const warren = await warrens.start();
  const sh = shellFor(warren);
  const all = ["rabbit204", ...CABINET];
  const taints = () => Promise.all(all.map((name) => fleet.taints(name)));
  const expectAllInService = async () =>
    expect([await fleet.disabled(), await taints()]).toEqual([[], all.map(() => [OWN_TAINT])]);

  const swap = open("A swap", sh);
  expect(await swap.next(typing("rabbit204"))).toContain("Safe to power off");
  expect(await taints()).toEqual([DRAINED, [OWN_TAINT], [OWN_TAINT]]);
  await fleet.powerOff("rabbit204");
  await fleet.powerOn("rabbit204");
  await swap.next(YES);
  swap.end();
  await expectAllInService();

  const deadline = open("A cabinet by a deadline", sh);
  await deadline.next(typing("drain 2 rabbits"));
  await expect.poll(taints).toEqual([[OWN_TAINT], DRAINED, [OWN_TAINT]]);
  expect(await fleet.disabled()).toEqual(["rabbit234"]);
  expect((await warren.api.get("/operations")).operations).toContainEqual(
    expect.objectContaining({ reason: "coolant work", dueBy: expect.any(String) }),
  );
  expect(await deadline.next()).toMatch(/drain +waiting.*^fLong .* rabbit234$/ms);
  await fleet.finishJob(job);
  for (const name of CABINET) await shows(warren.api, name, { powerOff: expect.any(String) });
  expect(await deadline.next()).toBe("rabbit[233-234]\n");
  expect(await taints()).toEqual([[OWN_TAINT], DRAINED, DRAINED]);
  await deadline.next(typing("restore 2 rabbits"));
  deadline.end();
  await expectAllInService();

  // The site's script. It says which rabbit it has been given, and waits until the test has changed those drives.
  const script = '#!/bin/sh\ntouch "begun-$1"\nuntil [ -e "done-$1" ]; do sleep 0.1; done\n';
  fs.writeFileSync(`${sh.folder}/update-firmware`, script, { mode: 0o755 });
  async function updateEach() {
    for (const name of CABINET) {
      await expect.poll(() => fs.existsSync(`${sh.folder}/begun-${name}`), { timeout: 30_000 }).toBe(true);
      expect([await fleet.disabled(), await fleet.taints(name)]).toEqual([[name], DRAINED]);
      await fleet.setFirmware(name, "1TCRS105");
      await fleet.powerOn(name);
      fs.writeFileSync(`${sh.folder}/done-${name}`, "");
    }
  }
  const roll = open("A firmware roll", sh);
  expect(await roll.next()).toBe("rabbit[233-234]\n");
  await Promise.all([roll.next(typing("roll 2 rabbits")), updateEach()]);
  roll.end();
  await expectAllInService();
});

test("a hand-over, a vendor's case, a power-down and an upgrade", async ({ fleet, cluster, warrens, shellFor }) => {
  await fleet.failDrive("rabbit207", 11);
  const stop = cluster.real && (await startKubelet(cluster, "rabbit207", () => "a line\n"));
  const warren = await warrens.start();
  await carryOut(warren.api, "disable", "rabbit212", { reason: "bad fan" });
  const sh = shellFor(warren);

  const shift = open("The end of a shift", sh);
  expect(await shift.next(YES)).toMatch(/^rabbit207:failed-drive +known .*drive ordered/m);
  shift.end();

  const vendor = open("A vendor's case", sh);
  await vendor.next();
  vendor.end();
  expect((await sh("tar tzf case.tar.gz")).out).toContain("rabbit207/drives.json");
  if (stop) stop();

  const power = open("A full power-down", sh);
  await power.next(typing("drain 5 rabbits"));
  expect(await Promise.all(RABBITS.map((name) => fleet.taints(name)))).toEqual(RABBITS.map(() => DRAINED));
  await power.next(typing("restore 4 rabbits"));
  power.end();
  expect([await fleet.disabled(), await fleet.taints("rabbit204")]).toEqual([["rabbit212"], [OWN_TAINT]]);

  await expect.poll(async () => (await warren.api.get("/summary")).inService).toBe(4);
  const upgrade = open("An NNF upgrade", sh);
  // Stand-ins for these two programs, which only print their arguments.
  for (const program of ["flux", "systemctl"])
    fs.writeFileSync(`${sh.folder}/${program}`, `#!/bin/sh\necho ${program} "$@"\n`, { mode: 0o755 });
  expect(await upgrade.next()).toMatch(/queue disable --all.*queue drain/s);
  await upgrade.next(typing("disable 4 rabbits"));
  expect(await fleet.disabled()).toEqual(RABBITS);
  await upgrade.next(typing("restore 4 rabbits"));
  expect(await upgrade.next()).toMatch(/restart flux-coral2-dws.*queue enable --all/s);
  upgrade.end();
  expect(await fleet.disabled()).toEqual(["rabbit212"]);
});
