import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DRAINED, NOW, slots } from "@/lib/model/rabbits/builders.test-support";
import { CONTROLLER_DOWN, jobOnDrainedRemedy } from "@/lib/model/problems/remedies";
import { metadata, minutesAgo, NODES, startSite } from "@/lib/record/jobs/site.test-support";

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

test("a drained rabbit gets the advice that it gets everywhere, and nothing that ends the job", async () => {
  const site = startSite(DRAINED);
  site.job("Teardown", false, 90);
  site.servers({ rabbit1: 5 });
  const [first, ...rest] = (await site.detail()).advice;
  expect(first?.text).toContain(jobOnDrainedRemedy({ disabled: false }));
  expect(rest).toEqual([]);
});

test("free text in an object never reaches a command", async () => {
  const site = startSite();
  site.parts.clientmounts = [{ ...mount("node1"), spec: { node: "a' b", desiredState: "mounted" } }];
  site.job("PreRun", false, 90, { spec: { jobID: "1; date" } });
  expect((await site.detail()).advice.map(({ command }) => command)).toEqual([
    "pdsh -w 'node1' systemctl restart nnf-clientmount",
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
  expect(site.jobs.insightOn("rabbit1").heldUp).toEqual([]);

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
    expect.stringContaining('"desiredState":"PostRun"'),
  ]);
});

test("Flux's word makes a job abandoned only if it is whole, recent and later than the Workflow", async () => {
  const site = startSite();
  const report = { took: 0, partial: false, marksComputes: null, longestLimit: null, jobs: [], nodes: NODES };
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
  expect((await site.detail()).advice[0]?.text).toMatch(
    /^rabbit1: A drive in slot 1, 7 or 13 is dead.* may be the cause/,
  );
});

const target = (label: string, storage: Record<string, [allocationSize: number, ready: boolean]>) => ({
  spec: { label, storage: Object.keys(storage).map((name) => ({ name })) },
  status: {
    label,
    storage: Object.fromEntries(
      Object.entries(storage).map(([name, [allocationSize, ready]]) => [name, { allocationSize, ready }]),
    ),
  },
});

test.each([
  ["the MGT's has no block storage", [0, false], [0, false], [5, false], "rabbit1"],
  ["the MGT is not made", [5, false], [5, false], [5, false], "rabbit1"],
  ["an OST's has no block storage, for which the MGT waits too", [5, false], [5, false], [0, false], "rabbit2"],
  ["an OST is not made, for which OST0 waits", [5, true], [5, false], [5, false], "rabbit2"],
] as const)("in a Lustre Setup, one rabbit is blamed when %s", async (_what, mgt, ost0, ost1, blamed) => {
  const site = startSite();
  const sets = [target("ost", { rabbit1: [...ost0], rabbit2: [...ost1] }), target("mgtmdt", { rabbit1: [...mgt] })];
  site.job("Setup", false, 90);
  site.put("servers", {
    spec: { allocationSets: sets.map(({ spec }) => spec) },
    status: { allocationSets: sets.map(({ status }) => status) },
  });
  expect((await site.detail()).waitsOn).toMatchObject([{ name: blamed }]);
});

test("a Setup of which no rabbit has heard is the controller's, whether or not that is known to be down", async () => {
  const site = startSite();
  site.job("Setup", false, 90);
  site.put("servers", { spec: { allocationSets: [{ storage: [{ name: "rabbit1" }] }] }, status: { ready: false } });
  expect(await site.detail()).toMatchObject({ waitsOn: [], cause: expect.stringContaining("NNF to ask its rabbits") });
});

test.each(["Setup", "PreRun", "PostRun", "Teardown"])(
  "in %s, a controller that is down is the one cause, until it is back",
  async (state) => {
    const site = startSite();
    const controller = (readyReplicas: number) => site.put("deployments", { status: { readyReplicas } });
    site.parts.clientmounts = [mount("rabbit1")];
    site.job(state, false, 90);
    site.servers({ rabbit1: 0 });
    controller(0);
    const { problem, waitsOn, advice } = await site.detail();
    expect([problem, waitsOn, site.jobs.insightOn("rabbit1").heldUp]).toEqual([CONTROLLER_DOWN, [], []]);
    expect(advice.map(({ cost }) => cost)).toEqual(["nothing", "nothing"]);
    controller(1);
    await vi.advanceTimersByTimeAsync(4 * 60_000);
    expect(await site.detail(), "it has every job to catch up on").toMatchObject({ stuck: false, advice: [] });
    await vi.advanceTimersByTimeAsync(2 * 60_000);
    expect(site.jobs.insightOn("rabbit1").heldUp).toEqual(["f2"]);
  },
);

test("the list names the compute that the page names, with nobody having opened that", async () => {
  const site = startSite();
  site.parts.clientmounts = [mount("node7", at("mounted", true))];
  site.job("PostRun", false, 90);
  await vi.advanceTimersByTimeAsync(1000);
  expect(site.jobs.entries()?.[0]?.view.problem).toBe("It has stopped making progress. It is held up by node7.");
});

test("a fenced compute is the cause, and not one that NNF has given up on", async () => {
  const site = startSite({ storage: { computes: [{ name: "node1", status: "Fenced" }] } });
  site.parts.clientmounts = [mount("node1", at("mounted", true))];
  site.parts.nnfaccesses = [{ metadata: metadata("default"), status: { error: { debugMessage: "fenced: [node1]" } } }];
  site.job("PostRun", false, 90);
  site.put("computes", { data: [{ name: "node1" }] });
  const { waitsOn, advice } = await site.detail();
  expect(waitsOn).toMatchObject([{ name: "node1", message: expect.stringMatching(/^Is fenced.*fenced: \[node1\]$/) }]);
  expect(advice[0]?.command).toContain("fence-recorder/responses");
  expect(JSON.stringify(advice)).not.toMatch(/power off|stop flux/);
});

test("an error that only an NnfAccess or a driver has is shown", async () => {
  const site = startSite();
  site.parts.nnfaccesses = [{ metadata: metadata("default"), status: { error: { debugMessage: "no lock" } } }];
  const drivers = [{ watchState: "PostRun", message: "could not unmount", error: "\u001b[31mdevice is busy\u001b[0m" }];
  site.job("PostRun", false, 90, { status: { status: "DriverWait", drivers } });
  expect(await site.detail()).toMatchObject({
    problem: "It has stopped making progress. Failed to unmount: no lock",
    message: "could not unmount: device is busy",
    causes: [{ kind: null, message: "Failed to unmount: no lock" }],
  });
});

test("a copy that never started has not stopped reporting", async () => {
  const site = startSite();
  site.parts.nnfdatamovements = [{ metadata: metadata("rabbit1") }];
  site.job("DataIn", false, 90);
  expect((await site.detail()).problem).toBe("A copy has never started. It is held up by rabbit1.");
});
