import { expect, test } from "vitest";
import { NNF_PODS, nnfNode, OFF, pod, rabbit, slots } from "@/lib/model/rabbits/builders.test-support";
import { RecoveryCheck } from "./recovery-check";

const ROLL = {
  phase: "checking",
  before: { drives: 16, links: 1 },
  work: { boot: "first-boot", nnfVersion: "1", staysDrained: false },
} as const;
const COME_UP_WITHIN = 600;

const WELL = {};
const DOWN = { node: OFF };
const REBOOTED = { node: { bootId: "second-boot" } };
const RESTARTED = { pods: [pod("node-manager", { restarts: 1 }), ...NNF_PODS.slice(1)] };
const withNnfNode = (fields: object) => ({ more: { nnfnodes: [nnfNode(fields)] } });

/** Looks at each scene at its second, and gives the last verdict. */
function verdictAfter(looks: Record<number, object>, options = {}) {
  const check = new RecoveryCheck({ action: "roll", healthyFor: "60s", ...options }, COME_UP_WITHIN * 1000, 0);
  const verdict = Object.entries(looks)
    .map(([second, scene]) => check.look(rabbit(scene), ROLL, Number(second) * 1000))
    .at(-1);
  return verdict.next === "wait" ? verdict.waiting.on : verdict.next;
}

test.each([
  ["is well, but not for long enough", { 0: WELL, 59: WELL }, "healthy"],
  ["has stayed well", { 0: WELL, 60: WELL }, "pass"],
  ["went down in between", { 0: WELL, 30: DOWN, 40: WELL, 60: WELL }, "healthy"],
  ["rebooted between two looks", { 0: WELL, 60: REBOOTED }, "healthy"],
  ["had its node manager restart between two looks", { 0: WELL, 60: RESTARTED }, "healthy"],
  ["is not up yet", { 599: DOWN }, "check"],
  ["never comes up", { 600: DOWN }, "fail"],
  ["relapses late, and gets the whole time again", { 590: WELL, 610: DOWN }, "check"],
  ["has relapsed four times", { 0: WELL, 1: REBOOTED, 2: WELL, 3: REBOOTED, 4: WELL }, "healthy"],
  ["has relapsed five times", { 0: WELL, 1: REBOOTED, 2: WELL, 3: REBOOTED, 4: WELL, 5: REBOOTED }, "fail"],
  ["lacks a drive", { 0: { storage: { drives: slots([1, 2, 13]) } } }, "check"],
  ["lacks a drive that only its NnfNode misses", { 0: withNnfNode({ readyDrives: 15 }) }, "check"],
  ["lacks a link", { 0: { storage: { computes: [{ name: "node1", status: "Offline" }] } } }, "check"],
  ["lacks a link that only its NnfNode misses", { 0: withNnfNode({ readyLinks: 0 }) }, "check"],
  ["has rebooted, and has the NnfNode from before", { 0: { ...REBOOTED, ...withNnfNode({}) } }, "check"],
  [
    "has rebooted, and has a newer NnfNode",
    { 0: { ...REBOOTED, ...withNnfNode({ resourceVersion: "2" }) } },
    "healthy",
  ],
  ["has an NnfNode that is still starting", { 0: withNnfNode({ status: "Starting" }) }, "check"],
])("a rabbit that %s", (_, looks, verdict) => {
  expect(verdictAfter(looks)).toBe(verdict);
});

test.each([
  ["104", { 0: WELL, 60: WELL }, "pass"],
  ["105", { 0: WELL, 19: WELL }, "check"],
  ["105", { 0: WELL, 20: WELL }, "fail"],
  ["105", { 0: DOWN, 100: WELL }, "check"],
])("firmware 104 where %s is expected, after looks at %j", (expectFirmware, looks, verdict) => {
  expect(verdictAfter(looks, { expectFirmware })).toBe(verdict);
});
