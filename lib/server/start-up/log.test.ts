import { afterEach, expect, test, vi } from "vitest";
import { openLog } from "./log";

afterEach(() => void vi.restoreAllMocks());

test("drops lines while the disk is full or the reader has stalled, and then says how many", () => {
  const written: object[] = [];
  let full = true;
  vi.spyOn(process.stderr, "write").mockImplementation(((line: string, done: (error?: Error) => void) => {
    if (!full) written.push(JSON.parse(line));
    done(full ? new Error("ENOSPC") : undefined);
  }) as never);
  const log = openLog("info");
  log.info("one");
  log.info("two");
  full = false;
  const stalled = vi.spyOn(process.stderr, "writableLength", "get").mockReturnValue(5_000_000);
  log.info("three");
  stalled.mockRestore();
  log.info("four");
  log.info("five");
  expect(written).toMatchObject([{ msg: "four", droppedLines: 3 }, { msg: "five" }]);
  expect(written[1]).not.toHaveProperty("droppedLines");
});
