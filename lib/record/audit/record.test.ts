import { afterEach, expect, test, vi } from "vitest";
import { systemClock } from "@/lib/common/clock";
import { Database } from "@/lib/store/database";
import type { NewEntry } from "./entry";
import { exportEntries, type ExportFormat } from "./export";
import { AuditRecord } from "./record";
import type { AuditFilter } from "./conditions";

afterEach(() => void vi.useRealTimers());

const day = (number: number) => new Date(Date.UTC(2025, 2, number)).toISOString();

/** Entry N has the id N, and is made on day N. */
function recordOf(entries: Partial<NewEntry>[], database = new Database(null)): AuditRecord {
  const record = new AuditRecord(database, systemClock);
  for (const [at, entry] of entries.entries()) {
    vi.setSystemTime(day(at + 1));
    record.add({ source: "warren", action: "disable", rabbit: "rabbit1", outcome: "done", ...entry });
  }
  return record;
}
const addBlankEntries = (database: Database, count: number) =>
  database.run(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
    INSERT INTO audit (time, source, action, rabbit, outcome, details) SELECT '', '', '', '', '', '{}' FROM n`);
const idsIn = ({ entries }: { entries: { id: number }[] }) => entries.map(({ id }) => id);
const exported = async (record: AuditRecord, format: ExportFormat, filter: AuditFilter = {}) =>
  Buffer.from(await new Response(exportEntries(record, filter, format)).arrayBuffer()).toString();

const ENTRIES: Partial<NewEntry>[] = [
  { actor: "admin", reason: 'Firmware "B" at 100%' },
  { actor: "operator", rabbit: "rabbit10", action: "drain", outcome: "refused", message: "Give a reason." },
  { source: "outside", outcome: "observed", reason: "firmware" },
];

test.each<[AuditFilter, number[]]>([
  [{}, [3, 2, 1]],
  [{ rabbits: ["rabbit1"] }, [3, 1]],
  [{ rabbits: [] }, []],
  [{ actor: "ADMIN" }, [1]],
  [{ action: "drain" }, [2]],
  [{ outcome: "observed" }, [3]],
  [{ source: "warren", text: "FIRM" }, [1]],
  [{ since: day(2) }, [3, 2]],
  [{ until: day(2) }, [2, 1]],
  [{ since: day(4) }, []],
  [{ text: "give a" }, [2]],
  [{ text: '"B" at' }, [1]],
  [{ text: "%" }, [1]],
  [{ text: "admin OR operator" }, []],
])("filter %j", async (filter, ids) => {
  expect(idsIn(await recordOf(ENTRIES).page(filter, 10))).toEqual(ids);
});

test.each<[string, number[]]>([
  ["FIRM", [3, 1]],
  ['"B" at', [1]],
  ["admin OR operator", []],
  ["rabbit1 admin", []],
  ["LÜFTER", [4]],
  ["LÜ", [4]],
  ["Üf", [4]],
  ["öL", [4]],
  ["Öü", []],
  ["İ", [4]],
  ["ß", [4]],
])("finds %j alike, where few entries have it and where many do", async (text, ids) => {
  const database = new Database(null);
  const record = recordOf([...ENTRIES, { reason: "Lüfter, Öl, İzmir, Maß" }], database);
  expect(idsIn(await record.page({ text }, 10))).toEqual(ids);
  database.run(
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 11000)
    INSERT INTO audit (time, source, action, rabbit, outcome, message, details) SELECT '', '', '', '', '', ?, '{}' FROM n`,
    [text],
  );
  expect(idsIn(await record.page({ text }, 10)).filter((id) => id <= 4)).toEqual(ids);
});

test.each<[string, number[]]>([
  ["özgür", [3, 1]],
  ["ÖZGÜR", [3, 1]],
  ["ölçer", []],
])("finds the actor %j in any case", async (actor, ids) => {
  const record = recordOf([{ actor: "Özgür" }, { actor: "ozgur" }, { actor: "özgür" }, {}]);
  expect(idsIn(await record.page({ actor }, 10))).toEqual(ids);
});

const LOOSE: Partial<NewEntry>[] = [
  { actor: "operator" },
  { actor: "operator2", reason: "after a Flux upgrade" },
  { actor: "oidc:night-shift", rabbit: "rabbit2" },
  { source: "outside", manager: "OpenAPI-Generator", via: "Flux" },
  {
    source: "outside",
    manager: "kubectl-patch",
    actor: "operator",
    foundLaterSince: day(4),
    changedAt: "2025-03-04T08:00:00Z",
  },
  { source: "outside", manager: "kubectl-taint", foundLaterSince: day(4) },
];

