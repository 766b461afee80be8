import { afterEach, expect, test, vi } from "vitest";
import { unlessAborted, withPatience } from "./patience";

afterEach(() => void vi.useRealTimers());

test("when the time is up, a read that hangs is given up, and the next is not begun", async () => {
  vi.useFakeTimers();
  const hang = vi.fn(() => new Promise(() => undefined));
  const reply = withPatience(async (signal) => {
    const attempt = () => unlessAborted(signal, hang).catch(String);
    return [await attempt(), await attempt()];
  }, 40_000);
  await vi.runAllTimersAsync();
  expect(await reply).toEqual(Array.from({ length: 2 }, () => "Error: no answer came within 40s"));
  expect(hang).toHaveBeenCalledOnce();
});
