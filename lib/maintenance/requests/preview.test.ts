// What a preview's figures, its notice and the chat say of a request.
import { expect, test } from "vitest";
import { confirmationFor, confirms } from "@/lib/maintenance/actions/actions";
import { isoTime } from "@/lib/common/clock";
import { previewLines } from "@/lib/client/output/preview";
import { printNotice } from "@/lib/client/operations/start-operation";
import { textOf } from "@/lib/client/output/terminal";
import { toLines, type Item } from "@/lib/server/monitoring/news-item";
import { planNews } from "@/lib/server/monitoring/plan-news";
import { affectedBy } from "@/lib/maintenance/planning/affected";
import type { Ask } from "@/lib/maintenance/planning/ask";
import { jobCountOf } from "@/lib/maintenance/planning/plan-words";
import { userNoticeOf } from "@/lib/maintenance/planning/user-notice";
import { DISABLED, DRAINED, OFF, type Scene } from "@/lib/model/rabbits/builders.test-support";
import { openDesk, person } from "@/lib/server/start-up/desk.test-support";

const HOUR = 3_600_000;

/** rabbit1 has a file system, and two jobs that end in 2 and 20 hours. Flux lets a job run for a day. */
async function site({ reports = true } = {}) {
  const desk = await openDesk({}, { jobs: ["fluxjob-1", "fluxjob-2"], fileSystem: "climate" });
  const now = desk.clock.now();
  const seconds = (hours: number) => (now + hours * HOUR) / 1000;
  if (reports)
    desk.jobs.flux.take({
      took: 0,
      partial: false,
      marksComputes: "drain",
      longestLimit: null,
      policyLimit: 24 * 3600,
      jobs: [
        ["1", "user31204", "lammps", seconds(2), "running", seconds(-1)],
        ["2", "user40871", "hacc", seconds(20), "running", seconds(-1)],
      ],
      nodes: [{ hostlist: "rabbit[1-4]-compute", state: "up", reason: null }],
    });
  const inHours = (hours: number) => isoTime(now + hours * HOUR);
  const preview = (ask: Partial<Ask> = {}) =>
    desk.planner.preview(person("alice"), { action: "drain", targets: "rabbit[1-2]", ...ask });
  return { ...desk, now, inHours, preview };
}

test("the time at which it is free counts the jobs that may land before its start", async () => {
  const { preview, inHours } = await site();
  expect((await preview()).free).toEqual({ is: "by", at: inHours(20) });
  expect((await preview({ notBefore: inHours(5) })).free).toEqual({ is: "by", at: inHours(29), isForNewJobs: true });
  const inWindow = await preview({ notBefore: inHours(5), window: "22:00-06:00 UTC" });
  expect(inWindow).toMatchObject({ startsAt: "2025-03-02T22:00:00.000Z", free: { at: "2025-03-03T22:00:00.000Z" } });
  expect((await preview({ targets: "rabbit2" })).free).toEqual({ is: "now" });
  expect((await preview({ action: "roll" })).free).toEqual({ is: "in turns" });
});

test("with no report from Flux, only an idle rabbit that goes now is known to be free", async () => {
  const { preview, inHours } = await site({ reports: false });
  const unknown = { is: "unknown", why: "Flux is not reporting" };
  expect((await preview()).free).toEqual(unknown);
  expect((await preview({ targets: "rabbit2", notBefore: inHours(5) })).free).toEqual(unknown);
  expect((await preview({ targets: "rabbit2" })).free).toEqual({ is: "now" });
});

test("it waits for no job that ends before its start", async () => {
  const { preview, inHours } = await site();
  expect(affectedBy(await preview())).toMatchObject({ users: ["user40871", "user31204"], idle: ["rabbit2"] });
  expect(affectedBy(await preview({ notBefore: inHours(5) })).users).toEqual(["user40871"]);
});

test("the notice names each user's jobs, the file systems and the zone", async () => {
  const { preview, inHours, now } = await site();
  const plan = await preview({ dueBy: inHours(10) });
  expect(plan.notice).toContain("user40871");
  expect(userNoticeOf(plan, { cluster: "lab", now, zone: "America/Los_Angeles" })).toMatchInlineSnapshot(`
    "Maintenance on lab: the rabbit storage on rabbit[1-2] goes out of service now.
    New jobs on rabbit[1-2]-compute will get no rabbit storage.
    Persistent storage that may be unavailable: climate.
    The maintenance itself stops no job that is running there.
    The work is due to begin Sun Mar 2, 14:00 PST. Please have your jobs there finished by then.

    Jobs there:
      user40871: fluxjob-2 (time limit Mon Mar 3, 00:00 PST; may run into the work)
      user31204: fluxjob-1 (time limit Sun Mar 2, 06:00 PST)"
  `);
  expect((await preview({ force: true })).notice).toContain("will stall");
  expect((await preview({ action: "cordon" })).notice).toBeNull();
});

test("the jobs that a later start will meet are never counted as none", async () => {
  const { preview, inHours } = await site();
  const countOf = async (ask: Partial<Ask>) => {
    const plan = await preview({ targets: "rabbit2", ...ask });
    return jobCountOf(plan, affectedBy(plan));
  };
  expect(await countOf({ force: true })).toEqual({ count: 0, words: "jobs" });
  expect(await countOf({ force: true, notBefore: inHours(96) })).toEqual({ count: null, words: "whatever runs then" });
  expect(await countOf({ notBefore: inHours(96) })).toEqual({ count: 0, words: "of today's jobs" });
});

