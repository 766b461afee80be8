import fs from "node:fs";
import { DWS, NNF } from "@/lib/demo/catalog";
import { addServers, linkLabels } from "@/lib/demo/fleet/allocations";
import * as parts from "@/lib/demo/fleet/jobs-parts";
import { inDefault } from "@/lib/demo/fleet/rabbits";
import { minutesAgo } from "@/lib/demo/timestamps";
import { expectAccessible } from "../support/accessibility";
import { expect, reaches, shows, test, visit } from "../support/fixtures";
import type { Script } from "../support/script";
import { startReceiver } from "../support/webhook";

const stalled = (state: string) => ({ state, ready: false, since: minutesAgo(26 * 60) });
const idsIn = async (api: Script, query: string) =>
  (await api.get(`/jobs?${query}`)).jobs.map(({ workflow }: { workflow: string }) => workflow.slice(8)).sort();

test("from the first screen, two clicks reach what holds a job in each state", async ({
  fleet,
  cluster,
  warrens,
  page,
}) => {
  const { client } = cluster;
  await fleet.addRabbits(2);
  const [rabbits, computes] = [["rabbit1", "rabbit2"], fleet.computes("rabbit1")];
  const [slow = "", dead = "", fine = ""] = computes;
  const add = (id: number, state: string, more = {}) =>
    fleet.addJob({ id, rabbits, computes, ...stalled(state), ...more });

  const directive = "#DW jobdw name=a type=xfs capacity=1TiB profile=fast";
  const error = parts.nnfError("no such profile", "fast");
  await parts.addBreakdown(client, await add(1, "Proposal"), directive, { ready: false, error });
  await parts.reportEmpty(client, await add(2, "Setup"), ["rabbit2"]);
  await parts.addBlockStorage(client, { workflow: "fluxjob-2", rabbit: "rabbit2" });
  await parts.addCopy(client, await add(3, "DataIn"), "rabbit1", parts.runningCopy(61, minutesAgo(90)));
  await parts.addMount(client, await add(4, "PreRun"), dead, "mounted");
  await parts.addMount(client, await add(5, "PostRun"), slow, "unmounted", parts.mountStatus("unmounted", false));
  await parts.addMount(client, "fluxjob-5", dead, "unmounted");
  await parts.addMount(client, "fluxjob-5", fine, "unmounted", parts.mountStatus("unmounted", true));
  await parts.addCopy(client, await add(6, "DataOut"), "rabbit2", {
    state: "Finished",
    status: "Failed",
    message: "quota",
  });
  await parts.reportEmpty(client, await add(7, "Teardown"), ["rabbit2"]);
  await add(8, "DataOut", { ready: true });
  // None of these is stuck.
  await add(9, "PreRun", { ready: true });
  await add(10, "Proposal", { ready: true, rabbits: [], computes: [] });
  await parts.addCopy(client, await add(11, "DataOut"), "rabbit1", parts.runningCopy(5, new Date()));

  const warren = await warrens.start();
  await expect.poll(() => idsIn(warren.api, "stuck=true")).toEqual(["1", "2", "3", "4", "5", "6", "7", "8"]);
  await visit(page, warren);
  const expected = {
    f2: [`${directive}: no such profile: fast`],
    f3: ["for rabbit2 to allocate storage; rabbit2 has never answered"],
    f4: ["the copy on rabbit1 is not moving", "It is 61% done."],
    f5: [`for ${dead} to mount; ${dead} has never answered`, "flux cancel f5"],
    f6: [
      `Waiting 1d 2h for ${slow} and ${dead} to unmount; ${dead} has never answered.`,
      "--type=dws-epilog-timeout f6",
    ],
    f7: ["the copy on rabbit2 failed", "The copy failed: quota"],
    f8: ["for rabbit1 to free storage"],
    f9: ["Flux has not moved it on", "systemctl restart flux-coral2-dws"],
  };
  for (const [id, texts] of Object.entries(expected)) {
    await page.getByRole("region", { name: "Needs attention" }).getByRole("link", { name: "8 jobs" }).click();
    await expect(page).toHaveTitle(/^Jobs/);
    if (id === "f6") await expectAccessible(page);
    await page.getByRole("link", { name: id, exact: true }).click();
    for (const text of texts) await expect(page.getByRole("main")).toContainText(text);
    if (id === "f6") await expectAccessible(page);
    await page.getByRole("link", { name: "Fleet", exact: true }).click();
  }

  expect((await warren.api.get("/jobs/ƒ6")).waitsOn).toEqual([
    { kind: "compute", name: slow, message: "Has not finished unmounting." },
    { kind: "compute", name: dead, message: "Has never answered." },
  ]);
  await shows(warren.api, "rabbit1", { attention: [{ problem: "Holds up the stuck jobs f4 and f8" }] });
  await shows(warren.api, "rabbit2", { attention: [{ problem: "Holds up the stuck jobs f3 and f7" }] });
});

