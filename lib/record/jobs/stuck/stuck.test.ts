import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { fileSystem, indexOf, NOW, servers, storage, workflow } from "@/lib/model/rabbits/builders.test-support";
import { jobTies } from "@/lib/model/jobs/jobs";
import { factsOf } from "@/lib/record/jobs/job-facts";
import { metadata, MINUTE, minutesAgo, startSite } from "@/lib/record/jobs/site.test-support";

beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());

const WEEK = 7 * 24 * 60;
const pass = (minutes: number) => vi.advanceTimersByTimeAsync(minutes * MINUTE);
const copy = (rabbit: string, status: object) => ({ metadata: metadata(rabbit), status });
const running = (minutes: number) => ({ state: "Running", commandStatus: { lastMessageTime: minutesAgo(minutes) } });

test.each([
  ["running for a week", "PreRun", true, WEEK, {}, null],
  ["queued for a week", "Proposal", true, WEEK, {}, null],
  ["staged in and queued under Slurm", "DataIn", true, WEEK, { spec: { wlmID: "slurm" } }, null],
  ["staged in and left by Flux", "DataIn", true, 31, {}, "abandoned"],
  ["finished and never deleted", "Teardown", true, 31, {}, "abandoned"],
  ["just done with a long copy", "DataOut", true, 600, { status: { readyChange: minutesAgo(1) } }, null],
  ["mounting for 29 minutes", "PreRun", false, 29, {}, null],
  ["mounting for 31 minutes", "PreRun", false, 31, {}, "no-progress"],
  ["in error from the start", "Setup", false, 0, { status: { status: "Error" } }, "error"],
  ["running, with DWS deaf to its end", "PreRun", true, WEEK, { spec: { desiredState: "PostRun" } }, "no-progress"],
  ["just deleted", "PreRun", true, WEEK, { meta: { deletionTimestamp: minutesAgo(1) } }, null],
  ["deleted long ago", "PreRun", true, WEEK, { meta: { deletionTimestamp: minutesAgo(31) } }, "no-progress"],
])("a job that is %s", (_what, state, ready, minutes, more, expected) => {
  const site = startSite();
  site.job(state, ready, minutes, more);
  expect(site.stuck()).toBe(expected);
});

test.each([
  ["placed", (site: ReturnType<typeof startSite>) => site.servers({ rabbit1: 0 }), "Proposal", "abandoned"],
  [
    "asked to end",
    (site: ReturnType<typeof startSite>) => site.job("PreRun", true, WEEK, { spec: { desiredState: "PostRun" } }),
    "PreRun",
    "no-progress",
  ],
])("after a week's rest, the time starts when a job is %s", async (_what, nudge, state, expected) => {
  const site = startSite();
  site.job(state, true, WEEK);
  await pass(1);
  nudge(site);
  await pass(29);
  expect(site.stuck()).toBeNull();
  await pass(2);
  expect(site.stuck()).toBe(expected);
});

test("each rabbit that frees its storage is progress, and time alone then flags the one that is left", async () => {
  const site = startSite();
  const touched = vi.fn();
  site.jobs.on("touched", touched);
  site.job("Teardown", false, 600);
  site.servers({ rabbit1: 5, rabbit2: 0 }, minutesAgo(10));
  await pass(19);
  expect(touched).not.toHaveBeenCalled();
  await pass(2);
  expect(touched).toHaveBeenCalledWith(["rabbit1", "rabbit2"]);
  expect(["rabbit1", "rabbit2"].map((name) => site.jobs.insightOn(name).heldUp.length)).toEqual([1, 0]);
});

test("no rabbit is blamed while none has freed anything, as a compute may hold them all", () => {
  const site = startSite();
  site.job("Teardown", false, 600);
  site.servers({ rabbit1: 5, rabbit2: 5 });
  expect([site.stuck(), site.jobs.insightOn("rabbit1").heldUp]).toEqual(["no-progress", []]);
});

test("no job falls due while the view is stale", async () => {
  const site = startSite();
  site.job("Setup", false, 1);
  await pass(1);
  site.events.live = false;
  await pass(60);
  expect(site.stuck()).toBeNull();
  site.events.live = true;
  expect(site.stuck()).toBe("no-progress");
});

