import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { AuditRecord } from "@/lib/record/audit/record";
import { systemClock } from "@/lib/common/clock";
import { auditFilter } from "@/lib/server/api/schemas/audit-schemas";
import { MIGRATIONS } from "@/lib/store/schema";
import { SHELVES } from "@/lib/store/shelves";
import { StoredMap } from "@/lib/store/stored-map";
import { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { openSample } from "./fixtures/samples.test-support";
import { describeStep, changesInForce } from "@/lib/maintenance/operations/step-words";
import { viewOperation } from "@/lib/maintenance/operations/views";

test("a released migration never changes", () => {
  const digests = MIGRATIONS.map((sql) => createHash("sha256").update(String(sql)).digest("hex").slice(0, 12));
  expect(digests.slice(0, 7)).toEqual([
    "94816d8ebe99",
    "961a961f1b3f",
    "49ea371f4c32",
    "7cb70a095265",
    "4568103b5455",
    "be0b9ec49a45",
    "9ba17974b44d",
  ]);
  // Formats 8 and 9 are functions, whose text depends on the compiler. Their own tests hold what they do.
  expect(digests.slice(9, 14)).toEqual([
    "5f91f0f71c48",
    "0f282fdc8d39",
    "df32404e6d41",
    "8f061ecb9a37",
    "ff1225259aef",
  ]);
});

test.each([1, 2, 7])("every shelf of format %i fits its schema", (format) => {
  const database = openSample(format);
  const opened = Object.keys(SHELVES).flatMap((shelf) => new StoredMap(database, shelf).entries());
  expect(opened.length).toBeGreaterThan(2);
  expect(opened).toHaveLength(database.all("SELECT 1 FROM shelves").length);
});

test.each([
  ["cut short", '{"by":"oper'],
  ["of another shape", '{"by":7}'],
])("a pause of the rules that is %s is refused by name, and not taken for no pause", (_, body) => {
  const database = openSample(7, `INSERT INTO shelves VALUES ('paused', 'rules', '${body}')`);
  expect(() => new StoredMap(database, "paused")).toThrow('at shelf "paused" and key "rules"');
});

const view = (operations: OperationStore, id: string) =>
  viewOperation(
    {
      operations,
      cache: { rabbit: () => null },
      jobs: { siteInsight: {} },
      workers: { runStateOf: () => null },
      clock: systemClock,
      settings: { dueWarning: 0 },
    },
    id,
  );

function open(format: number, more = "") {
  const database = openSample(format, more);
  expect(database.all("PRAGMA user_version")).toEqual([{ user_version: MIGRATIONS.length }]);
  const record = new AuditRecord(database, systemClock);
  return { database, record, operations: new OperationStore(database, record, systemClock) };
}

test("a record in format 1 opens whole", async () => {
  const { database, record, operations } = open(1);
  expect((await record.page({}, 10)).entries).toMatchObject([
    { source: "outside", action: "disable", rabbit: "rabbit2", manager: "kubectl-patch" },
    { actor: "operator", action: "drain", reason: "Replace drive 3", after: { state: "Disabled" } },
  ]);
  const steps = operations.active();
  expect(steps.map((step) => [step.operation.request.action, describeStep(step), changesInForce(step)])).toEqual([
    ["drain", "Waits for job f8.", ["Set the Storage to Disabled, with the reason"]],
  ]);
  expect(new StoredMap(database, "seen").get("rabbit1")).toMatchObject({
    storage: { disabled: true, stateManager: null, drives: {} },
    node: { labels: { cabinet: "x1000" }, bootId: null },
  });
});

test("a record in format 2 opens whole, and knows which waiting taints are still on", async () => {
  const { database, record, operations } = open(2);
  const steps = operations.active();
  expect(steps.map(({ rabbit, state, waiting, marked }) => [rabbit, state, waiting?.on, marked])).toEqual([
    ["rabbit2", "waiting", "jobs", false],
    ["rabbit3", "waiting", "slot", true],
  ]);
  expect(view(operations, steps[0]?.operation.id ?? "").rabbits.map(({ state }) => state)).toEqual([
    "done",
    "waiting",
    "waiting",
    "cancelled",
  ]);
  expect(steps[0]?.made.map(({ kind }) => kind)).toEqual(["mark-waiting", "unmark-waiting", "disable"]);
  expect((await record.page({}, 100)).entries).toHaveLength(database.all("SELECT 1 FROM audit").length);
});

test.each(["set-reason", "reason"])(
  "the filter %s finds another tool's change of a reason in format 7",
  async (name) => {
    const { record } = open(
      7,
      `INSERT INTO audit (time, source, action, rabbit, outcome, details)
    VALUES ('2025-01-01T00:00:00.000Z', 'outside', 'reason', 'old-rabbit', 'observed', '{}')`,
    );
    const { action } = auditFilter.parse({ action: name });
    const { entries } = await record.page({ action, rabbits: ["old-rabbit"] }, 10);
    expect(entries).toMatchObject([{ action: "set-reason", source: "outside" }]);
  },
);

test.each(["occurrences", "dry-run occurrences"])("one of the %s in format 2 gets its rule's status", (shelf) => {
  const body = { since: null, start: 5, handled: true };
  const { database } = open(2, `INSERT INTO shelves VALUES ('${shelf}', 'r1 hot=False', '${JSON.stringify(body)}')`);
  expect(new StoredMap(database, shelf).get("r1 hot=False")).toEqual({ ...body, status: "False" });
});

test("what format 7 had seen of the reason annotations is kept", () => {
  const { annotations } = new StoredMap(openSample(7), "seen").get("rabbit2") ?? {};
  expect(annotations).toMatchObject({ disable: { digest: expect.stringMatching(/=$/) }, drain: { digest: "" } });
});

test("a step in format 2 gets what it was shown from its audit entry", () => {
  expect(open(2).operations.active()[0]).toMatchObject({
    task: { action: "drain", part: false },
    begunAt: expect.any(String),
    sawOut: false,
    shown: [{ code: "clears-reason" }],
  });
});

test("a roll in format 6 opens in the middle of its work", () => {
  const { operations } = open(6);
  const roll = view(operations, "id22");
  expect(roll).toMatchObject({ healthyFor: "2m", expectReboot: true, paused: { by: null } });
  expect(roll.rabbits.map(({ state, phase, report, startedAt }) => [state, phase, report, startedAt !== null])).toEqual(
    [
      ["waiting", "at-work", null, true],
      ["waiting", "checking", "done", true],
      ["failed", "ended", "failed", true],
      ["waiting", "going-out", null, true],
      ["waiting", "queued", null, false],
    ],
  );
  expect(operations.activeOn("r1")).toMatchObject([
    { task: null, workStarted: { by: "alice" }, roll: { before: { drives: 3 }, work: { boot: expect.any(String) } } },
  ]);
  expect(view(operations, "id15").rabbits).toMatchObject([{ state: "done", report: "done" }]);
});

test.each([
  ["cut short", "substr(body, 1, 40)"],
  ["of another shape", "json_set(body, '$.made', 7)"],
])("a stored step that is %s fails in view, and holds up no other", async (_, body) => {
  const { record, operations } = open(2, `UPDATE steps SET body = ${body} WHERE instr(body, '"rabbit":"rabbit2"')`);
  const [other, ...rest] = operations.active();
  expect([other?.rabbit, rest]).toEqual(["rabbit3", []]);
  const damaged = { message: expect.stringContaining("damaged") };
  expect(view(operations, other?.operation.id ?? "").rabbits[1]).toMatchObject({
    name: "rabbit2",
    state: "failed",
    ...damaged,
  });
  expect((await record.page({ outcome: "failed" }, 10)).entries).toMatchObject([{ rabbit: "rabbit2", ...damaged }]);
});