test("the list is live, is filtered, and takes its names from the users file", async ({
  fleet,
  cluster,
  warrens,
  page,
}) => {
  await fleet.addRabbits(2);
  await fleet.addJob({ id: 2n ** 58n + 1n, rabbits: ["rabbit1"], user: 1001 });
  await fleet.addJob({ id: 12, name: "bb12", jobID: 12, computes: fleet.computes("rabbit2"), user: 1002 });
  const file = `${cluster.dir}/users`;
  fs.writeFileSync(file, "climate 1001\n");
  const refused = warrens.launch({ flags: ["--demo", "--port", "0", "--users-file", file] });
  await refused.exited;
  expect(refused.stderr).toContain(`The users file ${file} cannot be used: line 1 is not in the form name:x:number.`);

  fs.writeFileSync(file, "\uFEFFclimate:x:1001:1001::/:/bin/sh\r\n");
  const warren = await warrens.start(["--users-file", file, "--stuck-after", "2s"]);
  const { api } = warren;
  for (const query of [
    "user=1001",
    "user=Climate",
    "rabbit=rabbit[1]",
    "id=0x400000000000001",
    "user=1001&state=prerun&stuck=no",
  ])
    expect(await idsIn(api, query), query).toEqual([String(2n ** 58n + 1n)]);
  expect(await api.get("/jobs/12.batch")).toMatchObject({
    workflow: "bb12",
    rabbits: "rabbit2",
    stuck: false,
    waitsOn: [],
  });
  const faults = {
    "?rabbit=rabbit[1": "never closed",
    "?rabbit=rabbit9": "rabbit9",
    "?stuck=maybe": "true or false",
    "/1": "No Workflow",
  };
  for (const [rest, cause] of Object.entries(faults))
    expect((await api.send("GET", `/jobs${rest}`)).body.error.message).toContain(cause);

  await visit(page, warren, "/jobs");
  const rows = page.getByRole("table").getByRole("row");
  await fleet.addJob({ id: 57, state: "Proposal", ready: false, user: 1003 });
  await expect(rows.nth(1), "time alone makes it stuck, and puts it first").toContainText("Stuck: checking directives");
  fs.writeFileSync(`${file}.new`, "fusion:x:1003:1003::/:/bin/sh\n");
  fs.renameSync(`${file}.new`, file);
  await expect(rows.nth(1)).toContainText("fusion");
  fs.writeFileSync(file, "fusion:x:none\n");
  await expect(page.getByRole("main")).toContainText("the third field of line 1 is not a user number");
  await page.getByRole("searchbox", { name: "User" }).fill("fusion");
  await expect(rows).toHaveText([/Job/, /fz/]);
  const rabbits = page.getByRole("searchbox", { name: "Rabbits" });
  const place = await rabbits.boundingBox();
  await rabbits.fill("rabb");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("No rabbit is called rabb.");
  expect(await rabbits.boundingBox(), "the box stays under the typist's eyes").toEqual(place);
  await rabbits.clear();
  await page.getByRole("searchbox", { name: "Job id" }).fill("ƒ2");
  await expect(page.getByRole("main")).toContainText("No current job matches.");
  await page.goto(`${warren.url}/jobs/ƒz`);
  await expect(page.getByRole("heading", { name: "Job fz" })).toBeVisible();
  await fleet.deleteJob("fluxjob-57");
  await expect(page.getByRole("main")).toContainText("Job fzEnded");
});

