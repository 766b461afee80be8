import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  ago,
  fileSystem,
  indexOf,
  nnfNode,
  node,
  pod,
  servers,
  storage,
  workflow,
} from "@/lib/model/rabbits/builders.test-support";
import type { Kind, Objects } from "./objects";
import { joinRabbit } from "@/lib/model/rabbits/rabbit";

const NAMES = ["rabbit1", "rabbit2", "rabbit3"];
const name = fc.constantFrom(...NAMES);
const owner = fc.constantFrom("a", "b");
const hosts = fc.subarray(["c1", "c2"]);
const flag = fc.boolean();

const OBJECTS: { [K in Kind]: fc.Arbitrary<Objects[K]> } = {
  storages: fc
    .tuple(name, hosts)
    .map(([key, all]) => storage({ key, computes: all.map((name) => ({ name, status: "Ready" })) })),
  nodes: fc.record({ key: name, cordoned: flag }).map(node),
  nnfnodes: fc.record({ key: name, fenced: flag, allocated: fc.nat(1) }).map(nnfNode),
  pods: fc
    .record({ name: owner, node: name, graceEnds: fc.constantFrom(null, ago(5)) })
    .map((fields) => pod("job", fields)),
  daemonsets: fc
    .constantFrom("node-manager", "csi", "other")
    .map((role) => ({ key: "nnf/set", role, nodeSelector: {}, tolerations: [] })),
  workflows: fc.tuple(owner, fc.constantFrom("PreRun", "Teardown")).map(([job, state]) => workflow(job, { state })),
  servers: fc
    .tuple(fc.constantFrom("workflow", "persistent", "system"), owner, fc.dictionary(name, fc.nat(1)))
    .map((fields) => servers(...fields)),
  computes: fc.record({ key: owner.map((job) => `default/${job}`), hosts: fc.subarray(["c1", "c2", "rabbit2"]) }),
  persistentstorageinstances: fc
    .tuple(owner, fc.subarray(["a", "b"]), fc.subarray(["a", "b", "a-0"]))
    .map((fields) => fileSystem(...fields)),
  systemconfigurations: fc
    .array(fc.tuple(name, hosts), { maxLength: 3 })
    .map((pairs) => ({ key: "default/default", computes: new Map(pairs) })),
};

test("a change names every rabbit whose join it alters", () => {
  const change = fc.oneof(
    ...(Object.keys(OBJECTS) as Kind[]).map((kind) =>
      fc.record({ kind: fc.constant(kind), object: OBJECTS[kind] as fc.Arbitrary<Objects[Kind]>, chance: fc.nat(4) }),
    ),
  );
  const namesThem = fc.property(fc.array(change, { maxLength: 80, size: "max" }), (changes) => {
    const index = indexOf();
    const fleet = () => NAMES.map((rabbit) => joinRabbit(index, rabbit));
    for (const { kind, object, chance } of changes) {
      const before = fleet();
      const named = chance === 0 ? index.remove(kind, object.key) : index.put(kind, object);
      const after = fleet();
      expect(
        NAMES.filter((rabbit, at) => !named.includes(rabbit) && !isDeepStrictEqual(before[at], after[at])),
      ).toEqual([]);
    }
  });
  fc.assert(namesThem, { seed: 1, numRuns: 400 });
});

test("a job's change names only its own rabbits", () => {
  const index = indexOf({ jobs: ["j"], more: { storages: [storage({ key: "rabbit2" })] } });
  expect(index.put("workflows", workflow("j", { state: "PostRun" }))).toEqual(["rabbit1"]);
});
