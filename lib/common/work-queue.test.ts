import { randomBytes } from "node:crypto";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { sleep, systemChance, systemClock } from "./clock";
import { type Work, WorkQueue } from "./work-queue";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

function queueOf(work: Work, retryAfter = 0) {
  const starts: string[] = [];
  const options = {
    clock: systemClock,
    chance: { fraction: () => 1, id: () => "" },
    onError() {},
    retryAfterOf: () => retryAfter,
  };
  const queue = new WorkQueue((key) => (starts.push(`${key}@${Math.round(Date.now() / 50) * 50}`), work(key)), options);
  return { queue, starts };
}
const fail = () => Promise.reject(new Error("no"));

test("wakes during a run make one more run, after it, and hold up no other key", async () => {
  const { queue, starts } = queueOf(() => sleep(systemClock, 1000).then(() => Infinity));
  queue.wake("a");
  await vi.advanceTimersByTimeAsync(500);
  for (const key of ["a", "a", "b"]) queue.wake(key);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(starts).toEqual(["a@0", "b@500", "a@1000"]);
});

test("it backs off after errors, whatever wakes it, until there is something new to try", async () => {
  const { queue, starts } = queueOf(fail);
  queue.wake("a");
  await vi.advanceTimersByTimeAsync(2000);
  queue.wake("a");
  await vi.advanceTimersByTimeAsync(500);
  queue.wakeNow("a");
  await vi.advanceTimersByTimeAsync(100);
  expect(starts).toEqual(["a@0", "a@250", "a@750", "a@1750", "a@2500"]);
});

test("nothing cuts short a pause that the other side asked for", async () => {
  const { queue, starts } = queueOf(fail, 30_000);
  queue.wake("a");
  await vi.advanceTimersByTimeAsync(1000);
  queue.wakeNow("a");
  await vi.advanceTimersByTimeAsync(30_000);
  expect(starts).toEqual(["a@0", "a@30000"]);
});

test("it looks again when asked to, and not after it has stopped", async () => {
  const { queue, starts } = queueOf(() => 700);
  queue.wake("a");
  await vi.advanceTimersByTimeAsync(1000);
  await queue.stop();
  await vi.advanceTimersByTimeAsync(5000);
  expect(starts).toEqual(["a@0", "a@700"]);
});

test("it keeps nothing of a key that is done", async () => {
  setFlagsFromString("--expose-gc");
  const heapInUse = () => (runInNewContext("gc")(), process.memoryUsage().heapUsed);
  const queue = new WorkQueue(() => Infinity, { clock: systemClock, chance: systemChance, onError() {} });
  const before = heapInUse();
  for (let count = 0; count < 200; count++) queue.wake(randomBytes(100_000).toString("hex"));
  await vi.advanceTimersByTimeAsync(1000);
  expect(heapInUse() - before).toBeLessThan(10e6);
  await queue.stop();
});
