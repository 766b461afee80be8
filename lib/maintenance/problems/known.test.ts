// When a problem that someone has acknowledged needs attention again.
import { expect, test } from "vitest";
import { isoTime } from "@/lib/common/clock";
import { signedAnnotations } from "@/lib/model/outages/reason-annotations";
import { node, type Scene, slots, storage } from "@/lib/model/rabbits/builders.test-support";
import { followCluster } from "@/lib/record/audit/observer/follow-cluster";
import { ENDPOINTS } from "@/lib/server/api/endpoints";
import { openDesk, person } from "@/lib/server/start-up/desk.test-support";

const MINUTE = 60_000;
const DRIVE = "rabbit1:failed-drive";
const ONE_DEAD_DRIVE = { storage: { drives: slots([1, 3, 13]) } };

async function openSite(scene: Scene) {
  const desk = await openDesk({}, scene);
  followCluster(desk);
  await desk.pass(MINUTE);
  async function send(route: "ack" | "unack", input: object) {
    try {
      await ENDPOINTS[route].run(desk, input, { caller: person("alice"), headers: new Headers() });
      return "done";
    } catch (refusal) {
      return `${refusal.status} ${refusal.code}`;
    }
  }
  return {
    ...desk,
    ack: (id: string, terms = {}) => send("ack", { id, note: "known", ...terms }),
    unack: (id: string) => send("unack", { id }),
    needAttention: () => desk.problems.all().flatMap(({ id, ack }) => (ack ? [] : id)),
  };
}

test("it returns when its time is up", async () => {
  const { ack, clock, pass, needAttention } = await openSite(ONE_DEAD_DRIVE);
  await ack(DRIVE, { until: isoTime(clock.now() + 10 * MINUTE) });
  await pass(9 * MINUTE);
  expect(needAttention()).toEqual([]);
  await pass(2 * MINUTE);
  expect(needAttention()).toEqual([DRIVE]);
});

test("it returns when it worsens, and whoever saw only the lesser fault cannot acknowledge it", async () => {
  const { ack, put, pass, problems, needAttention } = await openSite(ONE_DEAD_DRIVE);
  const [{ since, raisedAt }] = problems.all();
  await ack(DRIVE);
  expect(needAttention()).toEqual([]);
  put("storages", storage({ drives: slots([1, 3, 4, 13]) }));
  await pass(MINUTE);
  expect(problems.all()).toMatchObject([{ id: DRIVE, since, ack: null }]);
  expect(await ack(DRIVE, { seen: raisedAt })).toBe("409 problem-changed");
});

test("it returns each time that it happens again, and the third time the rabbit is flapping", async () => {
  const { ack, put, pass, problems, needAttention, clock } = await openSite({});
  async function setReady(status: "True" | "Unknown") {
    put("nodes", node({ conditions: [{ type: "Ready", status, since: isoTime(clock.now()) }] }));
    put("storages", storage({ status: status === "True" ? "Ready" : "Offline" }));
    await pass(MINUTE);
  }
  for (let crashes = 0; crashes < 3; crashes++) {
    await setReady("Unknown");
    expect(needAttention()).toContain("rabbit1:offline");
    expect(await ack("rabbit1:offline")).toBe("done");
    await setReady("True");
  }
  expect(problems.all()).toMatchObject([{ code: "flapping", urgent: true, ack: null }]);
});

test("it is known while a person has the rabbit out, and that cannot be taken back", async () => {
  const { put, pass, unack, needAttention, clock } = await openSite(ONE_DEAD_DRIVE);
  const annotations = signedAnnotations("disable", { by: "alice", reason: "drive" }, new Date(clock.now()));
  put("storages", storage({ ...ONE_DEAD_DRIVE.storage, disabled: true, status: "Disabled", annotations }));
  await pass(MINUTE);
  expect([needAttention(), await unack(DRIVE)]).toEqual([[], "409 taken-out"]);
});

test("an acknowledgement quiets no warning of a restore", async () => {
  const { ack, planner, pass } = await openSite({ storage: { disabled: true, rebootRequired: true } });
  async function warnings() {
    const { rabbits } = await planner.preview(person("alice"), { action: "restore", targets: "rabbit1" });
    return rabbits[0].findings.filter(({ level }) => level === "warning").map(({ code }) => code);
  }
  const before = await warnings();
  expect(before).not.toEqual([]);
  expect(await ack("rabbit1:reboot-required")).toBe("done");
  await pass(MINUTE);
  expect(await warnings()).toEqual(before);
});

test.each([
  ["a problem that is not open", "rabbit9:offline", {}, "404 unknown-problem"],
  ["until a time that has passed", DRIVE, { until: "2020-01-01" }, "400 bad-request"],
  ["with a blank note", DRIVE, { note: " " }, "400 bad-request"],
])("acknowledging %s is refused", async (_, id, terms, refusal) => {
  const { ack } = await openSite(ONE_DEAD_DRIVE);
  expect(await ack(id, terms)).toBe(refusal);
});
