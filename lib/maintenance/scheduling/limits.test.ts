import { describe, expect, test } from "vitest";
import { present } from "@/lib/common/collections";
import { DISABLED, DRAINED, OFF, rabbit, type Scene } from "@/lib/model/rabbits/builders.test-support";
import { LimitCounts, type Limit, type Member, parseLimit, toMember } from "./limits";
import { type Claim, schedule } from "./schedule";

/** Limits as typed; one with keys is by label. */
const limitsOf = (...texts: string[]) =>
  present(texts.map((text) => parseLimit(text, text.includes(",") ? "labels" : "fleet")));
const fleetOf = (size: number, fields: (at: number) => Partial<Member> = () => ({})): Member[] =>
  Array.from({ length: size }, (_, at) => ({
    name: `r${at}`,
    labels: {},
    taints: [],
    takenOut: false,
    down: false,
    ...fields(at),
  }));
let steps = 0;
const claim = (name: string, fields: Partial<Claim> = {}): Claim => ({
  step: ++steps,
  arrival: steps,
  rabbit: name,
  source: "warren",
  override: false,
  knownOut: false,
  sent: false,
  idle: true,
  startsDrain: false,
  placed: false,
  ...fields,
});
const RULE = { source: "rule" } as const;
const NO_BUFFER = { drainBuffer: 0, nextDrainIn: 0, places: new Map() };
const asSeen = (fleet: Member[], fields: Partial<Claim> = {}) =>
  fleet.map(({ name, takenOut, down }) => claim(name, { knownOut: takenOut || down, ...fields }));

function whoGoes(limits: Limit[], fleet: Member[] | null, claims = asSeen(fleet ?? [])): string[] {
  const waits = schedule(fleet, claims, { limits, ...NO_BUFFER }, 0);
  return claims.filter(({ step }) => !waits.has(step)).map(({ rabbit }) => rabbit);
}

describe("limits", () => {
  test("a cordon fills a slot, and earns none", () => {
    const fleet = fleetOf(9, (at) => ({ takenOut: at > 0, onlyCordoned: at > 0 }));
    for (const source of ["warren", "rule"] as const) {
      expect(whoGoes(limitsOf("2"), fleet, asSeen(fleet, { source, knownOut: false }))).toEqual(["r1", "r2"]);
    }
  });

  test.each<[string, Limit["by"]]>([
    ...["", "ten", "1.5", "-2", "-1%", "101%", "1e3", "2,rack"].map((text): [string, "fleet"] => [text, "fleet"]),
    ["2", "labels"],
    ["2,", "labels"],
    ["rack,2", "labels"],
    ["2,rack=a", "taints"],
  ])("refuses %j by %s", (text, by) => {
    expect(() => parseLimit(text, by)).toThrow(/^".*" (is not|must be|needs)/);
  });

  test.each([
    ["3", 72, 3],
    ["10%", 72, 7],
    ["10%", 5, 1],
    ["29%", 100, 29],
    ["100%", 4, 4],
    ["-1", 4, 4],
    ["0", 72, 0],
    ["0%", 72, 0],
  ])("%s of %i lets %i go", (text, size, count) => {
    expect(whoGoes(limitsOf(text), fleetOf(size))).toHaveLength(count);
  });

  test.each<[Scene, number]>([
    [{}, 0],
    [DISABLED, 1],
    [DRAINED, 1],
    [{ storage: { disabled: true, status: "Ready" } }, 1],
    [{ node: { cordoned: true } }, 1],
    [{ node: OFF, storage: { status: "Ready" } }, 1],
    [{ node: null }, 1],
    [{ storage: { status: "Degraded" } }, 1],
  ])("who counts as out %#", (scene, out) => {
    expect(new LimitCounts(limitsOf("1"), [toMember(rabbit(scene))]).use()[0]?.groups).toMatchObject([{ out }]);
  });

  test("a rabbit whose Node was deleted still counts in its group", () => {
    const grouping = { labels: { rack: "a" }, taints: [] };
    const fleet = [toMember(rabbit({ node: null }), grouping), ...fleetOf(1, () => grouping)];
    expect(whoGoes(limitsOf("1,rack"), fleet, [claim("r0")])).toEqual([]);
  });

  test("a group shares all the keys, and a rabbit that lacks one is exempt", () => {
    const labels: Member["labels"][] = [
      { a: "1", b: "1" },
      { a: "1", b: "1" },
      { a: "1", b: "2" },
      { a: "1" },
      { a: "1" },
    ];
    expect(
      whoGoes(
        limitsOf("1,a,b"),
        fleetOf(5, (at) => ({ labels: labels[at] })),
      ),
    ).toEqual(["r0", "r2", "r3", "r4"]);
  });

  test("taints group by value, and a percentage is of the group", () => {
    const fleet = fleetOf(6, (at) => ({
      taints: [{ key: "pool", value: at < 4 ? "a" : undefined, effect: "NoSchedule" }],
    }));
    expect(whoGoes(present([parseLimit("50%,pool", "taints")]), fleet)).toEqual(["r0", "r1", "r4"]);
  });

  test("a key that matches no rabbit is flagged", () => {
    const counts = new LimitCounts(
      limitsOf("1,rack,constructor"),
      fleetOf(1, () => ({ labels: { rack: "a" } })),
    );
    expect(counts.use()[0]?.unmatchedKeys).toEqual(["constructor"]);
  });

  test("a rabbit that is out already costs a person nothing", () => {
    expect(
      whoGoes(
        limitsOf("1"),
        fleetOf(3, (at) => ({ takenOut: at === 0, down: at === 1 })),
      ),
    ).toEqual(["r0", "r1"]);
  });

  test.each([{ down: true }, { takenOut: true }])("one that goes out while it waits (%j) gets no free slot", (out) => {
    const fleet = fleetOf(8, (at) => (at < 2 ? { takenOut: true } : out));
    for (const fields of [{}, RULE]) {
      expect(whoGoes(limitsOf("2"), fleet, asSeen(fleet.slice(2), { knownOut: false, ...fields }))).toEqual([]);
    }
  });

  test("a rule does not ride on the free slot of a person's step for the same rabbit", () => {
    const fleet = fleetOf(2, (at) => ({ takenOut: at === 0, down: at === 1 }));
    const claims = [RULE, {}].map((fields) => claim("r1", { knownOut: true, ...fields }));
    expect(whoGoes(limitsOf("1"), fleet, claims)).toHaveLength(1);
  });

  test.each([false, true])("a storm on 80 of 100 takes out 10 (offline: %s)", (down) => {
    const fleet = fleetOf(100, (at) => ({ down: down && at < 80 }));
    const claims = asSeen(fleet.slice(0, 80), RULE);
    expect(whoGoes(limitsOf("10%"), fleet, claims)).toHaveLength(10);
  });

  test("a rule leaves a rabbit that no limit covers", () => {
    expect(whoGoes(limitsOf("1,rack"), fleetOf(1), [claim("r0", RULE)])).toEqual([]);
  });
});