test.each<[AuditFilter, number[]]>([
  [{ person: "OPER" }, [5, 2, 1]],
  [{ person: "operator" }, [5, 1]],
  [{ person: "night-shift" }, [3]],
  [{ person: "kubectl" }, [6, 5]],
  [{ person: "flux" }, [4]],
  [{ person: "nobody" }, []],
  [{ actor: "oper" }, []],
  [{ text: "flux" }, [4, 2]],
  [{ text: "kubectl", person: "oper" }, [5]],
  [{ text: "node17", rabbitOfText: "rabbit2" }, [3]],
  [{ text: "kubectl" }, [6, 5]],
  [{ happenedSince: "2025-03-04T08:00:00.000Z", happenedUntil: "2025-03-04T08:00:00.000Z" }, [6, 5]],
  [{ happenedSince: day(5) }, [6]],
  [{ happenedUntil: day(3) }, [3, 2, 1]],
  [{ since: day(5) }, [6, 5]],
])("looser filter %j", async (filter, ids) => {
  const record = recordOf(LOOSE);
  expect(idsIn(await record.page(filter, 10))).toEqual(ids);
  expect(idsIn(await record.page(filter, 1, String(ids[0])))).toEqual(ids.slice(1, 2));
});

test("the known people and tools", () => {
  expect(recordOf(LOOSE).names()).toEqual({
    people: ["oidc:night-shift", "operator", "operator2"],
    tools: ["Flux", "OpenAPI-Generator", "kubectl-patch", "kubectl-taint"],
  });
});

test("a scan lets other work run, and loses no entry where it pauses", async () => {
  const database = new Database(null);
  addBlankEntries(database, 12_000);
  database.run("UPDATE audit SET message = 'zq' WHERE id % 1000 < 2");
  const record = new AuditRecord(database, systemClock);
  const wanted = Array.from({ length: 12_000 }, (_, at) => 12_000 - at).filter((id) => id % 1000 < 2);
  const otherWork = vi.fn();
  setImmediate(otherWork);
  expect(idsIn(await record.page({ text: "zq" }, 100))).toEqual(wanted);
  expect(otherWork).toHaveBeenCalled();

  const first = await record.page({ text: "zq" }, 15);
  const second = await record.page({ text: "zq" }, 15, first.next ?? undefined);
  expect([idsIn(first), idsIn(second), second.next]).toEqual([wanted.slice(0, 15), wanted.slice(15), null]);
});

test("a scan finds an entry wherever it lies among the slices, and finds it once", async () => {
  const database = new Database(null);
  addBlankEntries(database, 40);
  database.run("UPDATE audit SET time = '2025-01-0' || (1 + id / 7)");
  const record = new AuditRecord(database, systemClock);
  for (let id = 1; id <= 40; id++) {
    database.run("UPDATE audit SET message = iif(id = ?, 'zq', NULL)", [id]);
    expect(await record.page({ text: "zq" }, 1)).toMatchObject({ entries: [{ id }], next: null });
  }
});

test("a time range pages from its cursor", async () => {
  const record = recordOf([{}, {}, {}, {}, {}]);
  expect(idsIn(await record.page({ since: day(2), until: day(4) }, 10, "4"))).toEqual([3, 2]);
  expect(idsIn(await record.page({ until: day(0) }, 10))).toEqual([]);
});

test.each<AuditFilter>([{}, { text: "rabbit" }])(
  "pages neither skip nor repeat as entries arrive: %j",
  async (filter) => {
    const record = recordOf([{}, {}, {}, {}]);
    const first = await record.page(filter, 2);
    record.add({ source: "rule", action: "disable", rabbit: "rabbit2", outcome: "done" });
    const second = await record.page(filter, 2, first.next ?? undefined);
    expect([idsIn(first), idsIn(second), second.next]).toEqual([[4, 3], [2, 1], null]);
  },
);

test("a completed entry keeps its details, and is found by its new name", async () => {
  const record = recordOf([{ outcome: "pending", before: { state: "Enabled" } }]);
  record.complete(1, { actor: "admin", outcome: "done", after: { state: "Disabled" } });
  expect((await record.page({ text: "admin" }, 10)).entries).toMatchObject([
    { outcome: "done", before: { state: "Enabled" }, after: { state: "Disabled" } },
  ]);
});

test.each([
  ["=1+1", "'=1+1"],
  ["+1", "'+1"],
  ["-1", "'-1"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["\t=1", "'\t=1"],
  ['a,"b"', '"a,""b"""'],
  ["a\n=1", `"a\n'=1"`],
  ["fan;=1+1;x", "fan;'=1+1;x"],
])("CSV holds %j as one cell of text", async (reason, cell) => {
  expect(await exported(recordOf([{ reason }]), "csv")).toContain(`,done,${cell},`);
});

test("an export of several pages has one header and every entry", async () => {
  const record = recordOf(Array.from({ length: 501 }, () => ({})));
  const lines = (await exported(record, "csv")).trimEnd().split("\n");
  expect(lines[0]).toMatch(/^\uFEFFtime,actor,/);
  expect([lines.length, new Set(lines).size]).toEqual([502, 502]);
});

test("JSON Lines holds the filtered entries as they are", async () => {
  const record = recordOf([...ENTRIES, { reason: "=a\nb" }]);
  const lines = (await exported(record, "jsonl", { source: "warren" })).trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual((await record.page({ source: "warren" }, 10)).entries);
  expect(await exported(record, "jsonl", { actor: "nobody" })).toBe("");
});
