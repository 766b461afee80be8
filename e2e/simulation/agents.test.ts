// How Warren treats a reporter or a worker that goes silent. That takes minutes to show, so it runs on the simulation's
// clock.
import { expect, test } from "vitest";
import { nextStep } from "@/lib/model/rabbits/swap";
import { close } from "@/lib/maintenance/problems/acts";
import { History } from "./history";
import { callerFor } from "./people/people";
import { COMMAND, RollClient } from "./people/roll-client";

/** A seed in whose history nothing happens except what the test does. */
const SEED = 1;

async function begin() {
  const history = new History(SEED);
  const [site] = history.sites;
  history.director.calm = true;
  site.start();
  await history.time.pass(200);
  const { life } = site;
  return { history, site, life, codes: () => life.problems.all().map(({ code }) => code) };
}

test("with the reporter away a drain waits, then asks, and goes on without once a person says so", async () => {
  const { history, site, life, codes } = await begin();
  const { time, people, world, checks } = history;
  life.computeManagement.hear("gone", null);
  people.request(site, "alice", { action: "drain", targets: "r2" }, 5);
  await time.pass(50_000);
  expect(life.operations.active()).toMatchObject([{ waiting: { on: "computes" } }]);
  await time.pass(20_000);
  expect(life.operations.active()).toMatchObject([
    { questions: [{ code: "computes-not-drained", message: expect.stringContaining("does not hear from") }] },
  ]);
  expect([codes().sort(), world.isEvicted("r2")]).toEqual([["computes-unmanaged", "needs-answer"], false]);

  people.answer(site, "alice", 0);
  await time.pass(15_000);
  expect(world.isEvicted("r2")).toBe(true);
  const acting = { ...site.life, caller: callerFor("alice") };
  people.attempt(site, "the closing", () => close(acting, ["warren:computes-unmanaged"], "given up"));
  await time.pass(30_000);
  expect([life.computeManagement.isOn, life.computeDrains.all(), codes(), checks.failures]).toEqual([
    false,
    [],
    [],
    [],
  ]);
});

test("a drain that was confirmed with its computes still asks once the reporter is given up", async () => {
  const { history, site, life } = await begin();
  const { time, people, world } = history;
  life.computeManagement.hear("gone", null);
  await time.pass(70_000);
  people.request(site, "alice", { action: "drain", targets: "r2" }, 5);
  await time.pass(5000);
  const acting = { ...site.life, caller: callerFor("alice") };
  people.attempt(site, "the closing", () => close(acting, ["warren:computes-unmanaged"], "given up"));
  await time.pass(30_000);
  expect([life.computeManagement.isOn, world.isEvicted("r2")]).toEqual([false, false]);
  expect(life.operations.active()).toMatchObject([{ questions: [{ code: "computes-not-drained" }] }]);
  expect(nextStep(life.cache.rabbit("r2"), life.memories.contextOf("r2"))).toContain("needs an answer");

  people.answer(site, "alice", 0);
  await time.pass(15_000);
  expect(world.isEvicted("r2")).toBe(true);
});

test("a worker that keeps calling and never begins its command is a problem", async () => {
  const { history, site, life, codes } = await begin();
  const { time, people } = history;
  async function callFor(seconds: number) {
    for (let second = 0; second < seconds; second++) {
      life.workers.see("full disk", { commands: [COMMAND], takes: "any" }, "mgmt1");
      await time.pass(1000);
    }
  }
  await callFor(1);
  people.request(site, "alice", { action: "roll", targets: "r2", run: COMMAND }, 5);
  await callFor(50);
  expect([life.operations.active(), codes()]).toMatchObject([[{ waiting: { on: "work" } }], []]);
  await callFor(60);
  expect(life.problems.all()).toMatchObject([{ id: "r2:work-not-begun", urgent: true }]);
  await time.pass(10_000);
  expect(codes()).toEqual(["no-client"]);
});

test("a worker that goes silent in the middle of a command is a problem, and its rabbit keeps its place", async () => {
  const { history, site, life, codes } = await begin();
  const { time, people, world } = history;
  people.request(site, "alice", { action: "roll", targets: "r[2-3]" }, 5);
  await time.pass(1000);
  const [{ operation }] = life.operations.active();
  // No second copy of the worker, no reboot of its host and no restart.

  history.dice.chance = () => false;
  new RollClient(history, site, operation, () => {}).start(30_000);
  await time.pass(60_000);
  expect(codes()).not.toContain("work-unknown");
  await time.pass(40_000);
  expect(life.problems.get("r2:work-unknown")).toMatchObject({
    urgent: true,
    text: expect.stringContaining("gone silent"),
  });
  expect([site.life.feed.row("r2").powerOff, world.isWithheld("r3")]).toEqual([null, false]);
});
