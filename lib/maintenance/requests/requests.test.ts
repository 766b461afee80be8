import { describe, expect, test } from "vitest";
import { warning } from "@/lib/maintenance/actions/guards/findings";
import { ago } from "@/lib/model/rabbits/builders.test-support";
import { questionsOf } from "@/lib/maintenance/operations/views";
import { approve, reject, review } from "./approvals";
import { Authorizer } from "./authorizer";
import { confirm } from "./confirm";
import { openDesk, outcomeOf, person } from "@/lib/server/start-up/desk.test-support";
import { answer, cancel } from "./interventions";
import { setPaused } from "./pause";

const FORCED = { action: "drain", targets: "rabbit[1-4]", force: true } as const;
const WITH_APPROVAL = { auth: "cluster", requireApproval: "force", approvalExpires: "1h" };
const HOUR = 3_600_000;

describe("a confirmation", () => {
  test.each([
    ["that is complete", {}, "alice", "done"],
    ["with a blank reason", { reason: " \n" }, "alice", "reason-required"],
    ["with a reason that is too long", { reason: "x".repeat(5000) }, "alice", "reason-too-long"],
    ["with the wrong words typed", { confirmation: "yes" }, "alice", "confirmation-required"],
    ["that leaves a warning open", { acknowledge: [] }, "alice", "acknowledgement-required"],
    ["that skips the status for a forced drain", { waitForStatus: false }, "alice", "bad-request"],
    ["of someone else's plan", {}, "bob", "plan-expired"],
  ])("%s", async (_, changes, by, outcome) => {
    const desk = await openDesk();
    expect(await outcomeOf(desk.request(FORCED, changes, by))).toBe(outcome);
    expect(desk.operations.active()).toHaveLength(outcome === "done" ? 4 : 0);
  });

  test.each([
    ["alice", "done"],
    ["bob", "plan-expired"],
  ])("that %s sends again starts nothing new", async (by, outcome) => {
    const desk = await openDesk();
    const { id: planId } = await desk.planner.preview(person("alice"), { action: "disable", targets: "rabbit1" });
    await confirm(desk, person("alice"), { planId, reason: "bad drive" });
    expect(await outcomeOf(confirm(desk, person(by), { planId, reason: "bad drive" }))).toBe(outcome);
    expect(desk.operations.active()).toHaveLength(1);
  });

  test.each([
    [14, "done"],
    [16, "plan-expired"],
  ])("%i minutes after the preview", async (minutes, outcome) => {
    const desk = await openDesk();
    const { id: planId } = await desk.planner.preview(person("alice"), { action: "disable", targets: "rabbit1" });
    await desk.pass(minutes * 60_000);
    expect(await outcomeOf(confirm(desk, person("alice"), { planId, reason: "bad drive" }))).toBe(outcome);
  });
});

describe("an approval", () => {
  test.each([
    ["by a second person", "bob", 0, "done"],
    ["by the requester", "alice", 0, "own-request"],
    ["by someone who could not make the request", "viewer", 0, "forbidden"],
    ["after the request has expired", "bob", HOUR, "no-approval-needed"],
  ])("%s", async (_, by, after, outcome) => {
    const desk = await openDesk(WITH_APPROVAL);
    const id = await desk.request(FORCED);
    await desk.pass(after);
    expect(await outcomeOf(approve(desk, person(by), id, {}))).toBe(outcome);
    expect(desk.operations.stepsOf(id)[0].operation.approval.approvedBy).toBe(outcome === "done" ? by : null);
  });

  test.each([
    [["late-jobs"], 2],
    [[], 1],
  ])("accepts only the warnings that it names: %j", async (acknowledge, acceptances) => {
    const desk = await openDesk(WITH_APPROVAL);
    const id = await desk.request(FORCED);
    const { id: planId } = await review(desk, person("bob"), id);
    await approve(desk, person("bob"), id, { planId, acknowledge });
    expect(desk.operations.stepsOf(id)[0].accepted.filter(({ code }) => code === "late-jobs")).toHaveLength(
      acceptances,
    );
  });

  test("is refused once its time is up, even before the request has been cancelled for that", async () => {
    const desk = await openDesk(WITH_APPROVAL);
    const id = await desk.request(FORCED);
    desk.operations.amend(id, { approval: { why: "", expiresAt: ago(1), approvedBy: null } });
    expect(await outcomeOf(approve(desk, person("bob"), id, {}))).toBe("no-approval-needed");
  });

  test("is not given by confirming the review", async () => {
    const desk = await openDesk(WITH_APPROVAL);
    const { id: planId } = await review(desk, person("bob"), await desk.request(FORCED));
    expect(await outcomeOf(confirm(desk, person("bob"), { planId, reason: "bad drive" }))).toBe("plan-expired");
  });

  test("cannot rest on the review of another request", async () => {
    const desk = await openDesk(WITH_APPROVAL);
    const [one, other] = [await desk.request(FORCED), await desk.request({ ...FORCED, targets: "rabbit1" })];
    const { id: planId } = await review(desk, person("bob"), other);
    expect(await outcomeOf(approve(desk, person("bob"), one, { planId }))).toBe("plan-expired");
  });

  test.each([
    ["bob", "not now", "done", "cancelled"],
    ["bob", " ", "reason-required", "waiting"],
    ["viewer", "not now", "forbidden", "waiting"],
  ])("that %s turns down with %j", async (by, reason, outcome, state) => {
    const desk = await openDesk(WITH_APPROVAL);
    const id = await desk.request(FORCED);
    expect(await outcomeOf(reject(desk, person(by), id, reason))).toBe(outcome);
    expect(desk.operations.stepsOf(id)[0].state).toBe(state);
  });
});

