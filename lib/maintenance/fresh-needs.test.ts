import fc from "fast-check";
import { expect, test } from "vitest";
import { ago, DISABLED, DRAINED, NO_TAINTS, OFF, pod, POLICY, SCOPED } from "@/lib/rabbits/builders.test-support";
import { KINDS } from "@/lib/cluster/resources";
import { isNnfWorker } from "@/lib/rabbits/software";
import { type Action, ACTIONS } from "./actions";
import { decide } from "./decide";
import { freshNeeds } from "./fresh-needs";
import { planStep, stillHoldsAs } from "./plan";
import { type Given, situation } from "./requests.test-support";

const PODS = [
  ...(["node-manager", "dm-worker", "csi", "job", "other"] as const).map((role) => pod(role)),
  pod("dm-worker", { name: "stuck", graceEnds: ago(5) }),
];
const scene = fc.record({
  storage: fc.constantFrom({}, DISABLED.storage),
  node: fc.constantFrom({}, DRAINED.node, OFF),
  pods: fc.subarray(PODS),
  jobs: fc.subarray(["j"]),
  fileSystem: fc.constantFrom(undefined, "shared"),
  more: fc.boolean().map((fenced) => ({ nnfnodes: [{ key: "rabbit1", fenced, allocated: 0 }] })),
  request: fc.record({ force: fc.boolean() }),
  step: fc.record({ policy: fc.constantFrom(POLICY, SCOPED, NO_TAINTS) }),
});

function asReadFor(action: Action, given: Given): Given {
  const { kinds, withoutNnfWorkers } = freshNeeds([action], given.step?.policy ?? POLICY);
  return {
    ...given,
    unreadable: KINDS.filter((kind) => !["storages", "nodes", ...kinds].includes(kind)),
    pods: given.pods?.filter((candidate) => !(withoutNnfWorkers && isNnfWorker(candidate))),
  };
}

test.each(ACTIONS)("what is read fresh for %s leads to the same plan and move as everything would", (action) => {
  const agrees = fc.property(scene, (given) => {
    const [all, narrow] = [situation(action, given), situation(action, asReadFor(action, given))];
    const [shown, fresh] = [planStep(all, []), planStep(narrow, [])];
    expect([stillHoldsAs(shown, fresh), stillHoldsAs(fresh, shown)]).toEqual([true, true]);
    expect(decide({ ...narrow, accepted: shown.findings })).toEqual(decide({ ...all, accepted: shown.findings }));
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});

test("a read that several actions share leaves out no pod that one of them needs", () => {
  expect(freshNeeds(["drain", "disable"], POLICY).withoutNnfWorkers).toBe(true);
  expect(freshNeeds(["drain", "restore"], POLICY).withoutNnfWorkers).toBe(false);
});
