import fc from "fast-check";
import { expect, test } from "vitest";
import { endsInService } from "@/lib/model/actions/traits";
import {
  ago,
  DISABLED,
  DRAINED,
  nnfNode,
  NO_TAINTS,
  OFF,
  pod,
  POLICY,
  SCOPED,
} from "@/lib/model/rabbits/builders.test-support";
import { KINDS } from "@/lib/cluster/kinds/kinds";
import { isNnfWorker } from "@/lib/model/rabbits/software";
import { ACTIONS, type Action } from "@/lib/model/actions/names";
import { decide } from "@/lib/maintenance/engine/decide";
import { DESCRIPTORS, readsOf, replaces } from "./actions";
import { openFaults } from "./guards/open-faults";
import { changeSince, planStep } from "@/lib/maintenance/planning/plan";
import { type Given, situation } from "@/lib/maintenance/engine/requests.test-support";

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
  more: fc.boolean().map((fenced) => ({ nnfnodes: [nnfNode({ fenced, status: fenced ? "Starting" : "Ready" })] })),
  request: fc.record({ force: fc.boolean() }),
  step: fc.record({ policy: fc.constantFrom(POLICY, SCOPED, NO_TAINTS) }),
});

function asReadFor(action: Action, given: Given): Given {
  const { kinds, withoutNnfWorkers } = readsOf(action, given.step?.policy ?? POLICY);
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
    expect([changeSince(shown, fresh, false), changeSince(fresh, shown, false)]).toEqual([null, null]);
    expect(decide({ ...narrow, accepted: shown.findings })).toEqual(decide({ ...all, accepted: shown.findings }));
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});

test.each<[Action, Action[]]>([
  ["cordon", ["cordon", "uncordon"]],
  ["clear-pods", ["clear-pods"]],
  ["disable", ["disable", "enable", "restore", "roll"]],
  ["drain", ["enable", "drain", "undrain", "restore", "roll"]],
  ["undrain", ["drain", "undrain", "drain-csi", "roll"]],
  ["restore", ["disable", "drain", "restore", "drain-csi", "roll"]],
  ["set-reason", ["roll", "set-reason"]],
  ["roll", []],
])("a request to %s replaces only %j", (action, replaced) => {
  expect(ACTIONS.filter((older) => replaces(action, older))).toEqual(replaced);
});

// Faults are gathered only for an action with this trait, so without it the guard would find none and let all pass.
test.each(ACTIONS)("%s has the guard on open faults exactly if it ends in service", (action) => {
  expect(DESCRIPTORS[action].guards.includes(openFaults)).toBe(endsInService(action));
});
