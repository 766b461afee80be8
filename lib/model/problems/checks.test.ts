import { expect, test } from "vitest";
import {
  ago,
  context,
  DISABLED,
  DRAINED,
  fileSystem,
  NNF_PODS,
  nnfNode,
  OFF,
  pod,
  POLICY,
  rabbit,
  type Scene,
  servers,
  slots,
  SLURM_TAINT,
  warrenAnnotations,
} from "@/lib/model/rabbits/builders.test-support";
import { fittedDrives, slotsOf } from "@/lib/model/hardware/drives";
import { DRAIN_TAINTS, OUT_OF_SERVICE_KEY } from "@/lib/model/pods/taints";
import { toDetail, toRow } from "@/lib/model/rabbits/views";
import { contextOf, problemsOn } from "./looks.test-support";

const problemsIn = (scene: Scene, given = context()) => contextOf(scene, given).problems;
const rowOf = (scene: Scene) => toRow(rabbit(scene), contextOf(scene));
const detailOf = (scene: Scene) => toDetail(rabbit(scene), contextOf(scene));
const said = (scene: Scene, given = context()) =>
  problemsIn(scene, given).map(({ text, remedy }) => `${text}. ${remedy}`);

const unheard = (seconds: number): Scene => ({
  storage: { disabled: true, status: "Ready", stateWriter: { manager: "kubectl-patch", time: ago(seconds) } },
});
const flux = {
  annotations: { disable_date: "2025-03-01 10:00:00.1" },
  stateWriter: { manager: "OpenAPI-Generator", time: null },
};

test.each<[string, Scene, string[]]>([
  ["in service", {}, []],
  ["drained and powered off", { ...DRAINED, node: { taints: DRAIN_TAINTS, ...OFF } }, []],
  ["no Node", { node: null }, ["ready-without-node"]],
  ["Nodes unreadable", { unreadable: ["nodes"] }, []],
  ["drained under a job", { ...DRAINED, jobs: ["j"] }, ["job-on-drained"]],
  ["Slurm Bridge's taint", { node: { taints: [SLURM_TAINT] } }, ["nnf-kept-off"]],
  [
    "a new Node",
    { storage: { annotations: warrenAnnotations("drain", "admin", 600) }, node: { uid: "new" } },
    ["lost-drain"],
  ],
  ["an undrain that left its annotations", { storage: { annotations: warrenAnnotations("drain", "admin", 600) } }, []],
  ["a status just about to follow", unheard(2), []],
  ["a status that does not follow", unheard(60), ["status-lags"]],
  ["fenced", { storage: { status: "Degraded", rebootRequired: true } }, ["reboot-required"]],
  ["offline", { node: OFF }, ["offline"]],
  ["failed", { storage: { status: "Failed" } }, ["unhealthy"]],
  ["disabled by Flux", { storage: { disabled: true, ...flux } }, ["disabled-by-flux"]],
  ["a pod in its grace period", { pods: [...NNF_PODS, pod("job", { graceEnds: ago(-5) })] }, []],
  ["a pod past it", { pods: [...NNF_PODS, pod("job", { graceEnds: ago(5) })] }, ["lingering-pods"]],
  ["a drive", { storage: { drives: [{ slot: "3", status: "Failed" }] } }, ["failed-drive"]],
  ["a link", { storage: { computes: [{ name: "c1", status: "Offline" }] } }, ["failed-link"]],
])("%s", (_, scene, codes) => {
  expect(problemsIn(scene).map(({ code }) => code)).toEqual(codes);
});

const withOffline = (offline: number[], remembered: number[] = []): Scene => ({
  storage: { drives: slots(offline) },
  more: {
    nnfnodes: [
      nnfNode({
        lostDrives: remembered.map((slot) => ({ slot: String(slot), status: "Offline", serialNumber: `OLD${slot}` })),
      }),
    ],
  },
});