test("a copy is never called stuck while it moves, though a viewer once saw none", async () => {
  const site = startSite();
  const verdicts = new Set();
  site.jobs.on("job", ({ view }) => verdicts.add(view.stuck));
  site.job("DataOut", false, 0);
  await site.detail();
  site.parts.nnfdatamovements = [copy("rabbit1", running(-40))];
  await pass(69);
  expect([...verdicts]).toEqual([false]);
  await pass(4);
  expect([site.stuck(), site.jobs.insightOn("rabbit1").heldUp.length]).toEqual(["no-progress", 1]);
  site.parts.nnfdatamovements = [copy("rabbit1", running(-73))];
  await pass(3);
  expect(site.stuck()).toBeNull();
});

test.each([
  ["one silent copy among moving ones", "DataOut", running(45), "no-progress"],
  ["a failed copy among moving ones", "DataOut", { state: "Finished", status: "Failed" }, "error"],
  ["a copy that the job cancelled itself", "PostRun", { state: "Finished", status: "Cancelled" }, null],
])("%s", async (_what, state, status, expected) => {
  const site = startSite();
  site.parts.nnfdatamovements = [copy("rabbit1", running(0)), copy("rabbit2", status)];
  site.job(state, false, 600);
  await pass(1);
  expect(site.stuck()).toBe(expected);
});

test("the mounts of a job that is not stuck are read only when someone asks, and once for all who ask together", async () => {
  const site = startSite();
  site.job("PreRun", false, 1);
  await pass(20);
  const reads = () => site.lists.filter((kind) => kind === "clientmounts").length;
  expect(reads()).toBe(0);
  await Promise.all(Array.from({ length: 50 }, site.detail));
  await site.detail();
  expect(reads()).toBe(1);
  await pass(1);
  await site.detail();
  expect(reads()).toBe(2);
});

test("a job's rabbits are those on which a drain counts it", () => {
  const names = ["storage", "compute", "cores", "lustre", "mgs", "made", "doomed", "other"];
  const job = { ...workflow("job"), destroys: ["default/old"] };
  const index = indexOf({
    more: {
      storages: names.map((key) => storage({ key })),
      workflows: [job],
      computes: [{ key: job.key, hosts: ["compute-compute", "cores"] }],
      persistentstorageinstances: [
        fileSystem("shared", ["job"]),
        fileSystem("pool", [], ["shared"]),
        { ...fileSystem("new"), changedBy: job.key },
        fileSystem("old"),
        fileSystem("idle"),
      ],
      servers: [
        servers("workflow", "job", { storage: 1 }),
        servers("persistent", "shared", { lustre: 1 }),
        servers("persistent", "pool", { mgs: 1 }),
        servers("persistent", "new", { made: 1 }),
        servers("persistent", "old", { doomed: 1 }),
        servers("persistent", "idle", { other: 1 }),
      ],
    },
  });
  const counted = names.filter((name) => jobTies(index, name).some(({ key }) => key === job.key));
  expect(counted).toHaveLength(7);
  expect(factsOf(index, job).rabbits.toSorted()).toEqual(counted.toSorted());
});

test("a list that fails clears no rabbit of holding a job up", async () => {
  const site = startSite();
  const attached = { spec: { allocations: [{ access: [] }] }, status: { allocations: [{ accesses: { node1: {} } }] } };
  site.parts.nnfnodeblockstorages = [{ metadata: metadata("rabbit1"), ...attached }];
  site.job("PostRun", false, 90);
  await pass(1);
  site.server.answer = (kind) => (kind === "nnfnodeblockstorages" ? Promise.reject(new Error("no")) : undefined);
  await pass(10);
  expect(site.jobs.insightOn("rabbit1").heldUp).toEqual(["f2"]);
});

test("with hundreds of jobs stuck, requests add no reads, and a page does not wait for theirs", async () => {
  const site = startSite();
  site.server.answer = () => new Promise((resolve) => setTimeout(resolve, 200));
  site.job("PreRun", false, 90);
  for (let at = 2; at <= 300; at++) site.job("PreRun", false, 90, { meta: { name: `fluxjob-${at}` } });
  for (let request = 0; request < 10; request++) void site.inspector.awaitFirstReads();
  const shown = vi.fn();
  void site.inspector.detailOf(site.jobs.entries()?.at(-1)).then(shown);
  await vi.advanceTimersByTimeAsync(500);
  expect(shown).toHaveBeenCalled();
  await pass(10);
  expect(site.lists.filter((kind) => kind === "clientmounts")).toHaveLength(301);
});
