// The real cache, observer, checks, report and chat on one rabbit.
import { expect, test } from "vitest";
import { followCluster } from "@/lib/record/audit/observer/follow-cluster";
import { reconcile } from "@/lib/maintenance/engine/reconcile";
import { reportOn } from "@/lib/record/history/report";
import { Feed } from "@/lib/server/live/feed";
import { toSecond } from "@/lib/model/outages/reason-annotations";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { closedBy } from "@/lib/model/problems/advance";
import {
  NNF_PODS,
  nnfNode,
  nnfStatus,
  node,
  NOW,
  pod,
  slots,
  storage,
} from "@/lib/model/rabbits/builders.test-support";
import { startNews } from "@/lib/server/monitoring/news";
import { PostFailure } from "@/lib/server/monitoring/webhook";
import { openDesk } from "@/lib/server/start-up/desk.test-support";
import { StoredMap } from "@/lib/store/stored-map";

const MINUTE = 60_000;

async function openSite() {
  const desk = await openDesk();
  const { history, problems, clock, put, pass, loseViewFor, engine, request } = desk;
  const chat = { isDown: false, hangsUp: false, posts: [] as string[] };
  followCluster(desk);
  startNews({ ...desk, feed: new Feed(desk) }, async (lines) => {
    if (chat.isDown) throw new Error("it answered 500");
    chat.posts.push(...lines.map(({ text }) => text));
    if (chat.hangsUp) throw new PostFailure("other side closed", { unanswered: "hung up" });
  });
  const objects = { node: node(), storage: storage() };
  const time = () => toSecond(new Date(clock.now()));
  const writer = () => ({ manager: "kubectl-patch", time: time() });
  async function change(ofNode: object, ofStorage = {}) {
    Object.assign(objects.node, ofNode);
    Object.assign(objects.storage, ofStorage);
    put("nodes", objects.node);
    put("storages", { ...objects.storage, status: nnfStatus(objects.storage.disabled, objects.node) });
    await pass(MINUTE);
  }
  await change({});
  return {
    chat,
    problems,
    put,
    clock,
    pass,
    loseViewFor,
    setPower: (on: boolean) =>
      change({ conditions: [{ type: "Ready", status: on ? "True" : "Unknown", since: time() }] }),
    setDrained: (drained: boolean) => change({ taints: drained ? DRAIN_TAINTS : [], taintsWriter: writer() }),
    disable: () => change({}, { disabled: true, stateWriter: writer() }),
    setNotReady: (message: string) =>
      change({ conditions: [{ type: "Ready", status: "False", message, since: time() }] }),
    setLoopingManager(ready: boolean) {
      const health = { ready, restarts: 5, lastExit: "Error", lastExitAt: time() };
      put("pods", pod("node-manager", { ...health, waiting: ready ? null : "CrashLoopBackOff" }));
      return pass(10_000);
    },
    restore: () => request({ action: "restore", targets: "rabbit1" }),
    runStep: () => Promise.all([reconcile({ ...desk, ...engine }, "rabbit1"), pass(2000)]),
    minutesOfFaults() {
      const period = { since: NOW, until: clock.now() };
      return Math.round(reportOn(history, period, problems.stoppagesIn(period)).seconds.faults / 60);
    },
  };
}

test("an undrain before the power-on leaves the power-off's hours planned, and is no crash", async () => {
  const site = await openSite();
  for (let round = 0; round < 3; round++) {
    await site.setDrained(true);
    await site.setPower(false);
    await site.pass(10 * MINUTE);
    await site.setDrained(false);
    expect(site.problems.ofRabbit("rabbit1")).toMatchObject([{ text: "Offline, although it has been put back" }]);
    await site.setPower(true);
  }
  expect([site.minutesOfFaults(), site.problems.ofRabbit("rabbit1")]).toEqual([3, []]);
});

test("a power-off stays planned through a change of who holds the rabbit, and a lost view", async () => {
  const site = await openSite();
  await site.setDrained(true);
  await site.setPower(false);
  await site.disable();
  await site.setDrained(false);
  site.loseViewFor(20_000);
  await site.pass(2 * MINUTE);
  expect([site.minutesOfFaults(), site.problems.all()]).toEqual([0, []]);
});

test.each([
  [20, []],
  [2000, [{ code: "failed-drive" }]],
])("a fault that was closed by hand, and shows again for %i ms, opens %j", async (lasts, opened) => {
  const { problems, put, pass, clock } = await openSite();
  const [broken, found] = [slots([1, 3, 13]), [] as object[]];
  put("storages", storage({ drives: broken }));
  await pass(MINUTE);
  put("nnfnodes", nnfNode({ pod: "the-one-before" }));
  await pass(MINUTE);
  problems.put(closedBy(problems.all()[0], "alice", clock.now()));
  problems.on("changed", (problem, before) => before || found.push(problem));
  put("nnfnodes", nnfNode({ pod: NNF_PODS[0].name }));
  await pass(lasts);
  put("nnfnodes", nnfNode({ pod: NNF_PODS[0].name, status: "Starting" }));
  await pass(10_000);
  expect(found).toMatchObject(opened);
});

