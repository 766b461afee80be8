import { expect, test } from "vitest";
import { FAILED_UNMOUNT, isWarrensReason, LOST_LINK, MAINTENANCE, warrensReason } from "./drains";
import { commandsFor } from "./orders";

const OURS = warrensReason({ id: "7", action: "drain", actor: "alice", reason: "fan" });
const drained = (...reasons: string[]) => ({ scheduler: "drained", reason: reasons.find(Boolean) ?? null, reasons });
const UP = { scheduler: "up", reason: null, reasons: [] };

test.each([
  ["only Warren has drained", drained(OURS), {}, ["undrain", ""]],
  ["lost its link before, which is back", drained(LOST_LINK), {}, ["undrain", ""]],
  ["lost its link since, which is back", drained(OURS, LOST_LINK), {}, ["undrain", ""]],
  ["has no link", drained(OURS), { isLinked: false }, ["reword", LOST_LINK]],
  ["has no link, and says so", drained(LOST_LINK), { isLinked: false }, undefined],
  ["was drained for a fault before", drained("bad memory", OURS), {}, undefined],
  ["was drained for a fault since", drained(OURS, LOST_LINK, "bad memory", "fan"), {}, ["reword", "bad memory"]],
  ["failed to unmount behind a lost link", drained(LOST_LINK, FAILED_UNMOUNT), {}, undefined],
  ["was drained with no reason since", drained(OURS, ""), {}, ["reword", ""]],
  ["was drained by a person called Warren", drained("Warren: bad memory"), {}, undefined],
  ["was drained by hand for the maintenance", drained(MAINTENANCE), {}, undefined],
  ["was, where a person asks", drained(MAINTENANCE), { isAskedFor: true }, ["undrain", ""]],
  ["has lost its eventlog", { ...drained(OURS), reasons: null }, {}, undefined],
  ["is in use", UP, {}, undefined],
  ["is in use with no link", UP, { isLinked: false }, ["drain", LOST_LINK]],
])("the release of a compute that %s", (_, node, terms, wanted) => {
  const release = [{ hostlist: "node1", isLinked: true, isAskedFor: false, ...terms }];
  const [command] = commandsFor({ drain: [], release }, new Map([["node1", node]]));
  expect(command && [command.does, command.reason]).toEqual(wanted);
});

test("one command drains many rabbits' computes, and none that is drained already or is not Flux's", () => {
  const nodes = new Map([
    ["node1", UP],
    ["node2", drained("bad memory")],
    ["node3", UP],
    ["login1", UP],
  ]);
  const drain = ["node[1-2]", "node[3-4],0"].map((hostlist) => ({ hostlist, reason: OURS }));
  expect(commandsFor({ drain, release: [] }, nodes)).toEqual([
    { does: "drain", reason: OURS, computes: ["node1", "node3"] },
  ]);
});

test.each([null, "a\nb", "x".repeat(500), "(drain by bob, operation 1)"])(
  "Warren knows its own reason for %j",
  (reason) => {
    const words = warrensReason({ id: crypto.randomUUID(), action: "roll", actor: "y".repeat(300), reason });
    expect([isWarrensReason(words), words.length <= 500, words.includes("\n")]).toEqual([true, true, false]);
  },
);
