import { expect, test } from "vitest";
import { History } from "./history";
import { SABOTAGES, sabotaged } from "./sabotages";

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
  for (const [file] of sabotage.edits) expect(() => sabotaged(sabotage, file)).not.toThrow();
});

test("a client can take up a roll whose first stored step is damaged", async () => {
  const history = new History(2715);
  expect(await history.run()).toEqual([]);
  expect(history.words.join("\n")).toMatch(/for r1 is damaged[^]*A roll's client starts[^]*The script begins/);
});
