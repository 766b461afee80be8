import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { sharedFlush } from "./shared-flush";

test("callers who come during a flush share the next one, even if the first fails", async () => {
  const flushes: { finish: () => void; fail: () => void }[] = [];
  const flush = sharedFlush(() => new Promise((finish, fail) => flushes.push({ finish, fail })));
  const outcomes: string[] = [];
  const ask = (name: string) =>
    void flush().then(
      () => outcomes.push(`${name} is safe`),
      () => outcomes.push(`${name} failed`),
    );
  ask("first");
  await turn();
  ask("second");
  ask("third");
  flushes[0]?.fail();
  await turn();
  expect(outcomes).toEqual(["first failed"]);

  flushes[1]?.finish();
  await turn();
  expect(outcomes).toEqual(["first failed", "second is safe", "third is safe"]);
  expect(flushes).toHaveLength(2);
});
