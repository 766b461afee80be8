// What becomes of a problem from one run of its check to the next.
import { expect, test } from "vitest";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import {
  ago,
  context,
  DRAINED,
  NNF_PODS,
  nnfNode,
  NOW,
  OFF,
  pod,
  rabbit,
  type Scene,
  slots,
  SLURM_TAINT,
  warrenAnnotations,
} from "@/lib/model/rabbits/builders.test-support";
import { toDetail } from "@/lib/model/rabbits/views";
import { gravityOf, raised, withNote } from "./advance";
import { troubleFrom } from "./dependents";
import { problemsOn } from "./looks.test-support";
import type { Problem } from "./problem";

const DAY = 86_400_000;
const byAlice = {
  disabled: true,
  status: "Disabled",
  annotations: warrenAnnotations("disable", "alice", 30),
  stateWriter: { manager: "warren", time: ago(30) },
};
const disabled = (scene: Scene): Scene => ({ ...scene, storage: { ...scene.storage, ...byAlice } });
const drained = (scene: Scene): Scene => ({
  ...scene,
  ...DRAINED,
  storage: { ...scene.storage, status: "Drained" },
  node: { ...scene.node, taints: [...(scene.node?.taints ?? []), ...DRAIN_TAINTS] },
});
const off = (scene: Scene): Scene => ({ ...scene, node: { ...scene.node, ...OFF } });
const switchedOff = { node: { conditions: [{ ...OFF.conditions[0], since: ago(10) }] } };
const dead = (...more: number[]): Scene => ({ storage: { drives: slots([1, 13, ...more]) } });
const nnfSays = (status: string): Scene => ({ storage: { status }, more: { nnfnodes: [nnfNode({ status })] } });
const WELL = nnfSays("Ready");
const link = (status: string): Scene => ({ storage: { computes: [{ name: "rabbit1-compute", status }] } });

/** A scene, a scene with more facts, or "ack". */
type Step = unknown;

/** Each problem's status after each step, such as "offline urgent", "offline known unseen" or "offline closed". */
function story(...steps: Step[]) {
  let problems: Problem[] = [];
  const told = steps.map((step) => {
    const open = problems.filter(({ closed }) => !closed);
    if (step === "ack") {
      const ack = { by: "bob", note: "seen", since: ago(0), until: null };
      problems = open.map((problem) => ({ ...problem, ack: { ...ack, covers: gravityOf(problem) } }));
    } else {
      const [scene, more] = Array.isArray(step) ? step : [step, {}];
      problems = problemsOn(rabbit(scene), { ...more, problems: open });
    }
    const status = ({ code, closed, ack, urgent, seen }: Problem) =>
      [code, closed ? "closed" : ack ? "known" : urgent ? "urgent" : "open", ...(seen ? [] : ["unseen"])].join(" ");
    return problems.map(status).join(", ");
  });
  return { told, problems };
}

const manager = (health: object): Scene => ({ pods: [pod("node-manager", health), ...NNF_PODS.slice(1)] });
const LOOPING = manager({ ready: false, waiting: "CrashLoopBackOff" });

const FAULTS: [code: string, scene: Scene][] = [
  ["unhealthy", nnfSays("Failed")],
  ["nnf-not-running", { pods: NNF_PODS.slice(1) }],
  ["nnf-kept-off", { pods: [], node: { taints: [SLURM_TAINT] } }],
  ["crash-loop", LOOPING],
  ["failed-drive", dead(2, 3, 4)],
  ["offline", off({})],
  ["ready-without-node", { node: null }],
  ["reboot-required", { more: { nnfnodes: [nnfNode({ fenced: true })] } }],
];

test.each(FAULTS)(
  "%s is known once the rabbit is disabled, urgent again if it is enabled, and closes when mended",
  (code, scene) => {
    const { told, problems } = story(scene, disabled(scene), scene, disabled(scene), disabled(WELL));
    expect(told).toEqual(["urgent", "known", "urgent", "known", "closed"].map((status) => `${code} ${status}`));
    expect(problems).toMatchObject([{ notes: [{ by: "alice", text: "bad drive" }], closed: { by: null } }]);
  },
);

