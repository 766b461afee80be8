import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemClock } from "@/lib/common/clock";
import { BackOff } from "./back-off";
import { ApiError } from "./errors";
import { Watcher } from "./watcher";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const failingWith = (error: Error) => ({ [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(error) }) });

test.each([
  ["fails in its stream", failingWith(new ApiError(500, { message: "etcd is away" }))],
  ["is closed at once", []],
  ["carries what is not JSON", failingWith(new SyntaxError("Unexpected token '<'"))],
])("a watch that %s is tried again after pauses that grow to 8 s, under one alarm", async (_, events) => {
  const [tries, states] = [[] as number[], [] as string[]];
  const cluster = {
    list: async () => ({ objects: [], version: "1" }),
    watch: async () => (tries.push(Date.now()), events),
  };
  const watcher = new Watcher(
    "storages",
    { cluster, clock: systemClock, backOff: new BackOff(systemClock, { fraction: () => 1 }) },
    { replace() {}, stateChanged: () => states.push(watcher.state) },
  );
  const stop = new AbortController();
  void watcher.run(stop.signal);
  await vi.advanceTimersByTimeAsync(25_000);
  stop.abort();
  expect(tries.slice(1).map((time, at) => time - tries[at])).toEqual([200, 400, 2000, 4000, 8000, 8000]);
  expect(states).toEqual(["watching", "failing"]);
});
