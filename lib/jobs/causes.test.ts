import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DRAINED, NOW, slots } from "@/lib/model/rabbits/builders.test-support";
import { jobOnDrainedRemedy } from "@/lib/model/problems/remedies";
import { metadata, minutesAgo, startSite } from "./site.test-support";

beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());

const mount = (node: string, status?: object, more: object = {}) => ({
  metadata: metadata(node, more),
  spec: { node, desiredState: "unmounted" },
  status,
});
const at = (state: string, ready: boolean) => ({ mounts: [{ state, ready }] });

test("equal causes are one line, the worst first, even when each names its own node", async () => {
  const site = startSite();
  const busy = (node: string) => ({ ...at("unmounted", false), error: { debugMessage: `/mnt is busy on\n${node}` } });
  site.parts.clientmounts = [
    ...Array.from({ length: 5000 }, (_, index) => mount(`node${100 + 2 * index}`, at("mounted", true))),
    ...["node1", "node2"].map((node) => mount(node, busy(node))),
    mount("node3", at("unmounted", true)),
    mount("rabbit1"),
  ];
  site.job("PostRun", false, 90);
  const { causes, cause, waitsOn } = await site.detail();
  expect(causes).toMatchObject([
    { kind: "compute", hostlist: "node[1-2]", message: "Failed to unmount: /mnt is busy on NODE" },
    { kind: "rabbit", hostlist: "rabbit1", message: "Has never answered." },
    { kind: "compute", count: 5000, message: "Has not begun to unmount." },
  ]);
  expect(cause).toBe(
    "Waiting 1h 30m for 5,002 computes and rabbit1 to unmount; node1 and node2 report an error; rabbit1 has never answered.",
  );
  expect(waitsOn).toHaveLength(5003);
});

test("in Teardown, a compute that keeps its mount is the cause, and not the rabbits that wait for it", async () => {
  const site = startSite();
  site.parts.clientmounts = [mount("node7", at("unmounted", true), { deletionTimestamp: minutesAgo(80) })];
  site.job("Teardown", false, 90);
  site.servers({ rabbit1: 5, rabbit2: 5 });
  expect((await site.detail()).waitsOn).toMatchObject([{ name: "node7" }]);
});

test("in Teardown, the storage of a persistent file system that the job made holds nothing up", async () => {
  const site = startSite();
  const deleted = { deletionTimestamp: minutesAgo(80) };
  site.parts.nnfnodestorages = [{ metadata: metadata("rabbit1") }, { metadata: metadata("rabbit2", deleted) }];
  site.job("Teardown", false, 90);
  expect((await site.detail()).waitsOn).toMatchObject([{ name: "rabbit2" }]);
});

test("a copy of Lustre belongs to no one rabbit, and still gives NNF's message", async () => {
  const site = startSite();
  const status = { state: "Finished", status: "Failed", message: "no space" };
  site.parts.nnfdatamovements = [{ metadata: metadata("nnf-dm-system"), status }];
  site.job("DataOut", false, 5);
  expect(await site.detail()).toMatchObject({
    stuck: true,
    waitsOn: [],
    causes: [{ kind: null, message: "The copy failed: no space" }],
  });
});

test("a drained rabbit gets the advice that it gets everywhere, before anything that ends the job", async () => {
  const site = startSite(DRAINED);
  site.job("Teardown", false, 90);
  site.servers({ rabbit1: 5 });
  const [first, ...rest] = (await site.detail()).advice;
  expect(first?.text).toContain(jobOnDrainedRemedy({ disabled: false }));
  expect(rest.map(({ command }) => command)).toEqual([
    "flux job raise --type=dws-epilog-timeout f2",
    "warren restore 'rabbit1'",
    "flux post-job-event f2 epilog-finish name=dws-epilog",
  ]);
});

test("free text in an object never reaches a command", async () => {
  const site = startSite();
  site.parts.clientmounts = [{ ...mount("node1"), spec: { node: "a' b", desiredState: "mounted" } }];
  site.job("PreRun", false, 90, { spec: { jobID: "1; date" } });
  expect((await site.detail()).advice.map(({ command }) => command)).toEqual([
    "pdsh -w 'node1' systemctl status nnf-clientmount",
    "flux cancel 1",
  ]);
});

test("Slurm's job gets Slurm's command, and one that is not stuck gets none", async () => {
  const site = startSite();
  site.job("DataOut", false, 90, { spec: { wlmID: "slurm", jobID: 12 } });
  expect((await site.detail()).advice.at(-1)?.command).toBe("scancel --hurry 12");
  site.job("DataOut", false, 1);
  expect((await site.detail()).advice).toEqual([]);
});

test("a hung unmount gets the remedy that saves the data first, and the rabbits that Flux would disable are named", async () => {
  const site = startSite();
  site.parts.clientmounts = [mount("node7", at("unmounted", false))];
  site.job("PostRun", false, 90);
  site.servers({ rabbit1: 5, rabbit2: 5 });
  const texts = (await site.detail()).advice.map(({ text }) => text).join("\n");
  expect(texts).toMatch(
    /To save the data, power off node7.*Flux then disables rabbit\[1-2\], past any limit.*a restore must follow/s,
  );
});

