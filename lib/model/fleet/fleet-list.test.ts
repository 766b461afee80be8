import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf } from "@/lib/model/problems/lines";
import { problemsOn } from "@/lib/model/problems/looks.test-support";
import type { Problem } from "@/lib/model/problems/problem";
import {
  context,
  DISABLED,
  DRAINED,
  NOW,
  OFF,
  rabbit,
  type Scene,
  slots,
} from "@/lib/model/rabbits/builders.test-support";
import { type Row, toRow } from "@/lib/model/rabbits/views";
import { fleetList, isPressing, type WorkAhead } from "./fleet-list";

const minutesAgo = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();
const KNOWN = { ack: { by: "admin", note: "ordered", since: minutesAgo(5), until: null, covers: [] } };
const SCENES = {
  well: {},
  disabled: DISABLED,
  drained: DRAINED,
  crashed: { node: OFF },
  "dead drive": { storage: { drives: slots([1, 5, 13]) } },
} satisfies Record<string, Scene>;

/** The real checks' problems, each with `changes`. */
function row(name: string, scene: keyof typeof SCENES, changes: Partial<Problem> = {}): Row {
  const found = rabbit(SCENES[scene]);
  const problems = problemsOn(found).map((one) => ({ ...one, rabbit: name, id: `${name}:${one.code}`, ...changes }));
  return { ...toRow(found, { ...context(), problems }), name };
}

const work = (rabbits: string): WorkAhead => ({
  operation: "1",
  label: "Drain",
  reason: "coolant",
  actor: "admin",
  rabbits,
  isPaused: false,
  startsAt: null,
  dueBy: null,
});

const listOf = (rows: Row[], ahead: WorkAhead[] = []) =>
  fleetList(rows, linesOf(rows.flatMap(({ problems }) => problems)), ahead);
const summary = (...given: Parameters<typeof listOf>) =>
  listOf(...given).map(({ section, name }) => `${section} ${name}`);

test("a rabbit stands under what it needs most", () => {
  const rows = [
    row("r1", "well"),
    row("r2", "dead drive", KNOWN),
    row("r3", "disabled"),
    row("r4", "dead drive"),
    row("r5", "crashed"),
    row("r6", "crashed", KNOWN),
  ];
  expect(summary(rows, [work("r1")]).sort()).toEqual(
    ["attention r5", "attention r4", "out r6", "out r3", "known r2", "ahead r1"].sort(),
  );
  expect(listOf(rows)[0]).toMatchObject({ name: "r5", urgent: true, state: "offline" });
  expect(listOf(rows).at(-1)).toMatchObject({ name: "r2", details: ["ordered"], who: { by: "admin" } });
});

test("a fresh fault on a rabbit that is out does not lend its age to whoever took the rabbit out", () => {
  const notes: Row["notes"] = [{ kind: "Disabled", by: "admin", via: null, reason: "fan", since: minutesAgo(3000) }];
  const rows = [
    { ...row("r1", "disabled"), notes, problems: row("r1", "dead drive", { began: minutesAgo(2) }).problems },
  ];
  expect(listOf(rows)).toMatchObject([{ who: null, since: minutesAgo(2), details: ["fan, by admin"] }]);
});

test("with Nodes unreadable, a rabbit that is off has no count of drives or links", () => {
  const off = rabbit({ node: OFF, unreadable: ["nodes"] });
  expect(toRow(off, context())).toMatchObject({ states: ["offline"], readyDrives: null, readyLinks: null });
});

test("work on a rabbit that stands above goes by its whole count", () => {
  const rows = [row("r1", "well"), row("r2", "dead drive")];
  expect(summary(rows, [work("r[1-2]")])).toEqual(["attention r2", "ahead 2 rabbits"]);
});

test("a crash of a minute ago does not join an older one, and a cabinet's power cut is one line", () => {
  const began = { r1: 600, r2: 601, r3: 1, r4: 600.5 };
  const rows = Object.entries(began).map(([name, minutes]) => row(name, "crashed", { began: minutesAgo(minutes) }));
  const lines = [
    ["r3", minutesAgo(1)],
    ["r[1-2,4]", minutesAgo(601)],
  ];
  expect(listOf(rows).map(({ name, since }) => [name, since])).toEqual(lines);
  const forScripts = linesOf(rows.flatMap(({ problems }) => problems));
  expect(new Set(forScripts.map((line) => [line.rabbit, line.began]))).toEqual(new Set(lines));
});

test("many stuck jobs are one line, which claims no one age for them all", () => {
  const [like] = row("r1", "crashed").problems;
  const jobs = [30, 1560, 45, 31].map((minutes, at) => ({
    ...like,
    code: "job-stuck",
    id: `job${at}:job-stuck`,
    rabbit: null,
    began: minutesAgo(minutes),
  })) as Problem[];
  expect(linesOf(jobs)).toMatchObject([{ text: "4 jobs are stuck", began: null }]);
  expect(fleetList([], linesOf(jobs), [])).toMatchObject([{ since: minutesAgo(1560), latest: minutesAgo(30) }]);
});

test("every urgent fault of a rabbit is in its line's own text", () => {
  const crashed = row("r1", "crashed");
  const [fault] = crashed.problems as [Problem];
  const problems = [fault, { ...fault, text: "Second" }, { ...fault, text: "Minor", urgent: false }];
  expect(listOf([{ ...crashed, problems }])).toMatchObject([
    { text: `${fault.text} · Second`, details: ["1 more problem"] },
  ]);
});

test("in any fleet, each rabbit that is out or has a problem stands exactly once, and none that is out can be folded", () => {
  const anyRabbit = fc.record({
    scene: fc.constantFrom(...(Object.keys(SCENES) as (keyof typeof SCENES)[])),
    isKnown: fc.boolean(),
    minutes: fc.nat(10),
  });
  const property = fc.property(fc.array(anyRabbit, { maxLength: 12 }), (fleet) => {
    const rows = fleet.map(({ scene, isKnown, minutes }, at) =>
      row(`r${at}`, scene, { began: minutesAgo(minutes), ...(isKnown && KNOWN) }),
    );
    const entries = listOf(rows, [work("r[0-1]"), work("r1")]);
    const listedRabbits = entries.flatMap(({ rabbits }) => rabbits);
    expect(new Set(listedRabbits).size).toBe(listedRabbits.length);
    for (const { name, inService, problems } of rows) {
      const entry = entries.find(({ rabbits, section }) => section !== "ahead" && rabbits.includes(name));
      expect(entry !== undefined).toBe(!inService || problems.length > 0);
      if (entry && !inService) expect(isPressing(entry)).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
