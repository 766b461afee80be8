// The watches of all kinds, against an API server that fails for a while.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Dice } from "@/e2e/simulation/world/time";
import { sleep, systemClock } from "@/lib/common/clock";
import { ClusterCache } from "./cache";
import { WATCH_SECONDS } from "./cluster";
import { ApiError } from "./errors";
import { KINDS } from "./kinds/kinds";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const SEEDS = Array.from({ length: 20 }, (_, at) => at + 1);
const unavailable = (retryAfter = 0) => new ApiError(503, { message: "the server is unwell" }, retryAfter);

/** Resolves just as the first watches end, so that the next request of each kind meets `fault`. */
async function startFailing(seed: number, fault: (kind: string) => Error | null) {
  const server = { fault: (_kind: string): Error | null => null, requests: [] as string[], alarms: 0 };
  function answer(verb: string, kind: string) {
    server.requests.push(`${verb} ${kind}`);
    const error = server.fault(kind);
    if (error) throw error;
  }
  const quietWatch = {
    [Symbol.asyncIterator]: () => ({
      next: () => sleep(systemClock, WATCH_SECONDS * 1000).then(() => ({ done: true })),
    }),
  };
  const cluster = {
    list: async (kind) => (answer("list", kind), { objects: [], version: "1" }),
    watch: async (kind) => (answer("watch", kind), quietWatch),
  };
  const dice = new Dice(seed);
  const cache = new ClusterCache({ cluster, clock: systemClock, chance: dice });
  cache.start();
  await vi.advanceTimersByTimeAsync(WATCH_SECONDS * 1000 - 1);
  cache.on("status", () => (server.alarms += Number(!cache.live)));
  Object.assign(server, { fault, requests: [] });
  await vi.advanceTimersByTimeAsync(1);
  return { cache, server };
}

test.each(SEEDS)("15 s of 503 cost under 100 requests, and the view is live soon after (seed %i)", async (seed) => {
  const { cache, server } = await startFailing(seed, () => unavailable());
  await vi.advanceTimersByTimeAsync(700);
  expect(cache.status().trouble).toMatchObject({ code: "unreachable" });
  await vi.advanceTimersByTimeAsync(14_300);
  expect(server.requests.length).toBeLessThan(100);

  server.fault = () => null;
  await vi.advanceTimersByTimeAsync(2500);
  expect(cache.live).toBe(true);
  cache.stop();
});

test("half a second of 503 raises no alarm, and costs no new list", async () => {
  const { cache, server } = await startFailing(1, () => unavailable());
  await vi.advanceTimersByTimeAsync(500);
  server.fault = () => null;
  await vi.advanceTimersByTimeAsync(5000);
  expect(server.alarms).toBe(0);
  expect(server.requests).toHaveLength(3 * KINDS.length);
  expect(server.requests.filter((request) => request.startsWith("list"))).toEqual([]);
  cache.stop();
});

test("a stray 503 raises no alarm for a kind that has long been forbidden", async () => {
  const strays: Error[] = [];
  const forbidden = new ApiError(403, {});
  const { cache, server } = await startFailing(1, (kind) => (kind === "pods" ? (strays.pop() ?? forbidden) : null));
  await vi.advanceTimersByTimeAsync(60_000);
  strays.push(unavailable(), unavailable());
  await vi.advanceTimersByTimeAsync(10_000);
  expect([strays, server.alarms]).toEqual([[], 0]);
  cache.stop();
});

test("a kind that was told to wait is not hurried by the others' return", async () => {
  const { cache, server } = await startFailing(1, (kind) => unavailable(kind === "pods" ? 30_000 : 0));
  await vi.advanceTimersByTimeAsync(1000);
  server.fault = () => null;
  const ofPods = () => server.requests.filter((request) => request.endsWith("pods"));
  await vi.advanceTimersByTimeAsync(28_000);
  expect(ofPods()).toEqual(["watch pods"]);
  await vi.advanceTimersByTimeAsync(2000);
  expect(ofPods()).toEqual(["watch pods", "list pods", "watch pods"]);
  cache.stop();
});
