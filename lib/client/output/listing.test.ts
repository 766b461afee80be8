import { expect, onTestFinished, test, vi } from "vitest";
import { sayIfOlder } from "./listing";

test("the hint for the next page ends with its cursor, ready to paste", () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  sayIfOlder({ next: null });
  sayIfOlder({ next: "2025-03-02T11:47:36.916Z_5" });
  expect(write.mock.calls.map(([text]) => text)).toEqual([
    expect.stringMatching(/ --cursor 2025-03-02T11:47:36\.916Z_5\n$/),
  ]);
});
