import { expect, test } from "vitest";
import { previewLines } from "./preview";
import { textOf } from "./terminal";

const step = (name: string, ...changes: string[]) => ({
  name,
  verdict: "go",
  changes,
  evicts: [],
  findings: [],
  jobs: [],
});

test("a roll's steps stand once, in their order, and one that only some take names them", () => {
  const rabbits = [
    step("r1", "Drain", "Work", "Enable"),
    step("r2", "Disable", "Wait", "Drain", "Work", "Enable"),
    step("r3", "Drain", "Work"),
  ];
  expect(
    previewLines({ action: "roll", rabbits, impact: { rabbits: 0 }, free: { is: "in turns" } } as never, {
      isWhole: true,
    })
      .flat()
      .map(textOf)
      .slice(-6),
  ).toEqual([
    "Steps for r[1-3]:",
    "  1. Disable (only r2)",
    "  2. Wait (only r2)",
    "  3. Drain",
    "  4. Work",
    "  5. Enable (only r[1-2])",
  ]);
});