test.each(FAULTS)("%s under the job of a disabled rabbit is urgent, and keeps the job", (code, scene) => {
  const { told, problems } = story(disabled({ jobs: ["j"] }), disabled({ ...scene, jobs: ["j"] }), disabled(scene));
  // A disabled rabbit does not read Ready.
  const found = code === "ready-without-node" ? "no-node" : code;
  expect(told).toEqual(["", `${found} urgent`, `${found} open`]);
  expect(problems[0]?.jobs).toEqual(["j"]);
});

test.each<[string, Scene, (scene: Scene) => Step]>([
  ["unhealthy", nnfSays("Failed"), () => drained(WELL)],
  ["unhealthy", nnfSays("Failed"), () => disabled({ unreadable: ["nnfnodes"] })],
  ["unhealthy", nnfSays("Failed"), () => disabled(nnfSays("Starting"))],
  ["nnf-not-running", { pods: [] }, drained],
  ["nnf-not-running", { pods: [] }, () => ({ unreadable: ["pods"] })],
  ["crash-loop", LOOPING, () => ({ more: { nnfnodes: [nnfNode({ pod: "the-one-before" })] } })],
  ["failed-drive", dead(2), () => drained({})],
  ["failed-drive", dead(2), () => disabled(switchedOff)],
  ["failed-drive", dead(2), () => ({ storage: { drives: [] } })],
  ["failed-link", link("Offline"), () => disabled(switchedOff)],
  ["failed-link", link("Offline"), () => link("Starting")],
  ["offline", off({}), () => ({ unreadable: ["nodes"] })],
  ["offline", off({}), () => [WELL, { view: "stale" }]],
  ["lingering-pods", { pods: [...NNF_PODS, pod("job", { graceEnds: ago(5) })] }, () => ({ unreadable: ["pods"] })],
])("%s stays while it is hidden (%#)", (code, scene, hide) => {
  const [, hidden, mended] = story(scene, hide(scene), WELL).told;
  expect([hidden, mended]).toEqual([expect.stringMatching(`^${code} (open|known|urgent) unseen$`), `${code} closed`]);
});

test.each<[string, Step[], string]>([
  ["a planned power-off is no fault", [disabled({}), disabled(switchedOff)], ""],
  ["nor are the pods that a drain evicted", [drained({})], ""],
  ["a rabbit that is enabled while it is off is offline", [disabled(switchedOff), switchedOff], "offline urgent"],
  ["a crash before a disable is found after a gap", [disabled(off({}))], "offline open"],
  [
    "a fault that a first start finds on a disabled rabbit is known",
    [[disabled(dead(2)), { isFirstEver: true }]],
    "failed-drive known",
  ],
  ["unless it is urgent", [[disabled(off({ jobs: ["j"] })), { isFirstEver: true }]], "offline urgent"],
  ["a drive that dies on a disabled rabbit is news", [disabled({}), disabled(dead(2))], "failed-drive open"],
  ["and so is one more", [dead(2), disabled(dead(2)), disabled(dead(2, 3))], "failed-drive open"],
  ["and one that dies as it is disabled", [dead(2), disabled(dead(2, 3))], "failed-drive open"],
  ["whatever the clock said before", [[disabled({}), { now: NOW + DAY }], disabled(dead(2))], "failed-drive open"],
  [
    "a pod that loops is not mended for the moment of a try",
    [LOOPING, manager({ restarts: 1, lastExit: "Error", lastExitAt: ago(20) })],
    "crash-loop urgent",
  ],
  ["an acknowledgement holds while nothing changes", [dead(2, 3), "ack", dead(2, 3)], "failed-drive known"],
  ["and while it improves", [dead(2, 3), "ack", dead(2)], "failed-drive known"],
  ["but not for what had been mended", [dead(2, 3), "ack", dead(2), dead(2, 3)], "failed-drive open"],
  ["nor for another drive in place of one", [dead(2, 3), "ack", dead(2, 4)], "failed-drive open"],
  [
    "nor for Flux getting it back",
    [dead(2, 3, 4), "ack", disabled(dead(2, 3, 4)), dead(2, 3, 4)],
    "failed-drive urgent",
  ],
  [
    "even if a job kept it urgent meanwhile",
    [
      { ...dead(2, 3, 4), jobs: ["j"] },
      "ack",
      disabled({ ...dead(2, 3, 4), jobs: ["j"] }),
      { ...dead(2, 3, 4), jobs: ["j"] },
    ],
    "failed-drive urgent",
  ],
  [
    "nor for a job that it begins to hurt",
    [nnfSays("Failed"), "ack", { ...nnfSays("Failed"), jobs: ["j"] }],
    "unhealthy urgent",
  ],
  [
    "a drive past the limit is worn",
    [{ storage: { drives: slots().map((one) => ({ ...one, wearLevel: 90 })) } }],
    "worn-drive open",
  ],
  ["and one short of it is not", [{ storage: { drives: slots().map((one) => ({ ...one, wearLevel: 89 })) } }], ""],
  ["a restore gives a rabbit time to come up", [[disabled(switchedOff), { awaitedSince: ago(600) }]], ""],
  ["but not for ever", [[disabled(switchedOff), { awaitedSince: ago(1200) }], disabled(switchedOff)], "not-back open"],
  [
    "drives that only the NnfNode has lost so far count",
    [{ more: { nnfnodes: [nnfNode({ workingDrives: 13 })] } }],
    "failed-drive urgent",
  ],
])("%s", (_, steps, last) => expect(story(...steps).told.at(-1)).toBe(last));

