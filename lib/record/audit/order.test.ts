import fc from "fast-check";
import { expect, test } from "vitest";
import { isoTime, systemClock } from "@/lib/common/clock";
import { unique } from "@/lib/common/collections";
import { Database } from "@/lib/store/database";
import type { AuditFilter } from "./conditions";
import type { Entry, NewEntry } from "./entry";
import type { AuditLine } from "./lines";
import { AuditRecord } from "./record";

const hour = (number: number) => isoTime(number * 3_600_000);
const database = new Database(null);

/** Entry N has the id N, and is recorded at hour N. */
function recordOf(entries: Partial<NewEntry>[], rollAtWork?: string): AuditRecord {
  database.run("DELETE FROM audit");
  database.run("INSERT INTO audit_text (audit_text) VALUES ('delete-all')");
  let now = 0;
  const record = new AuditRecord(database, { ...systemClock, now: () => (now += 3_600_000) });
  record.rollAtWorkOn = () => rollAtWork;
  for (const entry of entries)
    record.add({ source: "warren", action: "disable", rabbit: "rabbit1", outcome: "done", ...entry });
  return record;
}

const ids = (entries: Entry[]) => entries.map(({ id }) => id);

async function everyPage<Page extends { next: string | null }>(read: (cursor?: string) => Promise<Page>) {
  const pages = [await read()];
  for (let next = pages[0]?.next; next; next = pages.at(-1)?.next) pages.push(await read(next));
  return pages;
}

async function exported(record: AuditRecord, filter: AuditFilter, meanwhile = () => {}) {
  const entries: Entry[] = [];
  for await (const page of record.all(filter, 2)) {
    entries.push(...page);
    meanwhile();
  }
  return entries;
}

const OUT_OF_TURN: Partial<NewEntry>[] = [
  { begunAt: hour(40) },
  {},
  {},
  { foundLaterSince: hour(1), changedAt: "1970-01-01T02:30:00Z" },
  { foundLaterSince: hour(1) },
  { foundLaterSince: hour(1), changedAt: "1970-01-01T03:00:00Z" },
];

test.each<[AuditFilter, number[]]>([
  [{}, [1, 5, 6, 3, 4, 2]],
  [{ text: "rabbit" }, [1, 5, 6, 3, 4, 2]],
  [{ until: hour(2) }, [1, 2]],
  [{ since: hour(6) }, [6]],
  [{ happenedSince: hour(30) }, [1]],
  [{ happenedUntil: hour(3) }, [5, 6, 3, 4, 2]],
  [{ until: "9999-12-31T23:59:59.999Z", happenedUntil: "9999-12-31T23:59:59.999Z" }, [1, 5, 6, 3, 4, 2]],
])("pages and the export go by when things happened: %j", async (filter, order) => {
  const record = recordOf(OUT_OF_TURN);
  const pages = await everyPage((cursor) => record.page(filter, 2, cursor));
  expect(pages.flatMap(({ entries }) => ids(entries))).toEqual(order);
  expect(ids(await exported(record, filter))).toEqual(order);
});

test("an export loses no entry that begins while it is being read", async () => {
  const record = recordOf([{}, { outcome: "waiting" }, {}, {}, {}, { outcome: "pending" }]);
  const begin = () => record.complete(2, { outcome: "done", begunAt: hour(9) });
  expect(ids(await exported(record, {}, begin))).toEqual([6, 5, 4, 3, 2, 1]);
});

test("a roll's line takes in the reboots of its work, and not a drive that fails meanwhile", async () => {
  const seen = { source: "outside", outcome: "observed" } as const;
  const { lines } = await recordOf(
    [
      { action: "roll", operation: "a" },
      { action: "roll", operation: "a", rabbit: "rabbit2", outcome: "failed" },
      { ...seen, action: "went-offline" },
      { ...seen, action: "health" },
      { ...seen, action: "came-back" },
    ],
    "a",
  ).lines({}, 10);
  expect(lines).toMatchObject([
    { operation: { id: "a", rabbits: "rabbit[1-2]", since: hour(1), until: hour(5) } },
    { entry: { action: "health" } },
  ]);
  expect(lines[0]?.operation?.tallies.map(({ action, outcome, count }) => `${count} ${action} ${outcome}`)).toEqual([
    "1 roll done",
    "1 roll failed",
    "1 went-offline observed",
    "1 came-back observed",
  ]);
});

test("a request that is refused on many rabbits is one line, and the same again is another", async () => {
  const record = recordOf([]);
  const refuse = (actor: string, rabbit: string) =>
    record.add({ source: "warren", action: "drain", outcome: "refused", actor, rabbit });
  database.transaction(() => [
    refuse("operator", "rabbit1"),
    refuse("operator", "rabbit2"),
    refuse("admin", "rabbit3"),
  ]);
  refuse("operator", "rabbit1");
  const { lines } = await record.lines({}, 10);
  expect(lines).toMatchObject([
    { entry: { id: 4 } },
    { entry: { actor: "admin" } },
    { operation: { isOperation: false, actor: "operator", rabbits: "rabbit[1-2]" } },
  ]);
  expect(ids((await record.page({ operation: lines[2]?.operation?.id }, 10)).entries)).toEqual([2, 1]);
});

test("an operation of many entries is one line, and comes on no later page", async () => {
  const roll = Array.from({ length: 600 }, () => ({ operation: "a" }));
  const record = recordOf([{}, ...roll, {}, ...roll]);
  const pages = await everyPage((cursor) => record.lines({}, 1, cursor));
  expect(pages.map(({ lines: [line] }) => line?.operation?.tallies[0]?.count ?? line?.entry?.id)).toEqual([
    1200, 602, 1,
  ]);
});

test("whatever the filter and the page's size, each matching entry is in exactly one line, in order", async () => {
  const entry = fc.record({
    operation: fc.constantFrom(undefined, "a", "b", "c"),
    rabbit: fc.constantFrom("rabbit1", "rabbit2"),
    actor: fc.constantFrom("operator", "admin"),
    reason: fc.constantFrom("fan", "Lüfter"),
    begunAt: fc.option(fc.nat(20).map(hour), { nil: undefined }),
  });
  const filter = fc.constantFrom<AuditFilter>(
    {},
    { rabbits: ["rabbit2"] },
    { person: "adm" },
    { person: "nobody" },
    { text: "fan" },
    { text: "LÜFTER" },
    { happenedSince: hour(4), happenedUntil: hour(9) },
  );
  const sizeOf = ({ operation }: AuditLine) => operation?.tallies.reduce((sum, { count }) => sum + count, 0) ?? 1;
  const keyOf = (one: Entry) => one.operation ?? one.id;
  await fc.assert(
    fc.asyncProperty(
      fc.array(entry, { maxLength: 16, size: "max" }),
      filter,
      fc.integer({ min: 1, max: 3 }),
      async (all, filter, size) => {
        const record = recordOf(all);
        const { entries } = await record.page(filter, 100);
        const lines = (await everyPage((cursor) => record.lines(filter, size, cursor))).flatMap((page) => page.lines);
        expect(lines.map((line) => [line.operation ? line.operation.id : keyOf(line.entry), sizeOf(line)])).toEqual(
          unique(entries.map(keyOf)).map((key) => [key, entries.filter((one) => keyOf(one) === key).length]),
        );
        const opened = await record.page({ ...filter, operation: "a" }, 100);
        expect(opened.entries).toEqual(entries.filter(({ operation }) => operation === "a"));
      },
    ),
    { seed: 1, numRuns: 80 },
  );
});
