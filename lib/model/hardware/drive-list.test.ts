import { expect, test } from "vitest";
import { DISABLED, DRAINED, OFF, rabbit, type Scene, slots } from "@/lib/model/rabbits/builders.test-support";
import { listDrives, matches, summarize, toCsvRow, worstFirst } from "./drive-list";

test.each<[string, Scene, string]>([
  ["in service", {}, "Ready"],
  ["disabled", DISABLED, "Ready"],
  ["off", { node: OFF }, "Was Ready"],
  ["off, with Nodes unreadable", { node: OFF, unreadable: ["nodes"] }, "Was Ready"],
  ["without its Node", { node: null }, "Was Ready"],
  ["drained", DRAINED, "Was Ready"],
])("the drives of a rabbit that is %s are exported, and counted, as %s", (_, scene, status) => {
  const host = rabbit({ ...scene, storage: { ...scene.storage, drives: slots() } });
  const drives = listDrives([host]);
  expect(drives.map((drive) => toCsvRow(drive).status)).toEqual(Array(16).fill(status));
  expect(summarize([host], drives, 90)).toMatchObject(
    status === "Ready" ? { ready: 16, unseen: 0 } : { ready: 0, unseen: 16 },
  );
});

const WEAR: Record<string, number> = { 2: 89, 3: 90, 4: 130, 5: 9, 6: 10 };
const worn = rabbit({
  storage: {
    drives: slots([1, 7, 13]).map((drive) =>
      drive.status === "Ready" ? { ...drive, wearLevel: WEAR[drive.slot] ?? 0 } : drive,
    ),
  },
});

test("the dead and the worn need someone, the worst first", () => {
  const found = listDrives([worn]).filter((drive) => matches(drive, { attention: true }, 90));
  expect(worstFirst(found).map(({ slot }) => slot)).toEqual(["1, 7 or 13", "4", "3"]);
});

test("each step of wear counts exactly the drives that its filter finds", () => {
  const drives = listDrives([worn]);
  const { wearSteps } = summarize([worn], drives, 90);
  expect(wearSteps.map((step) => step.drives)).toEqual([11, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1]);
  for (const { minWear, maxWear, drives: count } of wearSteps)
    expect(drives.filter((drive) => matches(drive, { minWear, maxWear: maxWear ?? undefined }, 90))).toHaveLength(
      count,
    );
});