test.each(FAULTS.filter(([code]) => !["failed-drive", "reboot-required", "ready-without-node"].includes(code)))(
  "a restore that %s keeps waiting is a problem, although that fault is known",
  (code, scene) => {
    const awaited = [disabled(scene), { awaitedSince: ago(1200) }];
    const { told, problems } = story(scene, disabled(scene), awaited);
    expect(told.at(-1)).toBe(`${code} known, not-back open`);
    const cause = `Mend the cause: ${problems[0]?.text}.`;
    expect(problems[1]?.remedy).toContain(code === "offline" ? "Check its power" : cause);
    const afterDrain = story(scene, disabled(scene), awaited, disabled(drained(scene))).problems;
    expect(afterDrain[1]?.remedy).toBe(`${cause} To see whether it is mended, restore it.`);
  },
);

test("a pod that reads ready between two crashes does not show that the rabbit is back", () => {
  const between = manager({ restarts: 5, lastExit: "Error", lastExitAt: ago(20) });
  const awaited = [LOOPING, between, WELL].map((scene) => [disabled(scene), { awaitedSince: ago(1200) }]);
  const standings = story(...awaited).told.map((told) => told.split(", ")[1]);
  expect(standings).toEqual(["not-back open", "not-back open unseen", "not-back closed"]);
});

test("dead drives keep their serial numbers when a new node manager has forgotten them, until another dies", () => {
  const lostDrives = [{ slot: "2", status: "Offline", serialNumber: "SN2" }];
  const named = { ...dead(2), more: { nnfnodes: [nnfNode({ lostDrives })] } };
  expect(story(named, dead(2)).problems[0]?.remedy).toContain("Serial number: SN2.");
  expect(story(named, dead(2, 3)).problems[0]?.text).toBe("2 drives are dead");
  expect(story(named, dead(3)).problems[0]?.remedy).not.toContain("SN2");
});

test("a problem that is raised again says so, even after the clock was set back", () => {
  const first = story([dead(2), { now: NOW + DAY }]).problems;
  const [worse] = problemsOn(rabbit(dead(2, 3)), { problems: first });
  expect([worse?.since, Date.parse(worse?.raisedAt ?? "")]).toEqual([first[0]?.since, NOW + DAY + 1]);
});

test("the remedy of a fault that is out of sight follows what has been done since", () => {
  expect(story(dead(2, 3, 4)).problems[0]?.remedy).toContain("Disable it now");
  expect(story(dead(2, 3, 4), drained(dead(2, 3, 4))).problems[0]?.remedy).toContain("While it is drained, replace");
});

test.each([
  ["before", ago(60), "offline urgent"],
  ["after", ago(0), "offline known"],
])("a request made %s a crash under a job, whose turn comes later", (_, asked, status) => {
  const crashed = off({ jobs: ["j"] });
  expect(story(crashed, [disabled(crashed), { askedAt: () => asked }], disabled(crashed)).told.slice(1)).toEqual([
    status,
    status,
  ]);
});