test.each([
  [1, /^rabbit1: Cleared: Offline, .* It began at .* and lasted 1m\.$/],
  [2, /^rabbit1: Cleared: Offline, .* It happened 2 times\. The last began at /],
])("%i more crashes while the chat is down are posted once it is back", async (crashes, post) => {
  const { chat, setPower, pass } = await openSite();
  await setPower(false);
  chat.isDown = true;
  await setPower(true);
  for (let left = crashes; left > 0; left--) for (const on of [false, true]) await setPower(on);
  chat.isDown = false;
  await pass(MINUTE);
  expect(chat.posts.filter((text) => text.includes("Cleared"))).toEqual([expect.stringMatching(post)]);
});

const BY_FLUX = ["OpenAPI-Generator", { disable_reason: "stuck", disable_date: "2025-03-02 12:02:00" }] as const;
const BY_A_PERSON = ["kubectl-patch", {}] as const;

test.each([
  ["Flux disables it, so the failure is posted", "Ready", BY_FLUX, 1],
  ["Flux disables it, so the failure is posted although a lesser fault has been", "Degraded", BY_FLUX, 1],
  ["a person disables it, and so knows of the failure", "Ready", BY_A_PERSON, 0],
])("a rabbit fails while the chat is down, and %s", async (_, statusBefore, [manager, annotations], posts) => {
  const { chat, put, pass, clock } = await openSite();
  put("storages", storage({ status: statusBefore }));
  await pass(MINUTE);
  chat.isDown = true;
  put("storages", storage({ status: "Failed" }));
  await pass(MINUTE);
  const stateWriter = { manager, time: toSecond(new Date(clock.now())) };
  put("storages", storage({ status: "Disabled", disabled: true, annotations, stateWriter }));
  await pass(MINUTE);
  chat.isDown = false;
  await pass(5 * MINUTE);
  expect(chat.posts.filter((text) => text.includes("NNF reports it as Failed"))).toHaveLength(posts);
});

test("a fault that is no news is not posted for the sake of an earlier one that the chat missed", async () => {
  const { chat, put, pass, disable, problems } = await openSite();
  chat.isDown = true;
  for (const status of ["Failed", "Ready"]) {
    put("storages", storage({ status }));
    await pass(MINUTE);
  }
  await disable();
  put("nnfnodes", nnfNode({ status: "Degraded" }));
  await pass(MINUTE);
  chat.isDown = false;
  await pass(5 * MINUTE);
  expect(problems.ofRabbit("rabbit1")).toMatchObject([{ code: "unhealthy", urgent: false, ack: null }]);
  expect(chat.posts.join()).not.toContain("Degraded");
});

test("a post after which the chat hangs up gets one quick try more, and then ever longer pauses", async () => {
  const { chat, setPower, pass } = await openSite();
  const copies = () => chat.posts.filter((text) => text.includes("Offline")).length;
  chat.hangsUp = true;
  await setPower(false);
  expect(copies()).toBeGreaterThanOrEqual(2);
  await pass(60 * MINUTE);
  expect(copies()).toBeLessThan(10);
  chat.hangsUp = false;
  await setPower(true);
  expect(chat.posts.join()).toContain("Cleared: Offline");
});

test("a restore that meets a crash loop again asks once, although the pod reads ready at each try", async () => {
  const site = await openSite();
  await site.setLoopingManager(false);
  await site.disable();
  await site.setDrained(true);
  await site.restore();
  await site.setDrained(false);
  site.chat.posts.length = 0;
  for (let tries = 0; tries < 6; tries++) {
    for (const ready of [false, true, false]) {
      await site.setLoopingManager(ready);
      await site.runStep();
    }
    await site.pass(5 * MINUTE);
  }
  expect(site.chat.posts).toEqual([expect.stringMatching(/needs an answer\. .* keeps crashing/)]);
});

test("a Node that is not Ready for longer than a boot has a fault, although it is disabled", async () => {
  const site = await openSite();
  await site.disable();
  for (let round = 0; round < 3; round++) {
    await site.setNotReady("PLEG is not healthy");
    await site.pass(10 * MINUTE);
    await site.setPower(true);
  }
  expect(site.problems.ofRabbit("rabbit1")).toMatchObject([{ code: "flapping" }]);
});

test("a problem that an older release stored in other words is reworded, and neither raised nor posted again", async () => {
  const { problems, put, pass, chat } = await openSite();
  put("storages", storage({ drives: slots([1, 3, 13]) }));
  await pass(MINUTE);
  const [stored] = problems.all();
  problems.put({ ...stored, text: "15 of 16 drives are Ready", remedy: "Replace it." });
  put("storages", storage({ drives: slots([1, 3, 13]), resourceVersion: "99" }));
  await pass(MINUTE);
  expect(problems.all()).toMatchObject([{ text: "A drive in slot 1, 3 or 13 is dead", raisedAt: stored.raisedAt }]);
  expect(chat.posts).toHaveLength(1);
});

test("a stop just after a reporter's first report still leaves on record that the site has one", async () => {
  const { jobs, database, problemWatch } = await openDesk();
  const nodes = [{ hostlist: "rabbit[1-4]-compute", state: "up", reason: null }];
  jobs.flux.take({ took: 0, partial: false, marksComputes: null, longestLimit: null, jobs: [], nodes });
  problemWatch.stop();
  expect(new StoredMap(database, "problems").get("fluxReports")).toBe(true);
});