describe("turns", () => {
  const grid = fleetOf(4, (at) => ({ labels: { rack: at < 2 ? "a" : "b" } }));

  test.each<[string, string[], Claim[], string[]]>([
    ["first come, first served", ["2"], [claim("r3"), claim("r0"), claim("r1")], ["r3", "r0"]],
    [
      "idle before busy, in a batch",
      ["1"],
      [claim("r0", { arrival: 1, idle: false }), claim("r1", { arrival: 1 })],
      ["r1"],
    ],
    ["but not across requests", ["1"], [claim("r0", { idle: false }), claim("r1")], ["r0"]],
    ["a write that is on its way keeps its slot", ["1"], [claim("r0"), claim("r1", { sent: true })], ["r1"]],
    ["people before rules", ["1"], [claim("r0", RULE), claim("r1")], ["r1"]],
    [
      "a full group holds up no other, and uses up no other limit",
      ["2", "1,rack"],
      ["r0", "r1", "r2"].map((name) => claim(name)),
      ["r0", "r2"],
    ],
    ["an override goes at limit 0", ["0"], [claim("r0"), claim("r1", { override: true })], ["r1"]],
    [
      "an override past one limit counts under the others",
      ["2", "1,rack"],
      [claim("r2"), claim("r0", { override: true }), claim("r1", { override: true })],
      ["r0", "r1"],
    ],
  ])("%s", (_, limits, claims, going) => {
    expect(whoGoes(limitsOf(...limits), grid, claims)).toEqual(going);
  });

  test("only an override goes while nobody can be counted", () => {
    expect(whoGoes(limitsOf("9"), null, [claim("r0"), claim("r1", { override: true })])).toEqual(["r1"]);
  });

  test.each([
    [0, [undefined, undefined, 1060, null]],
    [50, [1050, undefined, 1110, null]],
  ])("the buffer spaces drains that have a slot, with %i ms left of it", (nextDrainIn, times) => {
    const claims = grid.map(({ name }) => claim(name, { startsDrain: name !== "r1" }));
    const waits = schedule(grid, claims, { ...NO_BUFFER, limits: limitsOf("3"), drainBuffer: 60, nextDrainIn }, 1000);
    expect(claims.map(({ step }) => waits.get(step)?.expectedAt)).toEqual(times);
  });
});
