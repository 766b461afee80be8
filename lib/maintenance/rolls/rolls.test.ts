import { expect, test } from "vitest";
import { ago, DISABLED, node, OFF } from "@/lib/model/rabbits/builders.test-support";
import { openDesk } from "@/lib/server/start-up/desk.test-support";

const work = { boot: null, nnfVersion: null, staysDrained: false };
const CHECKING = { begunAt: ago(60), roll: { phase: "checking", before: { drives: 16, links: 1 }, work } };

type Desk = Awaited<ReturnType<typeof openDesk>>;

test.each([
  ["nothing happens", () => {}, "coming-back"],
  ["it goes down, which only a fresh read shows", (desk: Desk) => desk.putUnwatched("nodes", node(OFF)), "checking"],
  ["Warren loses its view for a moment", (desk: Desk) => desk.loseViewFor(5000), "checking"],
])("a rabbit that must stay well for a minute, when %s", async (_, happen, phase) => {
  const desk = await openDesk({}, DISABLED);
  const id = await desk.request({ action: "roll", targets: "rabbit1", healthyFor: "60s" });
  desk.operations.update(desk.operations.stepsOf(id)[0].id, CHECKING);
  desk.rolls.start();
  await desk.pass(30_000);
  happen(desk);
  await desk.pass(35_000);
  expect(desk.operations.stepsOf(id)[0].roll.phase).toBe(phase);
});
