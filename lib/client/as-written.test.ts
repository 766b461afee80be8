import { afterEach, expect, test, vi } from "vitest";
import { runClient } from "./client";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  process.stdout.removeAllListeners("error");
});

/** No server is named, so a command line that is accepted fails later, with the error that asks for a server. */
const IN_ORDER = "Name a running Warren";

test.each([
  [["drain", "rabbit1", "--not-before", ""], "--not-before is empty."],
  [["drain", "rabbit1", "--window= "], "--window is empty."],
  [["drain", "rabbit1", "--accept", ","], "It is empty."],
  [["restore", "rabbit1", "--window", "Mon 22:00-06:00 UTC"], "unknown option '--window'"],
  [["cordon", "rabbit1", "--window", "Mon 22:00-06:00 UTC"], IN_ORDER],
  [["drain", "rabbit1", ""], "An argument is empty."],
  [["cancel", "ID", "-l", ""], "--selector is empty."],
  [["audit", "--person", "\u200b"], "--person is empty."],
  [["status", "--context", ""], "--context is empty."],
  [["drain", "rabbit1", "--yes", "-r", "--dry-run"], "--reason has no value: --dry-run is an option."],
  [["drain", "-l", "cabinet=x1", "--selector", "row=2"], "--selector is given twice"],
  [["roll", "rabbit1", "--at-once", "1", "--at-once=8"], "--at-once is given twice"],
  [["--context", "east", "status", "--context", "west"], "--context is given twice"],
  [["status", "--server", "http://localhost/?token=a", "--context", "west"], "gives one already"],
  [["drain", "rabbit1", "-o", "json", "-o", "JSON", "-y", "--yes", "--accept", "a", "--accept", "b"], IN_ORDER],
  [["disable", "rabbit1", "-r", "- fan noise"], IN_ORDER],
])("%j exits with 2, and says %s", async (argv, message) => {
  vi.stubEnv("WARREN_SERVER", "");
  const said = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  expect(await runClient(argv)).toBe(2);
  expect(said.mock.calls.map(([text]) => text).join("")).toContain(message);
});
