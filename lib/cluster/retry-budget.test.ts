import { expect, test, vi } from "vitest";
import { ApiError } from "./errors";
import { RetryBudget } from "./retry-budget";

async function outcomesOf(count: number, fails: (request: number) => boolean) {
  const budget = new RetryBudget();
  const request = vi.fn(async () => {
    if (fails(request.mock.calls.length)) throw new ApiError(503, {});
  });
  let failed = 0;
  for (let at = 0; at < count; at++) await budget.run(request).catch(() => failed++);
  return { failed, sent: request.mock.calls.length };
}

test("stray errors are hidden, and an outage costs only ten more requests", async () => {
  expect((await outcomesOf(300, (request) => request % 4 === 0)).failed).toBe(0);
  expect(await outcomesOf(300, () => true)).toEqual({ failed: 300, sent: 310 });
});