test.each<[string, Scene, string | undefined, number]>([
  ["two empty slots", withOffline([1, 13]), undefined, 16],
  ["two other empty slots", withOffline([7, 18]), undefined, 16],
  ["a drive replaced by one in another slot", withOffline([7, 13], [7]), undefined, 16],
  ["18 drives", withOffline([]), undefined, 18],
  ["no report yet", { storage: { drives: [] } }, undefined, 0],
  ["a dead drive", withOffline([1, 7, 13], [7]), "The drive in slot 7 is dead", 16],
  ["one that NNF has forgotten", withOffline([1, 7, 13]), "A drive in slot 1, 7 or 13 is dead", 16],
  ["one of each", withOffline([1, 2, 7, 13], [2]), "2 drives are dead", 16],
  ["16 slots", { storage: { drives: slots([7]).slice(0, 16) } }, "The drive in slot 7 is dead", 16],
  ["slots that are not reported", { storage: { drives: slots([]).slice(0, 15) } }, "1 drive is missing", 15],
  ["two that are known", withOffline([1, 2, 7, 13], [2, 7]), "The drives in slots 2 and 7 are dead", 16],
])("drives: %s", (_, scene, problem, fitted) => {
  expect(rowOf(scene).problems.map(({ text }) => text)).toEqual(problem ? [problem] : []);
  expect(rowOf(scene).inService).toBe(true);
  expect(fittedDrives(rabbit(scene))).toHaveLength(fitted);
});

test.each<[Scene, string]>([
  [withOffline([1, 7, 13], [7]), "Serial number: OLD7. It is 1 short of its 16 drives."],
  [withOffline([1, 2, 7, 13], [2, 7]), "Serial numbers: OLD2 in slot 2 and OLD7 in slot 7. It is 2 short"],
  [withOffline([1, 2, 3, 4, 13], [2]), "Only 13 drives work, so allocations fail. Serial number: OLD2."],
])("the remedy has the serial numbers that the line leaves out %#", (scene, words) => {
  expect(said(scene)[0]).toContain(words);
});

test("a blank slot is called empty only when no drive is unaccounted for", () => {
  const blanks = (scene: Scene) =>
    slotsOf(rabbit(scene)).flatMap(({ status, holds }) => (status === "Ready" ? [] : holds));
  expect(blanks(withOffline([1, 7, 13], [7]))).toEqual(["nothing", "drive", "nothing"]);
  expect(blanks(withOffline([1, 7, 13]))).toEqual(["unknown", "unknown", "unknown"]);
});

test("a drive that is starting is not lost", () => {
  const drives = slots().map((drive) => (drive.slot === "2" ? { slot: "2", status: "Starting" } : drive));
  expect(said({ storage: { drives } })).toEqual([]);
});

test("capacity is the NnfNode's total, and use is what the Servers hold now", () => {
  const more = {
    nnfnodes: [nnfNode({ capacity: 2700 })],
    servers: [servers("system", "swap", { rabbit1: 7, rabbit2: 9 })],
  };
  expect(rowOf({ jobs: ["a", "b"], more })).toMatchObject({ capacity: 2700, allocated: 207 });
});

const noManager = { pods: NNF_PODS.slice(1) };
const outOfService = { taints: [{ key: OUT_OF_SERVICE_KEY, value: "nodeshutdown", effect: "NoExecute" }] };

test.each<[string, Scene, string, string]>([
  ["13 drives", withOffline([1, 2, 3, 4, 13]), "failed-drive", "Allocations fail below 14 drives"],
  ["no node manager", noManager, "nnf-not-running", "nnf-node-manager is not running"],
  ["Slurm Bridge's taint", { ...noManager, node: { taints: [SLURM_TAINT] } }, "nnf-kept-off", "add a toleration"],
  ["the out-of-service taint", { ...noManager, node: outOfService }, "nnf-kept-off", "Only a person removes"],
])("a rabbit that reads Ready with %s is not in service", (_, scene, code, words) => {
  expect(rowOf(scene)).toMatchObject({
    status: "Ready",
    states: ["unhealthy"],
    inService: false,
    computesAffected: 1,
    problems: [{ code, urgent: true }],
  });
  expect(said(scene)[0]).toContain(words);
});

test("the out-of-service taint is named on a rabbit that is out, too", () => {
  expect(said({ ...DISABLED, node: outOfService })).toEqual([
    expect.stringContaining(`run: kubectl taint nodes rabbit1 ${OUT_OF_SERVICE_KEY}-`),
  ]);
});

test("a fenced compute and a lost link each get their own words, and the site's own remedy", () => {
  const computes = ["Offline", "Offline", "Fenced", "Ready"].map((status, at) => ({ name: `node${at + 1}`, status }));
  expect(said({ storage: { computes } })).toEqual([
    expect.stringMatching(/^No PCIe link to node\[1-2\]\..*run: flux resource drain -i 'node\[1-2\]'; .*eventlog/),
    expect.stringMatching(/^GFS2 fencing has cut node3 off.*response file.*on rabbit1, run: grep .*node3.* rm$/),
  ]);
  const soft = said({ storage: { computes } }, context({}, { ...POLICY, fluxMarksComputes: "badrabbit" }));
  expect(soft[0]).toContain("badrabbit");
  expect(soft.join()).not.toContain("undrain");
});

