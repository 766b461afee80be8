import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ApiError } from "@/lib/cluster/errors";
import { systemClock } from "@/lib/common/clock";
import { ago, pod, rabbit, type Scene } from "@/lib/model/rabbits/builders.test-support";
import { bundleOfRabbit } from "./bundle";

const SECRET = "api_key=hunter2";
const asMany = (limit = 0) => Array.from({ length: limit }, () => ({ reason: SECRET }));

async function bundleOf(scene: Scene) {
  const problem = { text: "It is hot", since: ago(1), jobs: [], notes: [{ time: ago(1), by: "ann", text: SECRET }] };
  const needs = {
    api: {
      read: () => Promise.resolve({ metadata: {}, items: [] }),
      open: () => Promise.reject(new ApiError(400, { message: 'previous terminated container "a" not found' })),
    },
    cluster: { listWhole: () => Promise.resolve([]) },
    clock: systemClock,
    history: { outages: () => [], timesInFleet: () => new Map(), gaps: () => [] },
    record: { page: (_: object, limit: number) => ({ entries: asMany(limit) }) },
    problems: {
      get: () => undefined,
      ofRabbit: () => [problem],
      closedIn: (_: object, { limit }: { limit: number }) => asMany(limit),
    },
  } as unknown as Parameters<typeof bundleOfRabbit>[0];
  return gunzipSync(
    await bundleOfRabbit(needs, { api: needs.api, caller: {} }, rabbit(scene), { reason: SECRET }),
  ).toString();
}

test("a bundle names what is cut or gone, and not the previous log of a container that never ended", async () => {
  const bundle = await bundleOf({ pods: [pod("dm-worker", { containers: ["a"], restarts: 1 })] });
  expect(/Left out:\n([^\0]*)\n/.exec(bundle)?.[1]?.split("\n")).toEqual([
    "The older entries of closed-problems.json, which has the newest 500.",
    "The older entries of record.json, which has the newest 500.",
    "rabbit1 has no nnf-node-manager pod, and so no log of it.",
  ]);
  expect(await bundleOf({ unreadable: ["pods"] })).toContain("The logs of rabbit1, as pods cannot be read.");
});

test("a secret goes from a note, the summary and the record", async () => {
  const bundle = await bundleOf({});
  expect([bundle.includes("ann: api_key=[removed]"), bundle.includes("hunter2")]).toEqual([true, false]);
});
