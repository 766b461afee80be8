import { expect, test } from "vitest";
import { indexOf, POLICY, rabbitIn } from "@/lib/model/rabbits/builders.test-support";
import { RabbitReader } from "./rabbit-reader";
import { Situations } from "./situations";
import { vetoFor } from "./veto";

const FAULT = { code: "failed-drive", harm: "stops-jobs", seen: true, parts: ["3"], remedy: "Replace it." };

/** Decides on a restore's write with one fault open, and tells whether it is vetoed after a change to what is known. */
function isVetoedAfter(change) {
  const index = indexOf({});
  index.put("nnfnodes", { key: "rabbit1", resourceVersion: "6", status: "Ready" });
  const known = { faults: [FAULT], index };
  const task = { action: "restore" };
  const step = { id: 1, rabbit: "rabbit1", task, state: "running", begunAt: "", operation: { request: task } };
  const parts = {
    clock: { now: () => 0, elapsed: () => 0 },
    settings: { ...POLICY, drainBuffer: 0 },
    cache: { live: true, index, rabbit: () => rabbitIn(index) },
    operations: { current: () => step, activeOn: () => [step] },
    memories: { quietFor: () => null },
    history: { openCauses: () => [] },
    problems: { ofRabbit: () => known.faults },
  };
  const waitingList = { waitOf() {}, atOnceWaitOf() {} };
  const needs = {
    ...parts,
    rabbitReader: new RabbitReader(parts),
    situations: new Situations(parts),
    queue: {},
    waitingList,
  };
  const isVetoed = vetoFor(needs, step, { change: { kind: "enable" } }, rabbitIn(index), { endedAt: 0 });
  change(known);
  return isVetoed();
}

test.each([
  ["nothing changes", [FAULT], false],
  ["a remedy is reworded", [{ ...FAULT, remedy: "It is on its way back." }], false],
  ["a fault becomes urgent", [{ ...FAULT, urgent: true }], false],
  ["another drive fails", [{ ...FAULT, parts: ["3", "4"] }], true],
  ["a fault goes out of sight", [{ ...FAULT, seen: false }], true],
  ["another fault opens", [FAULT, { ...FAULT, code: "offline" }], true],
])("a restore's write is vetoed only for what a person must accept: %s", (_change, faults, isVetoed) => {
  expect(isVetoedAfter((known) => (known.faults = faults))).toBe(isVetoed);
});

test.each(["storages", "nodes", "nnfnodes"])("a restore reads again once the watch has newer %s", (kind) => {
  const watchNewer = ({ index }) => index.put(kind, { ...index.tables[kind].get("rabbit1"), resourceVersion: "9000" });
  expect(isVetoedAfter(watchNewer)).toBe(true);
});
