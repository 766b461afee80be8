import { EventEmitter } from "node:events";
import { afterEach, expect, test, vi } from "vitest";
import type { Feed } from "./feed";
import { PING_EVERY } from "./messages";
import { eventStream } from "./stream";

const newFeed = () => Object.assign(new EventEmitter(), { snapshotJson: () => "{}" }) as unknown as Feed;

afterEach(() => void vi.useRealTimers());

test("drops a reader that does not keep up, and keeps one that does", async () => {
  const feed = newFeed();
  const hangUp = vi.fn();
  eventStream(feed, async () => {}, hangUp);
  const quick = eventStream(feed, async () => {}).body?.getReader();
  await quick?.read();
  const message = JSON.stringify("x".repeat(100_000));
  for (let count = 0; count < 100; count++) {
    feed.emit("message", message);
    expect((await quick?.read())?.done).toBe(false);
  }
  expect(feed.listenerCount("message")).toBe(1);
  expect(hangUp).toHaveBeenCalledOnce();
  await quick?.cancel();
  expect(feed.listenerCount("message")).toBe(0);
});

test("pings with its age for as long as the reader is allowed", async () => {
  vi.useFakeTimers();
  const stillAllowed = vi.fn().mockResolvedValueOnce(undefined).mockRejectedValue(new Error("signed out"));
  const response = eventStream(newFeed(), stillAllowed);
  await vi.advanceTimersByTimeAsync(2 * PING_EVERY);
  expect(await response.text()).toBe(`data: {}\n\ndata: {"type":"ping","age":${PING_EVERY}}\n\n`);
});

test("drops a reader that takes nothing, however quiet the fleet", async () => {
  vi.useFakeTimers();
  const feed = newFeed();
  const hangUp = vi.fn();
  eventStream(feed, async () => {}, hangUp);
  const reading = eventStream(feed, async () => {});
  void reading.body?.pipeTo(new WritableStream());
  await vi.advanceTimersByTimeAsync(2 * PING_EVERY);
  expect(feed.listenerCount("message")).toBe(2);
  await vi.advanceTimersByTimeAsync(10 * PING_EVERY);
  expect(feed.listenerCount("message")).toBe(1);
  expect(hangUp).toHaveBeenCalledOnce();
});

test("all readers share one copy of a snapshot and of a message", async () => {
  const feed = newFeed();
  const readers = [1, 2].map(() => eventStream(feed, async () => {}).body?.getReader());
  feed.emit("message", '"news"');
  for (const text of ["data: {}\n\n", 'data: "news"\n\n']) {
    const [first, second] = await Promise.all(readers.map(async (reader) => (await reader?.read())?.value));
    expect(String(first)).toBe(text);
    expect(second).toBe(first);
  }
  for (const reader of readers) await reader?.cancel();
});
