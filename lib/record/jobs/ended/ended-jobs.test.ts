import { EventEmitter } from "node:events";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import type { ClusterCache } from "@/lib/cluster/cache";
import { systemChance, systemClock } from "@/lib/common/clock";
import { type EndedJob, newStory } from "@/lib/model/jobs/job-story";
import { closedBy, raised } from "@/lib/model/problems/advance";
import type { Problem } from "@/lib/model/problems/problem";
import { openSample } from "@/lib/store/migrations/fixtures/samples.test-support";
import { Database } from "@/lib/store/database";
import { writeEndedJob } from "@/lib/store/ended-job-rows";
import { JobStore } from "@/lib/store/job-store";
import type { ProblemStore } from "@/lib/store/problem-store";
import { detailOfEnded, endedJobsCalled, type EndedSearch, searchEndedJobs } from "./ended-jobs";
import { JobRecorder } from "./job-recorder";
import { MINUTE, startSite } from "@/lib/record/jobs/site.test-support";

const DAY = 1440 * MINUTE;
const KEY = "default/fluxjob-1";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (time = 1500) => vi.advanceTimersByTimeAsync(time);

function start(database = new Database(null)) {
  const site = startSite({}, database);
  const status = () => ({ trouble: null, polled: [] });
  const cache = Object.assign(site.events, { status }) as unknown as ClusterCache;
  const open = new Map<string, Problem>();
  const problems = Object.assign(new EventEmitter(), { all: () => [], get: (id: string) => open.get(id) });
  const errors: unknown[] = [];
  const given = {
    cache,
    database,
    jobs: site.jobs,
    jobStore: new JobStore(database),
    problems: problems as unknown as ProblemStore,
    clock: systemClock,
    settings: { keepJobs: 90 * DAY },
  };
  const onError = (error: unknown) => errors.push(error);
  const recorder = new JobRecorder({ ...given, ...given.settings, chance: systemChance, onError });
  const kill = () => vi.clearAllTimers();
  onTestFinished(kill);
  return {
    ...site,
    database,
    errors,
    recorder,
    kill,
    async enter(state: string, ready: boolean, more: Parameters<typeof site.job>[3] = {}) {
      const status = { desiredStateChange: new Date().toISOString(), ...more.status };
      site.job(state, ready, 0, { meta: { uid: "one" }, ...more, status });
      await pass(0);
    },
    async remove() {
      cache.index.remove("workflows", KEY);
      cache.emit("changed", "workflows");
      await pass(0);
    },
    raise(problem: Problem) {
      open.set(problem.id, problem);
      problems.emit("changed", problem);
    },
    ended: (id = "f2") => endedJobsCalled(given, id).map((job) => detailOfEnded(given, job)),
    search: (search: Partial<EndedSearch> = {}) => searchEndedJobs(given, { limit: 10, ...search }),
  };
}

const wayOf = (job: { steps: { status: string }[] } | undefined) => job?.steps.map(({ status }) => status).join(" ");

test("a job keeps its storage, its error and its problems after NNF has taken them all away", async () => {
  const site = start();
  await site.enter("Proposal", true);
  site.servers({ rabbit1: 5, rabbit2: 7 });
  await pass();
  // Each of these is over before the job board's next update.
  for (const state of ["Setup", "DataIn", "PreRun"]) await site.enter(state, true);
  const offline = { ...raised(undefined, "rabbit2", "offline", { text: "Offline" }, Date.now()), number: 4 };
  site.raise({ ...offline, hurts: ["fluxjob-1"] });
  site.raise({ ...offline, number: 5, hurts: ["fluxjob-2"] });
  await pass(10 * MINUTE);
  site.raise(closedBy(offline, null, Date.now()));
  await site.enter("PostRun", false, { status: { status: "Error", message: "no unmount" } });
  await site.enter("Teardown", true);
  site.servers({});
  await pass();
  expect(site.ended()).toEqual([]);

  await site.remove();
  const [job] = site.ended();
  expect(job).toMatchObject({ rabbits: "rabbit[1-2]", bytes: 12, ranSeconds: 600, endSeen: true });
  expect(job?.lastError).toMatchObject({ text: "no unmount", state: "PostRun" });
  expect(job?.problems).toMatchObject([{ code: "offline", rabbit: "rabbit2", until: expect.any(String) as string }]);
  expect(wayOf(job)).toBe("done done done done done done skipped done");
});

test("after a kill, a job that is gone ended at an unknown time, and has the times from before", async () => {
  const before = start();
  await before.enter("Proposal", true);
  await before.enter("Setup", false);
  await pass(30 * MINUTE);
  const killedAt = Date.now();
  before.kill();
  await pass(DAY);

  const site = start(before.database);
  site.events.emit("status");
  await pass();
  const [job] = site.ended();
  expect(job).toMatchObject({ endSeen: false, ranSeconds: null, endedAfter: new Date(killedAt).toISOString() });
  expect([job?.bytes, job?.computes], "unknown is not none").toEqual([null, null]);
  expect(wayOf(job)).toBe("done done unseen unseen unseen unseen unseen unseen");
});

test("while Workflows cannot be read, no job has ended", async () => {
  const before = start();
  await before.enter("PreRun", true);
  before.recorder.stop();

  const site = start(before.database);
  site.events.index.readable.delete("workflows");
  site.events.emit("status");
  await pass(5 * MINUTE);
  expect(site.ended()).toEqual([]);

  site.events.index.readable.add("workflows");
  await site.enter("Teardown", true);
  await site.remove();
  expect(site.ended()).toMatchObject([{ endSeen: true, ranSeconds: null }]);
});

