import { EventEmitter } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemChance, systemClock } from "@/lib/common/clock";
import { demoBackstory } from "@/lib/demo/demo-history";
import { context, DISABLED, DRAINED, NOW, OFF, rabbit, type Scene } from "@/lib/model/rabbits/builders.test-support";
import { toRow } from "@/lib/model/rabbits/views";
import { Database } from "@/lib/store/database";
import { standingOf } from "./causes";
import { type Backstory, keepHistory } from "./keep-history";
import { reportOn } from "./report";
import { timelineOf } from "./timeline";

beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());

const rowOf = (scene: Scene = {}) => toRow(rabbit(scene), context());
const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

function start(database: Database, rows = [rowOf()], backstory?: Backstory) {
  let trouble: object | null = null;
  const cache = Object.assign(new EventEmitter(), { status: () => ({ trouble }) });
  const feed = Object.assign(new EventEmitter(), { rows: () => rows });
  let alive = true;
  const clock = { ...systemClock, after: (delay: number, run) => systemClock.after(delay, () => alive && run()) };
  const parts = { cache, database, clock, chance: systemChance, log: console };
  const stop = keepHistory(parts, feed, backstory);
  cache.emit("status");
  return {
    stop,
    crash: () => (alive = false),
    show(scene?: Scene) {
      rows = scene ? [rowOf(scene)] : [];
      for (const row of rows) feed.emit("row", row);
    },
    setTrouble(secondsAgo: number | null) {
      trouble = secondsAgo === null ? null : { since: new Date(Date.now() - secondsAgo * 1000).toISOString() };
      cache.emit("status");
    },
  };
}
const told = (database: Database) =>
  timelineOf(database, "rabbit1", { since: NOW, until: Date.now() }).spans.map(
    ({ since, state }) => `${Math.round((Date.parse(since) - NOW) / 1000)} ${state}`,
  );

const byFlux = {
  stateWriter: { manager: "OpenAPI-Generator", time: null },
  annotations: { disable_date: "2025-03-01 10:00:00" },
};

test.each<[Scene, string]>([
  [{ node: { cordoned: true } }, "in-service"],
  [{ storage: { disabled: true, ...byFlux } }, "flux"],
  [{ ...DISABLED, node: { ...DRAINED.node, ...OFF } }, "drained"],
  [{ node: OFF }, "offline"],
  [{ storage: { status: "Starting" } }, "not-ready"],
])("the cause for %j is %s", (scene, state) => {
  expect(standingOf(rowOf(scene)).state).toBe(state);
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
  await pass(10);
  vi.setSystemTime(Date.now() + 100_000);
  await pass(10);
  last.show();
  await pass(10);
  expect(told(database)).toEqual([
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
    expect.stringMatching(/^19\d absent$/),
  ]);
});

test("a clock that is a day ahead for a moment leaves no mark on what follows", async () => {
  const database = new Database(null);
  const site = start(database);
  await pass(10);
  vi.setSystemTime(Date.now() + 86_400_000);
  await pass(12);
  vi.setSystemTime(Date.now() - 86_400_000);
  await pass(8);
  site.show(DISABLED);
  await pass(10);
  expect(told(database)).toEqual(["0 in-service", "10 unknown", "25 in-service", "30 disabled"]);
});

test.each([8, 64])("a demo of %i rabbits has weeks of history", async (count) => {
  const database = new Database(null);
  const rows = Array.from({ length: count }, (_, at) => ({ ...rowOf(), name: `rabbit${at}` }));
  start(database, rows, demoBackstory);
  await pass(1);
  const { seconds, causes, rabbits } = reportOn(database, { since: NOW - 30 * 86_400_000, until: NOW });
  expect(seconds.unknown).toBeCloseTo(count * 0.3 * 86_400, 0);
  expect(causes.map(({ cause }) => cause).sort()).toEqual(["disabled", "drained", "flux", "offline"]);
  expect(rabbits[0]).toMatchObject({ name: "rabbit2", lastCause: "Offline" });
});
