import { DRAINED, OWN_TAINT, reaches, shows } from "../support/fixtures";
import { startProxy } from "../faults/proxy";
import { expect, printed, test } from "./shell";

const saying = (code: number, text: string) => ({ code, err: expect.stringContaining(text) });

test("changes nothing without consent, and accepts only what is named", async ({ fleet, warrens, shellFor }) => {
  await fleet.addRabbits(4, { labels: (_, at) => ({ cabinet: at < 2 ? "a" : "b" }) });
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit4"] });
  const warren = await warrens.start();
  const sh = shellFor(warren);

  expect(await sh("warren disable rabbit1 -r fan")).toMatchObject({ ...saying(3, "add --yes"), out: "" });
  expect(await sh("yes | warren disable rabbit1 -r fan")).toMatchObject(saying(3, "add --yes"));
  expect(await sh("warren disable rabbit1 --yes")).toMatchObject(saying(2, "Give a reason"));
  expect(await sh("warren disable rabbit1 -r fan --yes --dry-run")).toMatchObject({
    code: 0,
    out: expect.stringContaining("kubectl patch"),
  });
  expect(await sh("warren disable -l cabinet=b -r fan --yes")).toMatchObject(saying(3, "--accept persistent-storage"));
  expect(await sh("warren disable rabbit1 rabit2 -r fan --yes")).toMatchObject(saying(3, "--accept blocked"));
  expect(await sh("warren disable -l cabinet=c -r fan --yes")).toMatchObject(saying(2, "No rabbit has the labels"));
  expect(await sh("warren disable -r fan --yes")).toMatchObject(saying(2, "empty"));
  expect(await sh('warren disable rabbit1 -r fan --yes --not-before "$UNSET"')).toMatchObject(saying(2, "is empty"));
  expect(await fleet.disabled()).toEqual([]);

  const started = await sh("warren disable -l cabinet=b -r fan --yes --accept persistent-storage");
  expect(await warren.api.operation(started.out.trim())).toMatchObject({ state: "done", reason: "fan" });
  expect((await sh(String.raw`printf '\357\273\277RABBIT1\r\n\r\n' | warren disable -r fan -y`)).code).toBe(0);
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit3", "rabbit4"]);
  expect((await sh("warren disable rabbit2 rabit9 -r fan --yes --accept blocked")).code).toBe(1);
  await shows(warren.api, "rabbit2", { disabled: true });
  const back = await sh("warren rabbits --state disabled -o hostlist | warren enable --yes -o json");
  expect(JSON.parse(back.out)).toMatchObject({ action: "enable", state: "done", rabbits: { length: 4 } });
  expect(await fleet.disabled()).toEqual([]);
});

test("on a terminal it shows the preview and asks", async ({ fleet, warrens, shellFor }) => {
  await fleet.addRabbits(2);
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit2"] });
  const { onTerminal } = shellFor(await warrens.start());

  expect((await onTerminal("warren disable rabbit1 -r fan", [["Go ahead?", ""]])).code).toBe(1);
  expect((await onTerminal("warren drain rabbit1 -r fan", [['Type "rabbit1"', "y"]])).code).toBe(1);
  expect([await fleet.disabled(), await fleet.taints("rabbit1")]).toEqual([[], [OWN_TAINT]]);

  const asked = await onTerminal("echo rabbit1 rabbit2 | warren disable", [
    ["Reason:", "fan noise"],
    ["Accept persistent-storage?", "y"],
    ['Type "disable 2 rabbits"', "Disable 2 rabbits"],
  ]);
  expect(asked).toMatchObject({ code: 0, out: expect.stringContaining("\u001b[33mWarning (persistent-storage)") });
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2"]);
  expect((await fleet.storage("rabbit1")).metadata.annotations?.disable_reason).toBe("fan noise");
});

test("waits for a drain through Ctrl-C, a question and a restart, until it is safe to power off", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(2);
  await cluster.startControllers(["storage"]);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1", "rabbit2"] });
  await fleet.failDrive("rabbit1", 3);
  const warren = await warrens.start();
  const sh = shellFor(warren);

  const first = sh.start("warren drain 'rabbit[1-2]' -r swap --yes --wait");
  await printed(first).toMatch(/rabbit(2|\[1-2\]): waiting/);
  expect(await first.kill("SIGINT")).toBe(130);
  expect(first.stderr).toContain("The operation goes on");
  const id = first.stdout.trim();
  expect(await sh(`warren operation ${id} --timeout 100ms`)).toMatchObject(saying(1, "The time is up"));

  expect((await sh(`warren cancel ${id} rabbit2`)).code).toBe(3);
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit1", "rabbit2"] });
  await reaches(warren.api, id, "needs-answer");
  expect(await sh(`warren operation ${id} --wait`)).toMatchObject(saying(3, `warren answer ${id}`));
  const unaccepted = await sh(`warren answer ${id} rabbit1 --yes`);
  expect(unaccepted).toMatchObject(saying(3, "--accept persistent-storage"));
  expect(unaccepted.err).toContain(`warren cancel ${id} 'rabbit1'`);
  expect((await sh(`warren answer ${id} --yes --accept persistent-storage`)).code).toBe(0);

  const second = sh.start(`warren operation ${id} --wait`);
  await printed(second).toContain("waiting");
  await warren.stop();
  await warrens.start(["--port", new URL(warren.url).port], { dataDir: warren.dataDir });
  await fleet.finishJob(job);
  await printed(second).toContain("not yet safe to power off");
  expect([await fleet.taints("rabbit1"), second.child.exitCode]).toEqual([DRAINED, null]);
  await cluster.startControllers(["kubelet", "eviction"]);
  expect(await second.exited).toBe(0);
  expect(second.stderr).toContain("done. Safe to power off");
  expect(second.stderr, "a dead drive holds no drain up").not.toContain("drives");
  for (const rabbit of ["rabbit1", "rabbit2"]) expect(await fleet.pods(rabbit)).toHaveLength(1);
});

test("with a stale view it prints the last one, exits with 4 and changes nothing", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(1);
  const proxy = await startProxy(cluster.server, cluster.caFile);
  const warren = await warrens.start([], { kubeconfig: cluster.kubeconfig("operator", { server: proxy.url }) });
  const sh = shellFor(warren);
  expect((await sh("warren disable rabbit1 --dry-run")).code).toBe(0);
  proxy.stop();
  await shows(warren.api, "rabbit1", { stale: true });
  expect(await sh("warren rabbits -o hostlist")).toMatchObject({ code: 4, out: "rabbit1\n" });
  expect(await sh("warren status")).toMatchObject({ code: 4, out: expect.stringContaining("no live view") });
  expect((await sh("warren disable rabbit1 -r fan --yes")).code).toBe(4);
  expect(await fleet.disabled()).toEqual([]);
});
