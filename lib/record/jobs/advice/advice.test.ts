import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { NNF_PODS, NOW } from "@/lib/model/rabbits/builders.test-support";
import { metadata, minutesAgo, NODES, startSite } from "@/lib/record/jobs/site.test-support";

beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());

type Site = ReturnType<typeof startSite>;

function hungUnmount(state: string, scene = {}) {
  const site = startSite(scene);
  const deleted = state === "Teardown" ? { deletionTimestamp: minutesAgo(80) } : {};
  const status = { mounts: [{ state: "mounted", ready: true }] };
  site.parts.clientmounts = [{ metadata: metadata("node7", deleted), spec: { desiredState: "unmounted" }, status }];
  site.job(state, false, 90);
  site.servers({ rabbit1: 5 });
  return site;
}

async function forget(site: Site) {
  site.stuck();
  await vi.advanceTimersByTimeAsync(1000);
  site.jobs.flux.take({ took: 0, partial: false, marksComputes: null, longestLimit: null, jobs: [], nodes: NODES });
}

const steps = async (site: Site) =>
  (await site.detail()).advice.map(({ cost, command, text }) => `${cost}: ${command ?? text}`);

test("a hung unmount gets the cure first, then the broker before a power-off, and the epilog last", async () => {
  const site = hungUnmount("PostRun");
  expect(await steps(site)).toEqual([
    "nothing: pdsh -w 'node7' systemctl restart nnf-clientmount",
    "nodes: pdsh -w 'node7' systemctl stop flux",
    expect.stringMatching(/^data: Failing that, power off node7/),
    "data: flux job raise --type=dws-epilog-timeout f2",
    "nodes: flux resource drain --update 'node7' failed to unmount rabbit",
    "nodes: flux post-job-event f2 epilog-finish name=dws-epilog",
    "nothing: warren restore 'rabbit1'",
  ]);
  expect((await site.detail()).advice[3]?.text).toContain("disables rabbit1, past any limit");
});

test("in Teardown nothing is left to save or to lose", async () => {
  expect(JSON.stringify((await hungUnmount("Teardown").detail()).advice)).not.toMatch(/power off|copy|"data"/);
});

test.each(["PostRun", "Teardown"])("in %s, a job that Flux is done with gets no command of Flux's", async (state) => {
  const site = hungUnmount(state);
  await forget(site);
  expect((await steps(site)).join()).not.toMatch(/: flux |Teardown/);
  expect(site.stuck()).toBe("no-progress");
});

test("with no report, the reason with which Flux disabled a rabbit shows that the epilog has ended", async () => {
  const annotations = {
    disable_reason: "workflow fluxjob-1 timed out with an active allocation on this rabbit",
    disable_date: "2025-03-02 10:00:00.1",
  };
  const all = await steps(hungUnmount("Teardown", { storage: { disabled: true, annotations } }));
  expect([all.join().includes(": flux "), all.at(-1)]).toEqual([false, "nothing: warren restore 'rabbit1'"]);
});

const patch = (state: string) =>
  `kubectl patch workflow -n default fluxjob-1 --type=merge -p '{"spec":{"desiredState":"${state}"}}'`;
const RESTART = "nothing: systemctl restart flux-coral2-dws";

test.each([
  ["PreRun", `nothing: ${patch("PostRun")}`],
  ["DataIn", RESTART],
  ["PostRun", RESTART],
  ["DataOut", RESTART],
  ["Teardown", RESTART],
])("a job that Flux has left ready in %s keeps its copy out", async (state, first) => {
  const site = startSite();
  site.job(state, true, 5);
  await forget(site);
  const [head, ...rest] = await steps(site);
  expect([head, rest.join().includes("patch")]).toEqual([first, false]);
});

test("a queued job that a report lacks may be another Flux's, so it is checked first", async () => {
  const site = startSite();
  site.job("Proposal", true, 5);
  await forget(site);
  expect(await steps(site)).toEqual(["nothing: flux jobs -no '{state}' f2", `job: ${patch("Teardown")}`]);
});

test.each([
  ["node-manager", true],
  ["dm-worker", false],
])("a crashing %s on the rabbit that is to free the storage", async (role, isCause) => {
  const pods = NNF_PODS.map((pod) => (pod.role === role ? { ...pod, ready: false, waiting: "CrashLoopBackOff" } : pod));
  const site = startSite({ pods });
  site.job("Teardown", false, 90);
  site.servers({ rabbit1: 5 });
  const { cause, advice } = await site.detail();
  expect(cause?.includes("keeps crashing")).toBe(isCause);
  expect(advice[0]?.command).toContain(isCause ? "kubectl delete pod" : "kubectl logs");
  expect(advice.every(({ cost }) => cost === "nothing")).toBe(isCause);
});

test("a forgotten job that NNF still works on is not stuck", async () => {
  const site = startSite();
  site.job("DataOut", false, 5);
  await forget(site);
  expect(await site.detail()).toMatchObject({ stuck: false, advice: [] });
});

test("with no report, the check says what an ended job looks like, and the patch what it would cost", async () => {
  const site = startSite();
  site.job("PreRun", true, 15 * 1440);
  expect(await steps(site)).toEqual(["nothing: flux jobs -no '{state}' f2", `job: ${patch("PostRun")}`]);
});