test("a pod with a finalizer neither goes at power-on nor can be cleared", () => {
  const plain = pod("dm-worker", { graceEnds: ago(5) });
  const held = pod("job", { graceEnds: ago(5), finalizers: ["example.com/hold"] });
  const detail = (...pods: (typeof plain)[]) => detailOf({ ...DISABLED, node: OFF, pods });
  const finalizer = "It stays until the controller that set the finalizer example.com/hold removes it.";
  expect(detail(plain).problems[0]?.remedy).toBe("It will go at power-on, or you can clear it.");
  expect(detail(held).problems[0]?.remedy).toBe(finalizer);
  expect(detail(plain, held).problems[0]?.remedy).toBe(`You can clear 1 of them, but not job. ${finalizer}`);
  expect(detail(plain, held).pods?.map(({ clearable }) => clearable)).toEqual([true, false]);
});

test.each([false, true])("a job on a drained rabbit gets one piece of advice (disabled: %j)", (disabled) => {
  const { nextStep, problems } = detailOf({ ...DRAINED, storage: { disabled }, jobs: ["j"] });
  expect(nextStep).toContain(problems[0]?.remedy);
});

test("a taint that NNF's pods tolerate keeps nothing off, even where their DaemonSets cannot be read", () => {
  const pods = NNF_PODS.map((running) => ({ ...running, tolerations: [{ operator: "Exists" }] }));
  const row = rowOf({ pods, node: { taints: [SLURM_TAINT] }, unreadable: ["daemonsets"] });
  expect(row).toMatchObject({ inService: true, problems: [] });
});

test("a dead drive can wait, unless a file system on the rabbit has a degraded RAID", () => {
  const holding = (state: string) =>
    said({
      storage: { drives: slots([1, 2, 3]) },
      fileSystem: "data",
      more: { persistentstorageinstances: [{ ...fileSystem("data"), state }] },
    });
  expect(holding("Active")).toEqual([expect.stringContaining("When it suits")]);
  expect(holding("Degraded")).toEqual([expect.stringMatching(/soon, as another failure may lose the data of data\.$/)]);
});

test("a rabbit that Flux disabled gets one piece of advice", () => {
  const annotations = { disable_reason: "timed out", disable_date: "2025-03-02 10:00:00.1" };
  const storage = { disabled: true, annotations, stateWriter: { manager: "OpenAPI-Generator", time: ago(60) } };
  const { nextStep, problems } = detailOf({ storage });
  expect(problems).toMatchObject([{ code: "disabled-by-flux" }]);
  expect(nextStep).toContain(problems[0]?.remedy);
});

test.each([
  ["Disabled", /^The drive in slot 7 is worn out or read-only\..*Allocations still work/],
  ["Failed", /^The drive in slot 7 gave a SMART warning.*check the cooling/],
])("a drive that SMART has marked %s is not called lost", (status, words) => {
  const drives = slots().map((drive) => (drive.slot === "7" ? { ...drive, status } : drive));
  expect(said({ storage: { drives } })).toEqual([expect.stringMatching(words)]);
});

test("with no report, a compute that Flux gave up on with its rabbit stays a problem after the restore", () => {
  const withGivenUp = (givenUp: string[]) => ({
    jobInsight: { heldUp: [], unread: new Set(), leftovers: [], givenUp: new Set(givenUp) },
  });
  const unmounts = (scene: Scene, more: object) =>
    problemsOn(rabbit(scene), more).filter(({ code }) => code === "failed-unmount");
  expect(unmounts({}, withGivenUp(["rabbit1-compute"])), "one that is only down").toEqual([]);
  const problems = unmounts({ storage: { disabled: true, ...flux } }, withGivenUp(["rabbit1-compute"]));
  expect(unmounts({}, { ...withGivenUp(["rabbit1-compute"]), problems })).toMatchObject([{ seen: true, closed: null }]);
  expect(unmounts({}, { ...withGivenUp([]), problems }), "a restart of Flux forgets it").toMatchObject([
    { seen: false, closed: null },
  ]);
});

test("a pod that goes before Warren's own drain shows in the cache is no problem", () => {
  expect(problemsIn(noManager, context({ lagsOwnWrite: true }))).toEqual([]);
});
