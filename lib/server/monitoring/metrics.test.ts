import { expect, test } from "vitest";
import { nnfNode, type Scene, servers, slots } from "@/lib/model/rabbits/builders.test-support";
import { Feed } from "@/lib/server/live/feed";
import { openDesk } from "@/lib/server/start-up/desk.test-support";
import { createMetrics } from "./metrics";

/** The samples whose names, less "warren_", match. */
async function samplesOf(scene: Scene, names: RegExp) {
  const desk = await openDesk({ maxSimultaneousCordon: "1" }, scene);
  const feed = new Feed(desk);
  // The feed is made after the first read here, and so has missed it.
  desk.cache.emit("touched", ["rabbit1"]);
  const scraped = await createMetrics({ ...desk, feed }).metrics();
  const lines = [...scraped.matchAll(/^warren_(.+) (\S+)$/gm)].filter(([, series]) => names.test(series));
  return Object.fromEntries(lines.map(([, series, value]) => [series, Number(value)]));
}

test("what has not been read has no sample, and is never a zero", async () => {
  const names = /^(stale|rabbits|fleet|lingering|limit|capacity|used|drive)/;
  expect(await samplesOf({ unreadable: ["storages", "nodes", "pods"] }, names)).toEqual({ stale: 1 });
});

test("space and wear are given by rabbit", async () => {
  const drives = slots().map((drive) => (drive.slot === "9" ? { ...drive, wearLevel: 104 } : drive));
  const more = { nnfnodes: [nnfNode({ capacity: 27 })], servers: [servers("workflow", "job", { rabbit1: 3 })] };
  expect(await samplesOf({ storage: { drives }, more }, /^(capacity|used|drive).*rabbit1/)).toEqual({
    'capacity_bytes{rabbit="rabbit1"}': 27,
    'used_bytes{rabbit="rabbit1"}': 3,
    'drive_wear_max_ratio{rabbit="rabbit1"}': 1.04,
  });
});

test("a rabbit that has reported no space and no drives has no sample of those", async () => {
  const scene = { storage: { drives: [] }, more: { nnfnodes: [nnfNode({ capacity: null })] } };
  expect(await samplesOf(scene, /^(capacity|used|drive).*rabbit1/)).toEqual({ 'used_bytes{rabbit="rabbit1"}': 0 });
});
