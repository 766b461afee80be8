import { expect, test } from "vitest";
import { situation } from "@/lib/maintenance/engine/requests.test-support";
import { CSI_DRAIN_TAINTS, DRAIN_TAINTS, STOP_JOBS_TAINT } from "@/lib/model/pods/taints";
import {
  ago,
  context,
  NNF_PODS,
  NO_TAINTS,
  OFF,
  pod,
  POLICY,
  rabbit,
  readyFor,
  type Scene,
  SCOPED,
  warrenAnnotations,
} from "@/lib/model/rabbits/builders.test-support";
import type { DrainPolicy, Rabbit } from "@/lib/model/rabbits/rabbit";
import { toRow } from "@/lib/model/rabbits/views";
import { acts, planStep } from "@/lib/maintenance/planning/plan";
import { canAct } from "./offers";
import { ACTIONS, type Action } from "@/lib/model/actions/names";

const STORAGES = {
  enabled: {},
  disabled: { disabled: true, annotations: warrenAnnotations("disable", "admin", 600) },
  "with a disable's note left": { annotations: warrenAnnotations("disable", "admin", 600) },
  "with a drain's note": { annotations: warrenAnnotations("drain", "admin", 600) },
};
const TAINTS = {
  untainted: [],
  "half drained": [STOP_JOBS_TAINT],
  drained: DRAIN_TAINTS,
  "CSI drained": [...DRAIN_TAINTS, ...CSI_DRAIN_TAINTS],
};
const NODES = { up: {}, cordoned: { cordoned: true }, off: OFF, "not Ready": readyFor(60, "False"), "no Node": null };
const PODS = {
  "all pods": NNF_PODS,
  "only CSI": [pod("csi")],
  "an overdue pod": [pod("dm-worker", { graceEnds: ago(5) })],
  "a pod in its grace period": [pod("dm-worker", { graceEnds: ago(-5) })],
  "a pod with a finalizer": [pod("dm-worker", { graceEnds: ago(5), finalizers: ["example.com/hold"] })],
};
const POLICIES = { taints: POLICY, scoped: SCOPED, "no taints": NO_TAINTS };

type Case = { name: string; rabbit: Rabbit; policy: DrainPolicy };
const each = <Value>(named: Record<string, Value>, cases: (name: string, value: Value) => Case[]) =>
  Object.entries(named).flatMap(([name, value]) => cases(name, value));

const CASES = each(STORAGES, (a, storage) =>
  each(TAINTS, (b, taints) =>
    each(NODES, (c, node) =>
      each(PODS, (d, pods) =>
        each(POLICIES, (e, policy) => {
          const scene: Scene = { storage, node: node && { ...node, taints }, pods };
          const name = [a, b, c, d, e].join(", ");
          const gone = { ...rabbit({ ...scene, storage: {} }), retired: true, missing: true };
          return [
            { name, rabbit: rabbit(scene), policy },
            { name: `no Storage, ${name}`, rabbit: gone, policy },
          ];
        }),
      ),
    ),
  ),
);

const isOffered = (action: Action, one: Case) => canAct(action, toRow(one.rabbit, context({}, one.policy)), one.policy);
const doesSomething = (action: Action, one: Case) =>
  acts(planStep(situation(action, { step: { policy: one.policy, operation: undefined } }, one.rabbit), []));
const namesOf = (cases: Case[]) => cases.slice(0, 5).map(({ name }) => name);

test.each(ACTIONS)("%s is offered only where its plan does something", (action) => {
  expect(namesOf(CASES.filter((one) => isOffered(action, one) && !doesSomething(action, one)))).toEqual([]);
});

/** Where an action would act and has no button. */
const LEFT_TO_OTHERS: Partial<Record<Action, (one: Case) => boolean>> = {
  // The action would only clear reason annotations that are left over, which Restore does too.
  enable: (one) => !one.rabbit.disabled && isOffered("restore", one),
  undrain: (one) => !one.rabbit.drained && isOffered("restore", one),
  // The pods that a drain would evict are being evicted by someone else's taint already, or their Node is down.
  drain: ({ name }) => name.endsWith("scoped") && /, (CSI )?drained|half drained, (off|not Ready)/.test(name),
  // The drain has to be complete, and the rabbit on.
  "drain-csi": ({ name }) => /half drained|off|not Ready/.test(name),
};

test.each(ACTIONS)("%s is offered wherever its plan does something", (action) => {
  const missed = CASES.filter((one) => doesSomething(action, one) && !isOffered(action, one));
  expect(namesOf(missed.filter((one) => !LEFT_TO_OTHERS[action]?.(one)))).toEqual([]);
});

test("a drain that has written nothing yet can be stopped with Restore, and with no other button", () => {
  const row = toRow(rabbit(), context());
  const gained = ACTIONS.filter(
    (action) =>
      canAct(action, { ...row, step: { action: "drain", planned: false } }, POLICY) && !canAct(action, row, POLICY),
  );
  expect(gained).toEqual(["restore"]);
});

test("a rabbit that is in a roll is offered no second one", () => {
  expect(canAct("roll", { ...toRow(rabbit(), context()), step: { action: "roll", planned: true } }, POLICY)).toBe(
    false,
  );
});