test("a person's note stays theirs when another takes the rabbit out in the same words", () => {
  const out = rabbit(disabled(dead(2)));
  const reason = out.reasonAnnotations.disable?.reason ?? "";
  const noted = problemsOn(rabbit(dead(2))).map((problem) => withNote(problem, "bob", reason, NOW));
  const [problem] = problemsOn(out, { problems: problemsOn(out, { problems: noted }) });
  expect(problem).toMatchObject({ ack: { by: "alice", note: reason }, notes: [{ by: "bob", text: reason }] });
});

test("a missing CSI driver is not mended by losing sight of the DaemonSets", () => {
  const [scene, csi] = [{ pods: NNF_PODS.slice(0, 2) }, { role: "csi", name: "lustre-csi-node", tolerations: [] }];
  const host = rabbit(scene);
  const problems = problemsOn({ ...host, daemons: [...host.daemons, csi] });
  expect(problemsOn(rabbit({ ...scene, unreadable: ["daemonsets"] }), { problems })).toMatchObject([
    { code: "nnf-not-running", seen: false, closed: null },
  ]);
});

test("a Storage that has yet to copy the new drives does not show the fault again", () => {
  const lagging = { ...dead(2, 3, 4), more: { nnfnodes: [nnfNode({ workingDrives: 16, readyDrives: 16 })] } };
  expect(story(disabled(dead(2, 3, 4)), disabled(lagging)).told[1]).toBe("failed-drive open unseen");
});

test("the kubelet's last delete of a pod is no problem", () => {
  const leaving = (graceEnds: string) => story({ pods: [...NNF_PODS, pod("job", { graceEnds })] }).told;
  expect([leaving(new Date(NOW - 900).toISOString()), leaving(ago(60))]).toEqual([[""], ["lingering-pods open"]]);
});

test("a Node whose kubelet answers is not called off, and its message is the cause", () => {
  const conditions = [{ type: "Ready", status: "False", since: ago(5), message: "PLEG is not healthy." }];
  const scene = { node: { conditions }, pods: [...NNF_PODS, pod("job", { graceEnds: ago(-5) })] };
  const { problems } = story(scene);
  expect(problems).toMatchObject([{ code: "offline", text: "Its Node is not Ready: PLEG is not healthy" }]);
  const detail = toDetail(rabbit(scene), { ...context(), problems });
  expect(detail.nextStep).toMatch(/^Its Node is not Ready\. It is on/);
  expect(detail.pods?.flatMap(({ nodeDown, clearable }) => [nodeDown, clearable])).not.toContain(true);
});

test.each<[Scene, string | null, string | null]>([
  [nnfSays("Failed"), "is reported as Failed by NNF", "is reported as Failed by NNF"],
  [disabled({ pods: NNF_PODS.slice(1) }), "is without nnf-node-manager", "is without nnf-node-manager"],
  [link("Offline"), "has no PCIe link to rabbit1-compute", null],
  [link("Fenced"), "has fenced rabbit1-compute off", null],
  [WELL, null, null],
])("a job and a file system are told of their rabbit's problem (%#)", (scene, toJob, toOthers) => {
  const computes = [{ key: "default/j", hosts: ["rabbit1-compute"] }];
  const host = rabbit({ ...scene, jobs: ["j", "elsewhere"], more: { ...scene.more, computes } });
  const problems = problemsOn(host);
  expect(["j", "elsewhere", undefined].map((job) => troubleFrom(host, problems, job))).toEqual([
    toJob,
    toOthers,
    toOthers,
  ]);
  expect(problems.map(({ urgent }) => urgent)).toEqual(toJob ? [true] : []);
});

test("failed work shows no ticks, and no leave to power off until a person has acknowledged it", () => {
  const scene = disabled(drained({}));
  const failed = raised(undefined, "rabbit1", "work-failed", { text: "The work failed", harm: "risks-jobs" }, NOW);
  const problems = problemsOn(rabbit(scene), { problems: [failed] });
  expect(problems).toMatchObject([{ code: "work-failed", ack: null, seen: true, closed: null }]);
  const detail = (open: Problem[]) => toDetail(rabbit(scene), { ...context(), problems: open });
  expect(detail(problems)).toMatchObject({
    swap: [],
    powerOff: null,
    nextStep: expect.stringContaining("work on it failed"),
  });
  const ack = { by: "bob", note: "nothing was written", since: ago(0), until: null, covers: [] };
  expect(detail([{ ...failed, ack }])).toMatchObject({ swap: [], powerOff: "Safe to power off" });
});
