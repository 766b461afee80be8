import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { History } from "./history";
import { RollClient } from "./people/roll-client";
import { SABOTAGES, sabotaged } from "./sabotages";
import { EPOCH } from "./world/time";

// Histories reuse the same databases, so they must run one at a time. One that overran a timeout would spoil the next.
test("a seed replays its history word for word", async () => {
  async function told(seed: number) {
    const history = new History(seed);
    await history.run();
    return history.words;
  }
  const [first, other, again] = [await told(11), await told(12), await told(11)];
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});

test.each(SABOTAGES)("the sabotage $name still fits the code", (sabotage) => {
  for (const [file] of sabotage.edits)
    expect(() => transformSync(sabotaged(sabotage, file), { loader: "ts" })).not.toThrow();
});

test("a client can take up a roll whose first stored step is damaged", async () => {
  // Seed 1 has no planned maintenance of its own, so nobody else works on this roll.
  const history = new History(1);
  const { time, people, checks, words, sites } = history;
  const [site] = sites;
  site.start();
  await time.pass(200);
  const notBefore = new Date(EPOCH + 10_000).toISOString();
  people.request(site, "alice", { action: "roll", targets: "r[1-2]", notBefore, stopAfter: 2 }, 5);
  await time.pass(1000);
  const [first] = site.life.operations.active();
  site.crash(first);
  await time.pass(5000);
  new RollClient(history, site, first.operation, (_rabbit, exit) => exit("done")).start();
  await time.pass(30_000);
  expect(checks.failures).toEqual([]);
  expect(words.join("\n")).toMatch(/for r1 is damaged[^]*A roll's client starts[^]*The script begins for r2/);
});