test("stuck jobs and storage trouble reach the drain, the metrics and the webhook", async ({
  fleet,
  cluster,
  warrens,
  page,
}) => {
  const { client } = cluster;
  await fleet.addRabbits(4);
  await cluster.startControllers(["storage"]);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1", "rabbit2"], ...stalled("Teardown") });
  await parts.reportEmpty(client, job, ["rabbit2"]);
  const labels = linkLabels("workflow", inDefault("fluxjob-2"));
  await addServers(client, { name: "fluxjob-2-0", labels, rabbits: ["rabbit3"], purpose: "xfs", tebibytes: 2 });
  await parts.addBlockStorage(client, {
    workflow: "fluxjob-3",
    rabbit: "rabbit4",
    status: { ready: true, allocations: [{ capacityAllocated: 5 * 2 ** 40 }] },
  });
  const user = await fleet.addJob({ id: 5, user: 1005 });
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit2", "rabbit4"], consumers: [user] });
  await client.patchStatus("persistentstorageinstances", inDefault("shared"), { state: "Degraded" });
  // A file system's storage keeps the labels of the job that made it. That job is gone, yet the storage is not left
  // over.
  const ofShared = { workflow: "fluxjob-4", rabbit: "rabbit2", owner: "shared" };
  await parts.addBlockStorage(client, { ...ofShared, status: { ready: true } });
  await parts.addNodeStorage(client, { ...ofShared, status: { ready: true, health: "Degraded" } });

  const { posts, env, stop } = await startReceiver();
  const warren = await warrens.start([], { env });
  await shows(warren.api, "rabbit4", { attention: [{ code: "leftover-storage" }] });
  await expect
    .poll(() => posts.flatMap((post) => post.split("\n").slice(1)).sort())
    .toEqual([
      // Warren needs another read to learn which rabbit holds the job up, and may post before that is in.
      expect.stringMatching(
        `^Job f2 is stuck: freeing storage \\(user 1001\\). It has stopped making progress. (It is held up by rabbit1. )?${warren.url}/jobs/${job}$`,
      ),
      expect.stringMatching(/^rabbit3: Storage is left over from f3\. http.* run: kubectl .*'$/),
      expect.stringMatching(/^rabbit4: Storage is left over from f4\./),
      expect.stringMatching(/^shared has a degraded RAID\./),
    ]);
  await expect
    .poll(async () => (await warren.api.get("/problems")).problems.find(({ code }) => code === "job-stuck").remedy)
    .toBe("It has stopped making progress. It is held up by rabbit1.");
  expect((await (await warren.api.fetch("/metrics")).text()).split("\n")).toEqual(
    expect.arrayContaining([
      'warren_jobs{state="PreRun"} 1',
      'warren_stuck_jobs{kind="no-progress"} 1',
      'warren_stuck_jobs{kind="error"} 0',
      "warren_rabbits_holding_up_jobs 1",
      "warren_rabbits_with_leftover_storage 2",
      "warren_degraded_file_systems 1",
    ]),
  );

  await visit(page, warren);
  await page.getByRole("region", { name: "Needs attention" }).getByRole("link", { name: "shared" }).click();
  await expect(page.getByRole("row", { name: /shared/ })).toHaveText(
    /Degraded RAIDon rabbit210018 TiBrabbit\[2,4\]f6 1005/,
  );
  await expect(page.getByRole("region", { name: "Leftover storage" })).toContainText(
    /Job f32 TiBrabbit3.*Job f45 TiBrabbit4/,
  );
  expect((await warren.api.rabbit("rabbit4")).allocated).toBe(9 * 2 ** 40);
  await expectAccessible(page);
  expect(await warren.api.get("/jobs/3")).toMatchObject({ recorded: false, leftover: { rabbits: "rabbit4" } });
  for (const search of ["id=ƒ4", "rabbit=rabbit4", "ended=true&id=3"]) {
    await page.goto(`${warren.url}/jobs?${search}`);
    await page.getByRole("link", { name: "f4", exact: true }).click();
    await expect(page.getByRole("main")).toContainText(/5 TiB is still on rabbit4.*kubectl get servers/);
  }

  const drain = await warren.api.start("drain", "rabbit1");
  await expect.poll(async () => (await warren.api.operation(drain)).rabbits[0].message).toContain("Job f2 is stuck");
  await page.goto(`${warren.url}/operations`);
  await page.getByRole("link", { name: "See what holds f2." }).click();
  await expect(page.getByRole("main")).toContainText("for rabbit1 to free storage");
  await reaches(warren.api, drain, "waiting");
  stop();
});

test("a released role still works and is told which right it lacks, and list alone is enough", async ({
  fleet,
  cluster,
  warrens,
}) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(2);
  const [compute = ""] = fleet.computes("rabbit1");
  await parts.addMount(cluster.client, await fleet.addJob({ id: 1, ...stalled("PreRun") }), compute, "mounted");
  const setup = await fleet.addJob({ id: 2, rabbits: ["rabbit1", "rabbit2"], ...stalled("Setup") });
  await parts.reportEmpty(cluster.client, setup, ["rabbit2"]);
  await fleet.addJob({ id: 3, ...stalled("DataOut") });
  const watched = ["nodes", "pods", "daemonsets", "nnfnodes", "storages", "workflows", "servers", "computes"];
  const resources = [...watched, "persistentstorageinstances", "systemconfigurations"];
  await cluster.grant("alice", [{ apiGroups: ["", "apps", DWS, NNF], resources, verbs: ["get", "list", "watch"] }]);
  const { api } = await warrens.start([], { user: "alice" });

  expect(await api.get("/overview")).toMatchObject({
    trouble: null,
    unreadable: ["deployments", "nnfsystemstorages", "systemstatuses"].map((kind) => ({ kind })),
  });
  const kinds = [`clientmounts.${DWS}`, `nnfnodeblockstorages.${NNF}`, `nnfaccesses.${NNF}`];
  const unread = kinds.map((kind) => `Warren lacks the right to list ${kind} in all namespaces.`);
  expect(await api.get("/jobs/1")).toMatchObject({ stuck: true, waitsOn: null, unread });
  expect(await api.get("/jobs/2")).toMatchObject({ waitsOn: [{ kind: "rabbit", name: "rabbit2" }] });
  expect(await api.get("/jobs/3")).toMatchObject({ stuck: true, problem: expect.stringContaining("cannot read") });

  await cluster.grant("alice", [
    { apiGroups: [DWS, NNF], resources: ["clientmounts", "nnfnodeblockstorages", "nnfaccesses"], verbs: ["list"] },
  ]);
  await expect.poll(() => api.get("/jobs/1")).toMatchObject({ waitsOn: [{ name: compute }], unread: [] });
});

for (const [fault, cause, promise] of [
  ["offline", "powerOff", "cannot"],
  ["fenced", "fence", "may not"],
] as const) {
  test(`every view of a running job and of a file system says that their rabbit is ${fault}`, async ({
    fleet,
    warrens,
    page,
  }) => {
    await fleet.addRabbits(1);
    const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
    await fleet.addPersistent({ name: "shared", rabbits: ["rabbit1"] });
    await fleet[cause]("rabbit1");
    const warren = await warrens.start();
    for (const path of ["/jobs", `/jobs/${job}`, "/storage"]) {
      await visit(page, warren, path);
      await expect(page.getByRole("main")).toContainText(`rabbit1 is ${fault}.`);
      await expect(page.getByRole("main")).not.toContainText("Healthy");
    }
    await visit(page, warren, "/rabbits/rabbit1");
    await expect(page.getByRole("region", { name: "Jobs" })).toContainText(`This rabbit is ${fault}.`);
    const plan = await warren.api.send("POST", "/plans", { action: "disable", targets: "rabbit1" });
    expect(plan.body.rabbits[0].findings).toContainEqual(
      expect.objectContaining({ message: `Its jobs ${promise} finish while it is ${fault}.` }),
    );
  });
}