test.each<[string, Record<string, string>, Scene, Partial<Ask>]>([
  ["rabbit[1-2] goes out of service in turns.", {}, {}, { atOnce: 1 }],
  ["rabbit[1-2] goes out of service in turns.", { maxSimultaneousCordon: "1" }, {}, {}],
  ["rabbit[1-2] goes out of service once that is approved.", { auth: "cluster", requireApproval: "2" }, {}, {}],
  ["rabbit2 goes out of service now. That on rabbit1 is out of service already.", {}, DISABLED, {}],
])("a notice says that the storage on %s", async (words, flags, scene, ask) => {
  const { planner } = await openDesk(flags, scene);
  const { notice } = await planner.preview(person("alice"), { action: "drain", targets: "rabbit[1-2]", ...ask });
  expect(notice).toContain(words);
});

test("the client prints no notice that lacks a rabbit", async () => {
  const plan = await (await site()).preview({ targets: "rabbit1,typo" });
  expect(() => printNotice(plan)).toThrow("blocked");
});

test("a restore does not fold the command that undrains its computes", async () => {
  const { planner } = await openDesk({}, DISABLED);
  const { rabbits } = await planner.preview(person("alice"), { action: "restore", targets: "rabbit1" });
  expect(rabbits[0]?.findings.filter(({ routine }) => !routine).map(({ code }) => code)).toContain("flux-undrain");
});

test("the client leaves out the steps and routine findings, and never a warning", async () => {
  const { preview, inHours } = await site();
  const plan = await preview({ dueBy: inHours(10) });
  const [short, whole] = [false, true].map((isWhole) => previewLines(plan, { isWhole }).flat().map(textOf).join(""));
  for (const text of [short, whole]) expect(text).toMatch(/Warning \(persistent-storage\).*Warning \(job-past-due\)/);
  expect(short, "a job that lands would stall").toContain("flux resource drain");
  for (const detail of ["Wait for its jobs to finish", "By their time limits"])
    expect([short?.includes(detail), whole?.includes(detail)]).toEqual([false, true]);
});

test("the chat hears of a plan for later and of its end, and not of a request for now", async () => {
  const { record, clock, request, operations, inHours } = await site();
  const items: Item[] = [];
  planNews({ record, operations, clock }, (item) => items.push(item));
  await request({ action: "disable", targets: "rabbit4" });
  const id = await request({ action: "drain", targets: "rabbit[2-3]", notBefore: inHours(24), dueBy: inHours(48) });
  for (const step of operations.stepsOf(id)) operations.update(step.id, { state: "cancelled" });
  expect(toLines(items)).toMatchObject([
    {
      text: expect.stringMatching(
        /^rabbit\[2-3\]: The drain by alice \("bad drive"\) is planned: from .+, due by .+\.$/,
      ),
      path: `/operations/${id}`,
    },
    { text: 'rabbit[2-3]: The drain by alice ("bad drive") is called off.' },
  ]);
});

test.each([
  ["set-reason", "change reason of 2 rabbits"],
  ["clear-pods", "clear pods on 2 rabbits"],
  ["drain-csi", "drain CSI on 2 rabbits"],
] as const)("%s is confirmed in plain words, or by its name in the API", (action, phrase) => {
  expect(confirmationFor(action, ["r1", "r2"])).toBe(phrase);
  const typed = [phrase, `${action} 2 rabbits`, `${action} 3 rabbits`, "drain 2 rabbits"];
  expect(typed.map((text) => confirms(text, phrase))).toEqual([true, true, false, false]);
});

const [TURN, WAVE] = ["its turn", "the first wave"];
test.each<[object, Scene, (string | null)[]]>([
  [{ atOnce: 2 }, {}, [null, null, TURN]],
  [{ atOnce: 2, firstWave: 1 }, {}, [null, WAVE, WAVE]],
  [{ atOnce: 2, firstWave: 2 }, {}, [null, null, WAVE]],
  [{ firstWave: 2 }, {}, [null, TURN, TURN]],
  [{}, { ...DRAINED, ...DISABLED }, [TURN, null, TURN]],
  [{}, { node: OFF }, ["its Node", null, TURN]],
])("the preview of a roll with %j names the waits that the roll then has (case %#)", async (terms, scene, waits) => {
  const desk = await openDesk({}, scene);
  const ask = { action: "roll", targets: "rabbit[1-3]", ...terms } as const;
  const wanted = waits.map((words) => words && expect.stringContaining(words));
  const { rabbits } = await desk.planner.preview(person("alice"), ask);
  const previewed = rabbits.map(({ findings }) => findings.find(({ code }) => code === "waits-for-slot")?.message);
  expect(previewed.map((message) => message ?? null)).toEqual(wanted);

  const id = await desk.request(ask);
  desk.rolls.start();
  await desk.pass(1000);
  expect(desk.operations.stepsOf(id).map(({ task, waiting }) => (task ? null : waiting?.waitsFor))).toEqual(wanted);
});
