// Three Warrens on one cluster, interleaved at random, while jobs land, nodes fail and people put rabbits back.
import { expect, test } from "vitest";
import { ModelCluster, NAMES } from "./model-cluster.test-support";
import { ModelWarren, type Safeguards } from "./model-warren.test-support";

const ALL_ON: Safeguards = { lease: true, freshRead: true, settle: true };
const SEEDS = Array.from({ length: 25 }, (_, at) => at + 1);
const TICK = 100;

function simulate(seed: number, safeguards: Safeguards) {
  let state = seed;
  const random = () => (state = (state * 48_271) % (2 ** 31 - 1)) / 2 ** 31;
  const pick = <Item>(items: readonly Item[]) => items[Math.floor(random() * items.length)] as Item;

  const cluster = new ModelCluster();
  const warrens = [1, 2, 3].map(() => new ModelWarren(cluster, safeguards));
  function tick(milliseconds: number) {
    cluster.pass(milliseconds);
    pick(warrens).process.next();
  }
  function ask(name: string) {
    const source = pick(["warren", "rule"] as const);
    const action = pick(["drain", "drain", "disable", source === "rule" ? "disable" : "cordon"] as const);
    const force = source === "warren" && action === "drain" && random() < 0.2;
    pick(warrens).ask(name, { action, source, actor: source, force, override: false });
  }
  function putBack(name: string) {
    cluster.putBack(name);
    for (const { steps } of warrens) steps.delete(name);
  }
  const events: [chance: number, happen: (name: string) => void][] = [
    [0.08, ask],
    [0.2, (name) => cluster.placeJob(name)],
    [0.3, (name) => cluster.endJob(name)],
    [0.02, (name) => cluster.setPower(name, random() < 0.75)],
    [0.025, putBack],
  ];

  for (let count = 0; count < 900; count++) {
    for (const [chance, happen] of events) if (random() < chance) happen(pick(NAMES));
    tick(TICK);
  }

  const waiting = () => warrens.flatMap(({ steps }) => [...steps]);
  /** Runs on with no new trouble, until only steps that a full group holds are left. */
  function calmDown() {
    const couldGo = () => waiting().some(([name, { request }]) => !cluster.isFullFor(name, request));
    for (const name of NAMES) cluster.endJob(name);
    for (let count = 0; count < 2000 && couldGo(); count++) tick(3 * TICK);
    if (couldGo()) cluster.violations.add("a step that could go did not");
  }
  calmDown();
  for (const name of NAMES) cluster.setPower(name, true);
  // Each round frees every slot, so it finishes one rabbit at least.
  for (const _ of NAMES) {
    for (const name of NAMES) if (!waiting().some(([rabbit]) => rabbit === name)) cluster.putBack(name);
    calmDown();
  }
  if (waiting().length > 0) cluster.violations.add("a step never finished");
  return { violations: [...cluster.violations], history: warrens.flatMap(({ history }) => history) };
}

test("limits hold, no job is evicted without force, and all that can go does", { timeout: 60_000 }, () => {
  const runs = SEEDS.map((seed) => ({ seed, ...simulate(seed, ALL_ON) }));
  expect(runs.flatMap(({ seed, violations }) => violations.map((violation) => ({ seed, violation })))).toEqual([]);
  // The runs must reach the races to say anything about them, and no step may end as failed or cancelled.
  const happened = new Set(runs.flatMap(({ history }) => history));
  expect([...happened].sort().join(" ")).toBe(
    "clear-drain-note conflict cordon disable done drain lift note-drain stop-jobs",
  );
});

test.each<[keyof Safeguards, string]>([
  ["lease", "past a limit"],
  ["lease", "a rule past a limit"],
  ["freshRead", "past a limit"],
  ["settle", "NoExecute under a job"],
])("with %s off, the model finds: %s", { timeout: 60_000 }, (safeguard, violation) => {
  expect(SEEDS.some((seed) => simulate(seed, { ...ALL_ON, [safeguard]: false }).violations.includes(violation))).toBe(
    true,
  );
});
