import { EventEmitter } from "node:events";
import { afterEach, expect, test, vi } from "vitest";
import type { Feed } from "./feed";
import { PING_EVERY } from "./messages";
import { eventStream } from "./stream";

const newFeed = () => Object.assign(new EventEmitter(), { snapshotJson: () => "{}" }) as unknown as Feed;

afterEach(() => void vi.useRealTimers());

test("drops a reader that does not keep up, and keeps one that does", async () => {
  const feed = newFeed();
  const [slow, quick] = [eventStream(feed, async () => {}), eventStream(feed, async () => {}).body?.getReader()];
  await quick?.read();
  const message = JSON.stringify("x".repeat(100_000));
  for (let count = 0; count < 100; count++) {
    feed.emit("message", message);
    expect((await quick?.read())?.done).toBe(false);
  }
  expect(feed.listenerCount("message")).toBe(1);
  expect((await slow.text()).length).toBeLessThan(30 * message.length);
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