test("a compute that NNF has given up on is not blamed, unless its mount carries an error", async () => {
  const site = startSite({ storage: { computes: [{ name: "node1", status: "Offline" }] } });
  const failed = { ...at("unmounted", false), error: { debugMessage: "busy", severity: "Major" } };
  site.put("systemstatuses", {
    metadata: { name: "default", namespace: "default" },
    data: { nodes: { node2: "Disabled", node3: "Disabled" } },
  });
  site.parts.clientmounts = [mount("node1"), mount("node2"), mount("node3", failed)];
  site.job("PostRun", false, 90);
  expect((await site.detail()).waitsOn).toMatchObject([{ name: "node3", message: "Failed to unmount: busy (Major)" }]);
});

test("in Teardown, the list blames whom the job's page blames", async () => {
  const site = startSite();
  const deleted = { deletionTimestamp: minutesAgo(80) };
  site.parts.clientmounts = [mount("node7", at("unmounted", true), deleted)];
  site.job("Teardown", false, 90);
  site.servers({ rabbit1: 5 });
  expect((await site.detail()).problem).toContain("held up by node7.");
  expect(site.jobs.notesOn("rabbit1").heldUp).toEqual([]);

  site.parts.clientmounts = [];
  site.parts.nnfnodestorages = [{ metadata: metadata("rabbit1") }, { metadata: metadata("rabbit2", deleted) }];
  site.job("Teardown", false, 80);
  site.servers({ rabbit1: 5, rabbit2: 5 });
  expect((await site.detail()).problem, "Lustre's other targets only wait their turn").toContain("held up by rabbit2.");
});

const block = (access: string[], accesses: object) => [
  { metadata: metadata("rabbit1"), spec: { allocations: [{ access }] }, status: { allocations: [{ accesses }] } },
];
const kept = { deletionTimestamp: minutesAgo(80), finalizers: ["flux-framework.readthedocs.io/workflow"] };

test.each([
  ["PreRun", { nnfnodeblockstorages: block(["node1"], {}) }, {}, "Has not attached the storage to node1."],
  ["PostRun", { nnfnodeblockstorages: block([], { node1: {} }) }, {}, "Has not detached the storage from node1."],
  [
    "PostRun",
    {},
    { spec: { dwDirectives: ["#DW container name=c profile=p"] } },
    "A container of the job has not ended.",
  ],
  ["Teardown", {}, { meta: kept }, "NNF is done. Only Flux's finalizer keeps the Workflow."],
])("in %s, a cause is named that no mount shows", async (state, parts, more, message) => {
  const site = startSite();
  Object.assign(site.parts, parts);
  site.job(state, false, 90, more);
  expect((await site.detail()).causes).toMatchObject([{ message }]);
});

test("a copy that has never printed progress is not called stuck", async () => {
  const site = startSite();
  site.parts.nnfdatamovements = [
    { metadata: metadata("rabbit1"), status: { state: "Running", startTime: minutesAgo(80) } },
  ];
  site.job("DataOut", false, 90);
  expect(await site.detail()).toMatchObject({
    stuck: false,
    causes: [{ message: expect.stringContaining("unknown") }],
  });
});

test("a running job is warned of its drained rabbit, and is abandoned after the longest time that a job may run", async () => {
  const site = startSite(DRAINED);
  site.job("PreRun", true, 90);
  site.servers({ rabbit1: 5 });
  expect(await site.detail()).toMatchObject({ stuck: false, warning: "rabbit1 is drained." });
  site.job("PreRun", true, 15 * 1440);
  const { stuckKind, advice } = await site.detail();
  expect([stuckKind, advice.at(-1)?.command]).toEqual([
    "abandoned",
    expect.stringContaining('"desiredState":"Teardown"'),
  ]);
});

test("Flux's word makes a job abandoned only if it is whole, recent and later than the Workflow", async () => {
  const site = startSite();
  const report = { took: 0, partial: false, marksComputes: null, longestLimit: null, jobs: [], nodes: [] };
  site.job("PreRun", true, 90);
  const stuckAfter = (more: object) => (site.stuck(), site.jobs.flux.take({ ...report, ...more }), site.stuck());
  expect(stuckAfter({})).toBeNull();
  await vi.advanceTimersByTimeAsync(1000);
  expect([stuckAfter({ partial: true }), stuckAfter({ jobs: [["1", null, null, null]] }), stuckAfter({})]).toEqual([
    null,
    null,
    "abandoned",
  ]);

  await vi.advanceTimersByTimeAsync(1000);
  const told = vi.fn();
  site.jobs.on("changed", told).on("touched", told).flux.take(report);
  await vi.advanceTimersByTimeAsync(59_000);
  expect(told, "a report that changes nothing").not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2000);
  expect([site.stuck(), site.jobs.flux.status().state]).toEqual([null, "silent"]);
});

test("a dead drive on the rabbit that holds a job is named", async () => {
  const site = startSite({ storage: { drives: slots([1, 7, 13]) } });
  site.job("Setup", false, 90);
  site.servers({ rabbit1: 0 });
  expect((await site.detail()).advice[0]?.text).toMatch(/^rabbit1: 15 of 16 drives .* may be the cause/);
});
