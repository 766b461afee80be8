import { EventEmitter } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemChance, systemClock } from "@/lib/common/clock";
import { giveDemoHistory } from "@/lib/demo/demo-history";
import { History } from "@/lib/record/history/history";
import { reportOn } from "@/lib/record/history/report";
import { timelineOf } from "@/lib/record/history/timeline";
import { wholeReport } from "@/lib/record/history/whole-report";
import { context, indexOf, node, NOW, OFF, storage } from "@/lib/model/rabbits/builders.test-support";
import { joinRabbit } from "@/lib/model/rabbits/rabbit";
import { Database } from "@/lib/store/database";
import { ProblemStore } from "@/lib/store/problem-store";
import { followCluster } from "./follow-cluster";
import { Observer } from "./observer";
import { AuditRecord } from "@/lib/record/audit/record";

beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());

const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

function start(database: Database, index = indexOf()) {
  let [trouble, alive, version]: [object | null, boolean, number] = [null, true, 1];
  const cache = Object.assign(new EventEmitter(), {
    index,
    live: true,
    watchers: [{ kind: "storages", lastContact: Date.now() }],
    status: () => ({ trouble }),
    rabbit: (name: string) => joinRabbit(index, name),
  });
  const clock = { ...systemClock, after: (delay: number, run) => systemClock.after(delay, () => alive && run()) };
  const history = new History(database, clock);
  const record = new AuditRecord(database, clock);
  const observer = new Observer({ database, record, history, clock, cachedRabbit: cache.rabbit });
  const [memories, problems] = [{ contextOf: () => context() }, new ProblemStore(database, clock)];
  const parts = { cache, observer, history, memories, problems, database, clock, chance: systemChance, log: console };
  const stop = followCluster(parts);
  cache.emit("status");
  return {
    parts,
    stop,
    crash: () => (alive = false),
    /** Null deletes its Storage. */
    show(fields: object | null) {
      if (fields) index.put("storages", storage({ ...fields, resourceVersion: String(++version) }));
      else index.remove("storages", "rabbit1");
      cache.emit("object", { name: "rabbit1", via: "watch" });
      cache.emit("touched", ["rabbit1"]);
    },
    setTrouble(secondsAgo: number | null) {
      trouble = secondsAgo === null ? null : { since: new Date(Date.now() - secondsAgo * 1000).toISOString() };
      cache.live = trouble === null;
      cache.emit("status");
    },
    told: () =>
      timelineOf(history, "rabbit1", { since: NOW, until: Date.now() }).spans.map(
        ({ since, state }) => `${Math.round((Date.parse(since) - NOW) / 1000)} ${state}`,
      ),
  };
}
const DISABLED = { disabled: true, status: "Disabled" };

test.each<[Parameters<typeof indexOf>[0], string]>([
  [{ node: { cordoned: true } }, "in-service"],
  [{ storage: DISABLED, node: OFF }, "disabled"],
  [{ node: OFF }, "offline"],
  [{ node: null }, "no-node"],
  [{ storage: { rebootRequired: true } }, "fenced"],
  [{ storage: { status: "Failed" } }, "unhealthy"],
  [{ storage: { status: "Starting" } }, "not-ready"],
  [{ storage: { status: "Drained" }, unreadable: ["nodes"] }, "drained"],
  [{ storage: { status: "Offline" }, unreadable: ["nodes"] }, "offline"],
])("the cause for %j is %s", async (scene, state) => {
  const site = start(new Database(null), indexOf(scene));
  await pass(1);
  expect(site.told()).toEqual([`0 ${state}`]);
});

test("a disable ends with its Storage, and the outage goes on", async () => {
  const site = start(new Database(null), indexOf({ storage: DISABLED, node: { labels: { "cray.nnf.node": "true" } } }));
  await pass(10);
  site.show(null);
  await pass(10);
  site.show({});
  await pass(10);
  expect(site.told()).toEqual(["0 disabled", "10 missing", "20 in-service"]);
  expect(site.parts.history.outages("rabbit1", { since: NOW, until: Date.now() })).toHaveLength(1);
});

test("a stale view, a stop, a crash and a sleep are all unknown", async () => {
  const database = new Database(null);
  const first = start(database);
  await pass(10);
  first.show(DISABLED);
  await pass(10);
  first.setTrouble(3);
  await pass(10);
  first.setTrouble(null);
  await pass(12);
  first.stop();
  await pass(8);
  const second = start(database);
  await pass(12);
  second.crash();
  await pass(8);
  const last = start(database);
  await pass(11);
  vi.setSystemTime(Date.now() + 100_000);
  await pass(10);
  last.show(null);
  await pass(10);
  expect(last.told()).toEqual([
    "0 in-service",
    "10 disabled",
    "17 unknown",
    "30 disabled",
    "42 unknown",
    "50 in-service",
    "60 unknown",
    "70 in-service",
    "80 unknown",
    "185 in-service",
    "191 absent",
  ]);
});

test("a clock that is a day ahead for a moment leaves no mark on what follows", async () => {
  const site = start(new Database(null));
  await pass(11);
  vi.setSystemTime(Date.now() + 86_400_000);
  await pass(6);
  site.show(DISABLED);
  await pass(5);
  vi.setSystemTime(Date.now() - 86_400_000);
  await pass(8);
  site.show({});
  await pass(10);
  expect(site.told()).toEqual([
    "0 in-service",
    "10 unknown",
    expect.stringMatching(/^(15|20) in-service$/),
    expect.stringMatching(/^(17|22) disabled$/),
    "30 in-service",
  ]);
});

test("a clock that is a day behind for a moment invents no outage, and loses no history", async () => {
  const site = start(new Database(null));
  await pass(100);
  site.show(DISABLED);
  await pass(10);
  site.show({});
  await pass(100);
  vi.setSystemTime(Date.now() - 86_400_000);
  site.show(DISABLED);
  await pass(10);
  vi.setSystemTime(Date.now() + 86_400_000);
  await pass(10);
  expect(site.told()).toEqual(["0 in-service", "100 disabled", "110 in-service", "210 disabled"]);
});

test("an outage while the clock is an hour behind is kept, with no hours", async () => {
  const site = start(new Database(null));
  await pass(7200);
  vi.setSystemTime(Date.now() - 3_600_000);
  for (const fields of [DISABLED, {}, DISABLED, {}]) {
    site.show(fields);
    await pass(60);
  }
  const { history } = site.parts;
  const period = { since: NOW, until: history.now() };
  expect(reportOn(history, period, []).rabbits).toMatchObject([{ outages: 2, outSeconds: expect.closeTo(0, 0) }]);
});

test.each([8, 64])("a demo of %i rabbits has weeks of history", async (count) => {
  const index = indexOf();
  for (let at = 2; at <= count; at++) {
    index.put("storages", storage({ key: `rabbit${at}` }));
    index.put("nodes", node({ key: `rabbit${at}` }));
  }
  const { parts } = start(new Database(null), index);
  giveDemoHistory(parts);
  await pass(1);
  const { seconds, causes, rabbits, drives } = wholeReport(parts, { since: NOW - 30 * 86_400_000, until: NOW });
  expect(seconds.unknown).toBe(0);
  expect(causes.map(({ cause }) => cause).sort()).toEqual(["disabled", "drained", "fenced", "flux", "offline"]);
  expect(rabbits[0]).toMatchObject({ name: "rabbit3" });
  expect(drives).toMatchObject([{ count: 5 }]);
  expect(parts.problems.closedAs("rabbit3:offline")).toHaveLength(7);
  expect(parts.problems.all()).toEqual([]);
});