test.each([
  ["the requester", {}, "alice", {}, "done"],
  ["a second person, after an approval", WITH_APPROVAL, "bob", {}, "done"],
  ["the requester, after an approval", WITH_APPROVAL, "alice", {}, "own-request"],
  ["someone who could not make the request", {}, "viewer", {}, "forbidden"],
  ["someone who does not accept it", {}, "alice", { acknowledge: [] }, "acknowledgement-required"],
  ["someone who was shown another question", {}, "alice", { questions: ["older"] }, "question-changed"],
])("an answer by %s", async (_, flags, by, changes, outcome) => {
  const desk = await openDesk(flags);
  const id = await desk.request(FORCED);
  if (flags === WITH_APPROVAL) await approve(desk, person("bob"), id, {});
  const step = () => desk.operations.stepsOf(id)[0];
  desk.operations.update(step().id, { state: "needs-answer", questions: [warning("jobs-running", "", ["late"])] });
  const given = { acknowledge: ["jobs-running"], questions: questionsOf(step()).map((one) => one.id), ...changes };
  expect(await outcomeOf(answer(desk, person(by), id, given))).toBe(outcome);
  expect(step().state).toBe(outcome === "done" ? "running" : "needs-answer");
});

test.each([
  ["bob", undefined, "done", 0],
  ["bob", "rabbit[1-2]", "done", 2],
  ["bob", "rabbit[4-5]", "unknown-rabbit", 4],
  ["viewer", undefined, "forbidden", 4],
])("a cancel by %s of %s", async (by, targets, outcome, left) => {
  const desk = await openDesk();
  const id = await desk.request(FORCED);
  expect(await outcomeOf(cancel(desk, person(by), id, targets))).toBe(outcome);
  expect(desk.operations.active()).toHaveLength(left);
});

test.each([
  ["bob", "done", { paused: undefined, failures: 0 }],
  ["viewer", "forbidden", { paused: { by: "alice" }, failures: 1 }],
])("a resume by %s", async (by, outcome, operation) => {
  const desk = await openDesk();
  const id = await desk.request({ action: "roll", targets: "rabbit[1-4]" });
  await setPaused(desk, person("alice"), id, "pause");
  desk.operations.amend(id, { failures: 1 });
  expect(await outcomeOf(setPaused(desk, person(by), id, "resume"))).toBe(outcome);
  expect(desk.operations.stepsOf(id)[0].operation).toMatchObject(operation);
});

describe("an override", () => {
  const LIMITED = { ...WITH_APPROVAL, maxSimultaneousCordon: "1" };
  const OVERRIDE = { ...FORCED, targets: "rabbit1", override: true };

  test("is blocked in the preview of someone who lacks that right", async () => {
    const { planner } = await openDesk(LIMITED);
    expect((await planner.preview(person("bob"), OVERRIDE)).rabbits).toMatchObject([{ verdict: "blocked" }]);
  });

  test("takes that right to approve, and is not on record until then", async () => {
    const desk = await openDesk(LIMITED);
    const id = await desk.request(OVERRIDE);
    expect(await outcomeOf(approve(desk, person("bob"), id, {}))).toBe("forbidden");
    expect(desk.database.all("SELECT 1 FROM audit WHERE action = 'override-limit'")).toEqual([]);
  });
});

test.each([
  ["a restore", { action: "restore" }, "cancelled"],
  ["a restore that is planned for later", { action: "restore", notBefore: ago(-600) }, "running"],
  ["a cordon", { action: "cordon" }, "running"],
])("a drain, after %s", async (_, ask, state) => {
  const desk = await openDesk();
  const id = await desk.request(FORCED);
  await desk.request({ targets: "rabbit1", ...ask });
  expect(desk.operations.stepsOf(id)[0].state).toBe(state);
});

test("a rabbit can be in one unfinished roll only", async () => {
  const desk = await openDesk();
  const roll = () => outcomeOf(desk.request({ action: "roll", targets: "rabbit1" }));
  expect([await roll(), await roll()]).toEqual(["done", "blocked"]);
});

test("a Warren that is read-only lets a request be cancelled, and nothing else", async () => {
  const desk = await openDesk();
  const id = await desk.request(FORCED);
  const settings = { ...desk.settings, readOnly: true };
  const readOnly = { ...desk, authorizer: new Authorizer({ ...desk, settings }) };
  expect(await outcomeOf(setPaused(readOnly, person("alice"), id, "pause"))).toBe("read-only");
  expect(await outcomeOf(cancel(readOnly, person("alice"), id))).toBe("done");
});