test("a job that goes from a stale view ended at some time since that view was live", async () => {
  const site = start();
  await site.enter("PreRun", true);
  await pass(MINUTE);
  const staleSince = new Date().toISOString();
  site.events.live = false;
  site.events.emit("status");
  await pass(20 * MINUTE);
  expect(site.ended()).toEqual([]);
  await site.remove();
  expect(site.ended()).toMatchObject([{ endSeen: false, endedAfter: staleSince }]);
});

test("a new Workflow under an old name is another job", async () => {
  const site = start();
  await site.enter("DataOut", false, { spec: { userID: 1 }, status: { status: "Error", message: "quota" } });
  await site.enter("Setup", false, { spec: { userID: 2 }, meta: { uid: "two" } });
  await pass();
  await site.remove();
  expect(site.ended()).toMatchObject([
    { user: 2, message: null },
    { user: 1, message: "quota" },
  ]);
});

test("a job that ends while the record cannot be written is found meanwhile, and is stored once", async () => {
  const site = start();
  await site.enter("PreRun", true);
  await pass();
  site.database.all("PRAGMA query_only = ON");
  await site.remove();
  await pass(MINUTE);
  expect(site.errors).not.toEqual([]);
  expect([site.ended().length, site.search().matching]).toEqual([1, 0]);

  site.database.all("PRAGMA query_only = OFF");
  await pass(MINUTE);
  expect([site.ended().length, site.search().matching]).toEqual([1, 1]);
  expect(site.database.all("SELECT * FROM live_jobs")).toEqual([]);
});

test("storage that a job is found to have left counts as its trouble, once", async () => {
  const site = start();
  await site.enter("Teardown", true);
  await site.remove();
  await pass();
  expect(site.search({ hadTrouble: true }).matching).toBe(0);
  const problem = raised(undefined, "rabbit2", "leftover-storage", { text: "Left", parts: ["fluxjob-1"] }, Date.now());
  for (const again of [problem, problem]) site.raise(again);
  await pass();
  const { jobs } = site.search({ hadTrouble: true, rabbit: "rabbit2" });
  expect(jobs).toMatchObject([{ jobId: "f2", problems: [{ code: "leftover-storage" }] }]);
});

const past = (number: number, daysAgo: number, more: Partial<EndedJob> = {}): EndedJob => ({
  ...newStory({ name: `bb${number}`, jobId: String(number), user: 1 }),
  rabbits: ["rabbit1"],
  endedAt: Date.now() - daysAgo * DAY,
  endedAfter: null,
  ...more,
});

test("jobs are dropped with their rabbits once they are older than they are kept, however many", async () => {
  const site = start();
  for (let number = 0; number < 450; number++) writeEndedJob(site.database, past(number, 90.1));
  writeEndedJob(site.database, past(999, 89.9));
  expect(site.search().jobs).toMatchObject([{ workflow: "bb999" }]);
  await pass(MINUTE + 5000);
  for (const table of ["ended_jobs", "ended_job_rabbits"])
    expect(site.database.all(`SELECT job FROM ${table}`)).toEqual([{ job: 451 }]);
});

test.each<[Partial<EndedSearch>, string]>([
  [{}, "1 2 3"],
  [{ id: "JobId=2" }, "2"],
  [{ id: "BB2", rabbit: "rabbit2", user: "2" }, "2"],
  [{ id: "2", rabbit: "retired9" }, ""],
  [{ id: "' OR 1 --" }, ""],
  [{ user: "1" }, "1 3"],
  [{ user: "Fusion" }, "2"],
  [{ user: "nobody" }, ""],
  [{ rabbit: "rabbit[1-2]" }, "1 2"],
  [{ rabbit: "retired9" }, "3"],
  [{ rabbit: "rabbit1", user: "2" }, "2"],
  [{ hadTrouble: true }, "3"],
  [{ hadTrouble: false, rabbit: "rabbit2,retired9" }, "2"],
])("in a record that was upgraded from format 1, %j finds %j", (search, expected) => {
  const site = start(openSample(1));
  const lastError = { text: "bad", state: "Setup", at: 0 };
  writeEndedJob(site.database, past(3, 3, { rabbits: ["retired9"], lastError }));
  writeEndedJob(site.database, past(1, 1));
  writeEndedJob(site.database, past(2, 2, { user: 2, userName: "fusion", rabbits: ["rabbit1", "rabbit2"] }));
  const { jobs, matching } = site.search(search);
  expect(jobs.map(({ jobId }) => jobId).join(" ")).toBe(expected);
  expect(matching).toBe(jobs.length);
});

test("pages lose and repeat no job, though all ended at once and one is known only by what it left", async () => {
  const site = start();
  for (const number of [5, 6, 7]) writeEndedJob(site.database, past(number, 0));
  site.servers({ rabbit1: 9 });
  expect(site.ended(), "its Workflow may be about to show").toEqual([]);
  const fault = { text: "Left over", parts: ["fluxjob-1"] };
  site.raise(raised(undefined, "rabbit1", "leftover-storage", fault, Date.now()));

  const first = site.search({ rabbit: "rabbit1", limit: 2 });
  const second = site.search({ rabbit: "rabbit1", limit: 2, before: first.next });
  expect([...first.jobs, ...second.jobs].map(({ jobId }) => jobId)).toEqual(["7", "6", "5", "f2"]);
  expect([first.matching, second.next]).toEqual([4, undefined]);
  expect(site.ended("0x1")).toMatchObject([
    { recorded: false, bytes: null, leftover: { rabbits: "rabbit1", bytes: 9 } },
  ]);
});
