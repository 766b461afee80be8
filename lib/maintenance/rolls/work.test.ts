import { expect, test } from "vitest";
import { ago } from "@/lib/model/rabbits/builders.test-support";
import { ENDPOINTS } from "@/lib/server/api/endpoints";
import { openDesk, outcomeOf, person } from "@/lib/server/start-up/desk.test-support";
import { reportWork } from "./work";

const before = { drives: 16, links: 1 };
const OFFERED = {
  state: "waiting",
  waiting: { on: "work", waitsFor: "the work", expectedAt: null },
  roll: { phase: "at-work", before, work: { boot: null, nnfVersion: null, staysDrained: false } },
};
const STARTED = { ...OFFERED, workStarted: { by: "alice", at: ago(30) } };
const CLAIMED = { ...OFFERED, workStarted: { ...STARTED.workStarted, claim: "a" } };
const NOT_SAFE = { ...OFFERED, waiting: { ...OFFERED.waiting, on: "jobs" } };

/** A desk with a roll of rabbit1, whose step has these fields. `id` is the roll's. */
async function deskAt(step: object, confirmedSafe = true) {
  const desk = await openDesk();
  const id = await desk.request({ action: "roll", targets: "rabbit1" });
  desk.operations.update(desk.operations.stepsOf(id)[0].id, step);
  desk.memories.of("rabbit1").confirmedSafe = confirmedSafe;
  return { ...desk, id };
}

async function report(step: object, given: object, { by = "alice", confirmedSafe = true } = {}) {
  const { id, ...desk } = await deskAt(step, confirmedSafe);
  const outcome = await outcomeOf(reportWork(desk, person(by), id, { targets: "rabbit1", ...given }));
  const { memories, problems } = desk;
  return { outcome, step: desk.operations.stepsOf(id)[0], memory: memories.of("rabbit1"), problems: problems.all() };
}

test.each([
  ["that is offered", OFFERED, {}, {}, "done"],
  ["on a rabbit that is in line", {}, {}, {}, "not-at-work"],
  ["on a rabbit that has a job again", NOT_SAFE, {}, {}, "not-at-work"],
  ["on a rabbit that is no longer confirmed safe", OFFERED, {}, { confirmedSafe: false }, "not-at-work"],
  ["that has been started", STARTED, {}, {}, "already-started"],
  ["that has been started, on purpose", STARTED, { again: true }, {}, "done"],
  ["that has been started under another claim", CLAIMED, { claim: "b" }, {}, "already-started"],
  ["that has been started under a claim, with none", CLAIMED, {}, {}, "already-started"],
  ["that has been started under a claim, on purpose", CLAIMED, { again: true }, {}, "done"],
  ["without the right to", OFFERED, {}, { by: "viewer" }, "forbidden"],
])("starting work %s", async (_, step, given, circumstances, outcome) => {
  expect((await report(step, { outcome: "started", ...given }, circumstances)).outcome).toBe(outcome);
});

test.each([
  ["under its own claim", { claim: "a" }, 1],
  ["on purpose", { again: true }, 2],
])("a start that is sent again %s is taken", async (_, terms, entries) => {
  const desk = await deskAt(OFFERED);
  const start = { id: desk.id, targets: "rabbit1", outcome: "started" };
  for (const given of [{ claim: "a" }, terms])
    await ENDPOINTS.work.run(desk, { ...start, ...given }, { caller: person("alice"), headers: new Headers() });
  expect(desk.database.all("SELECT 1 FROM audit WHERE action = 'work'")).toHaveLength(entries);
});

test.each([
  ["done", "is at work", STARTED, { report: "done", roll: { phase: "checking" } }],
  ["failed", "is at work", STARTED, { report: "failed", roll: { phase: "failed" } }],
  ["failed", "was cancelled", { ...STARTED, state: "cancelled" }, { report: "failed", state: "cancelled" }],
  ["done", "has that report", { report: "done" }, { report: "done", roll: { phase: "queued" } }],
])("work that is reported %s on a step that %s", async (outcome, _, step, after) => {
  expect(await report(step, { outcome })).toMatchObject({ outcome: "done", step: after });
});

test("work that fails after its rabbit has been put back is a problem", async () => {
  const lost = { ...STARTED, state: "cancelled", report: "lost" };
  expect(await report(lost, { outcome: "failed" })).toMatchObject({
    outcome: "done",
    step: { report: "failed" },
    problems: [{ code: "work-failed" }],
  });
  expect((await report(lost, { outcome: "started", again: true })).outcome).toBe("not-at-work");
});

test("what was safe before the work must be confirmed again after it", async () => {
  expect((await report(STARTED, { outcome: "done" })).memory.confirmedSafe).toBe(false);
});
