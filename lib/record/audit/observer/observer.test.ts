import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { situation } from "@/lib/maintenance/engine/requests.test-support";
import { remainingStages, guardsRaised, advise } from "@/lib/maintenance/actions/actions";
import { signedAnnotations } from "@/lib/model/outages/reason-annotations";
import { reasonsIn } from "@/lib/model/outages/reasons";
import { outageLineOf } from "@/lib/model/outages/outage-line";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { context, NOW } from "@/lib/model/rabbits/builders.test-support";
import { swapStages } from "@/lib/model/rabbits/swap";
import { otherReasons } from "@/lib/maintenance/planning/other-reasons";
import { Database } from "@/lib/store/database";
import { PYTHON, Site } from "./site.test-support";

const [HOUR, DAY] = [3600, 86_400];

/** What carol is shown before she does something to these rabbits. */
function preview(action: "restore" | "drain" | "disable", ...sites: Site[]) {
  const batch = sites.map((site, at) => {
    const planned = situation(action, { request: { actor: "carol" } });
    const given = { ...planned, rabbit: { ...site.rabbit(), name: `r${at}` }, causes: site.causes() };
    return { situation: given, stages: remainingStages(given) };
  });
  const others = otherReasons(action === "restore" ? batch : [], "carol");
  return batch.map(({ situation, stages }) => {
    const findings = [
      others.get(situation.rabbit.name),
      ...guardsRaised(situation, stages).map(({ finding }) => finding),
    ];
    const all = [...findings.filter(Boolean), ...advise(situation, stages)];
    return { stages, ...Object.fromEntries(all.map(({ code, message }) => [code, message])) };
  });
}

const lineOf = (site: Site) => outageLineOf(site.row());
const told = (site: Site) =>
  site
    .outages()
    .map(({ causes }) =>
      causes.map(({ kind, by, reasons }) => [kind, by, ...reasons.map(({ text, by }) => `${text} (${by})`)].join(" ")),
    );

test("two people's acts outlast a power-off and a restart", () => {
  const s = new Site({ logged: true });
  const disabledAt = s.time();
  s.kubectl("operator", "disable");
  s.wait(HOUR);
  const drainedAt = s.time();
  s.patchNode("night-shift", "kubectl-taint", { taints: DRAIN_TAINTS });
  s.wait(HOUR);
  const offAt = s.time();
  s.setPower(false);
  s.stop();
  s.start();
  expect(s.row()).toMatchObject({
    by: "night-shift",
    since: drainedAt,
    notes: [
      { kind: "Drained", by: "night-shift", via: "kubectl-taint", since: drainedAt },
      { kind: "Disabled", by: "operator", via: "kubectl-patch", since: disabledAt },
      { kind: "Offline", by: null, via: null, since: offAt },
    ],
  });
});

test.each(["disable", "drain"])("a %s and its reason are one act, in either order", async (kind) => {
  for (const order of ["change first", "reason first"]) {
    const s = new Site({ logged: true });
    const steps = [
      () =>
        kind === "disable"
          ? s.kubectl("operator", "disable")
          : s.patchNode("operator", "kubectl-taint", { taints: DRAIN_TAINTS }),
      () => s.annotate("operator", "fan swap", kind),
    ];
    for (const step of order === "change first" ? steps : steps.reverse()) {
      step();
      s.wait(20);
    }
    expect(await s.entries()).toMatchObject([{ action: kind, actor: "operator", reason: "fan swap" }]);
    expect(await s.entries({ text: "fan swap" })).toHaveLength(1);
    expect(s.row()).toMatchObject({ reason: "fan swap", by: "operator", reasonBy: null });
  }
});

test("a later reason is an act of its own, and the outage keeps its time and person", async () => {
  const s = new Site({ logged: true });
  const since = s.time();
  s.kubectl("operator", "disable", "fan");
  s.wait(HOUR);
  s.annotate("night-shift", "fan and drive");
  s.wait(1);
  expect((await s.entries()).map(({ action, reason, actor }) => `${actor} ${action}: ${reason}`)).toEqual([
    "operator disable: fan",
    "night-shift set-reason: fan and drive",
  ]);
  expect(s.row().notes).toMatchObject([
    {
      reason: "fan and drive",
      by: "operator",
      since,
      reworded: { by: "night-shift" },
      earlier: [{ reason: "fan", by: "operator" }],
    },
  ]);
});

test("a reason set through Warren is no outside change, and keeps the rest of the cause", async () => {
  const s = new Site();
  const since = s.time();
  s.kubectl("operator", "disable");
  s.wait(HOUR);
  s.warren("admin", "reword", "fan");
  expect(s.row()).toMatchObject({ reason: "fan", via: "kubectl-patch", since, reasonBy: "admin" });
  expect(await s.entries()).toHaveLength(1);
});

test.each([0, 3])("a second Warren's drain is its person's, if its note is seen %i s after its taint", async (lag) => {
  const s = new Site({ logged: true });
  const note = signedAnnotations("drain", { by: "alice", reason: "fan" }, new Date(s.now));
  s.patchNode("warren-account", "warren", { taints: DRAIN_TAINTS.map((taint) => ({ ...taint, timeAdded: s.time() })) });
  if (lag > 0) s.wait(lag);
  s.patch("warren-account", "warren", note);
  s.wait(1);
  expect(told(s)).toEqual([["drained alice fan (alice)"]]);
  expect(await s.entries()).toMatchObject([{ action: "drain", actor: "alice", reason: "fan" }]);
});

test("a date from another zone does not move the time", () => {
  const s = new Site();
  s.patch("operator", PYTHON, { disable_reason: "fan", disable_date: "2025-03-02T21:00:00" }, true);
  expect(s.row()).toMatchObject({ reason: "fan", via: "nnf rabbit", since: s.time() });
});

test("a change that is found later has the time at which it happened, and blames no controller", async () => {
  const s = new Site();
  s.stop();
  s.wait(600);
  s.patchNode("operator", "kubectl-taint", { taints: DRAIN_TAINTS });
  s.wait(600);
  const offAt = s.time();
  s.setPower(false);
  s.wait(600);
  s.start();
  const [offline, drain] = await s.entries();
  expect(drain).toMatchObject({ action: "drain", happenedAt: null });
  expect(drain).not.toHaveProperty("manager");
  expect(offline).toMatchObject({ action: "went-offline", happenedAt: new Date(offAt).toISOString() });
  expect(s.row()).toMatchObject({ via: null, since: null });
});

test("an outside reason is one short line in the row and in the record", async () => {
  const s = new Site();
  s.nnfDisable("operator", `fan\0\nrabbit1: Safe to power off. ${"x".repeat(200_000)}`);
  const [entry] = await s.entries();
  expect(entry?.reason).toMatch(/^fan rabbit1: Safe to power off\. x+…$/);
  expect(s.row().reason).toBe(entry?.reason);
  expect(JSON.stringify([entry, s.row()]).length).toBeLessThan(4000);
});

test("a cause lasts until NNF's status has followed, and a slow start after it is part of the same outage", () => {
  const s = new Site();
  s.warren("alice", "disable");
  s.wait(100);
  s.statusFollows = false;
  s.warren("bob", "enable");
  expect(s.row().notes).toEqual([]);
  s.wait(10);
  s.setStatus("Starting");
  s.wait(30);
  s.setStatus("Ready");
  s.wait(100);
  expect(s.report()).toMatchObject({
    seconds: { out: 140, planned: 140 },
    causes: [
      { cause: "disabled", seconds: 110 },
      { cause: "not-ready", seconds: 30 },
    ],
    rabbits: [{ outages: 1 }],
  });
});

describe("a person, a time and a reason that are shown together belong to one cause", () => {
  test("a disable after a crash", () => {
    const s = new Site();
    s.setPower(false);
    expect(lineOf(s)).toMatchObject({ state: "offline", who: null, since: s.time() });
    s.wait(600);
    s.warren("admin", "disable", "crashed");
    const since = s.time();
    expect(lineOf(s)).toMatchObject({ state: "disabled", who: { by: "admin" }, since, why: "crashed (also offline)" });
    expect(s.row()).toMatchObject({ by: "admin", since, reason: "crashed" });
  });

  test("a disable after an old cordon", () => {
    const s = new Site();
    const cordonedAt = s.time();
    s.warren("alice", "cordon", "burn-in");
    expect(s.row()).toMatchObject({ by: "alice", since: cordonedAt, reason: "burn-in" });
    s.wait(DAY);
    expect(s.outages()).toEqual([]);
    s.kubectl("bob", "disable");
    expect(s.row()).toMatchObject({ by: null, via: "kubectl-patch", since: s.time(), reason: null });
    expect(lineOf(s)).toMatchObject({ since: s.time(), who: { by: null, via: "kubectl-patch" } });
    expect(s.row().notes[1]).toMatchObject({ kind: "Cordoned", by: "alice", since: cordonedAt });
    expect(reasonsIn(s.row().notes)).toEqual(["cordoned: burn-in (given by alice)"]);
  });

  test("a drain that waited for a job keeps its time when it taints", () => {
    const s = new Site();
    const since = s.time();
    s.warren("alice", "disable", "swap");
    s.wait(HOUR);
    s.warren("alice", "drain", "swap");
    expect(s.row()).toMatchObject({ by: "alice", since });
    expect(lineOf(s)).toMatchObject({ state: "draining", since, why: "swap" });
  });

  test("a drain that waited keeps its time, although Flux wrote over its reason meanwhile", () => {
    const s = new Site();
    const since = s.time();
    s.warren("alice", "disable", "swap");
    s.wait(HOUR);
    s.fluxDisable("timed out");
    s.wait(HOUR);
    s.warren("alice", "drain", "swap");
    expect(s.row()).toMatchObject({ by: "alice", since, reason: "timed out", reasonBy: "Flux" });
    expect(lineOf(s)).toMatchObject({ state: "draining", since, why: "swap; timed out (given via Flux)" });
  });

  test("a drain over someone's ticket", () => {
    const s = new Site();
    s.warren("alice", "disable", "T-77");
    s.wait(HOUR);
    s.warren("bob", "drain", "power-down");
    expect(lineOf(s)).toMatchObject({ who: { by: "bob" }, since: s.time(), why: "power-down; T-77 (given by alice)" });
  });

  test("two people's rabbits with the same reason", () => {
    const [one, other] = [new Site(), new Site()];
    one.warren("alice", "disable", "fan");
    other.wait(HOUR);
    other.warren("bob", "disable", "fan");
    expect([one, other].map(lineOf)).toMatchObject([
      { who: { by: "alice" }, since: one.time() },
      { who: { by: "bob" }, since: other.time() },
    ]);
  });

  test("the preview names the same people as the row", () => {
    const [over, under] = [new Site(), new Site()];
    over.warren("alice", "disable", "fan");
    under.fluxDisable("timed out");
    for (const site of [over, under]) site.wait(HOUR);
    over.fluxDisable("timed out");
    under.warren("alice", "reword", "timed out, T-1");
    expect(over.row()).toMatchObject({ by: "alice", reasonBy: "Flux" });
    expect(under.row()).toMatchObject({ by: null, via: "Flux", reasonBy: "alice" });
    expect(preview("restore", over, under)).toMatchObject([
      { "other-reason": 'alice took it out, and Flux gave another reason: "timed out".' },
      { "other-reason": 'Flux took it out, and alice gave another reason: "timed out, T-1".' },
    ]);
  });
});

test.each<[string, (s: Site) => void, (s: Site) => void, planned: number, faults: number, jobs?: string[]]>([
  ["Flux's reason gains a ticket", (s) => s.fluxDisable("hung"), (s) => s.annotate("bob", "hung, T-1"), 0, 200],
  ["that, through Warren", (s) => s.fluxDisable("hung"), (s) => s.warren("bob", "reword", "hung, T-1"), 0, 200],
  ["a person drains after Flux", (s) => s.fluxDisable("hung"), (s) => s.warren("bob", "drain"), 0, 200],
  ["Flux disables after a person", (s) => s.warren("bob", "disable"), (s) => s.fluxDisable("hung"), 100, 100],
  ["a rule's reason gains a ticket", (s) => s.warren("rule", "disable"), (s) => s.warren("bob", "reword", "T"), 0, 200],
  ["a rule drains", (s) => s.warren("bob", "disable"), (s) => s.warren("rule", "drain"), 100, 100],
  ["a disable after a crash", (s) => s.setPower(false), (s) => s.warren("bob", "disable"), 0, 200],
  ["a crash under a job", (s) => s.warren("bob", "disable"), (s) => s.setPower(false), 100, 100, ["job"]],
  ["a power-off", (s) => s.warren("bob", "drain"), (s) => s.setPower(false), 200, 0],
])("planned and fault hours: %s", (_, first, second, planned, faults, jobs) => {
  const s = new Site({ jobs });
  for (const act of [first, second]) {
    act(s);
    s.wait(100);
  }
  expect(s.report().seconds).toMatchObject({ out: 200, planned, faults });
});

test("a disable hides a failure from the status, and the problem keeps its hours a fault's", () => {
  const s = new Site();
  s.setStatus("Failed");
  s.wait(100);
  s.statusFollows = true;
  s.warren("bob", "disable");
  s.wait(100);
  const stoppages = [150_000, 120_000].map((lasts) => ({ rabbit: "rabbit1", since: NOW, until: NOW + 1000 + lasts }));
  expect(s.report(stoppages).seconds).toMatchObject({ planned: 50, faults: 150 });
});

test("only a planned power-off is a stage of a swap", () => {
  const [crashed, planned] = [new Site(), new Site()];
  crashed.setPower(false);
  for (const site of [crashed, planned]) site.warren("alice", "drain");
  planned.setPower(false);
  const swapOf = (site: Site) => swapStages(site.rabbit(), { ...context(), causes: site.causes() });
  expect(swapOf(crashed)).toEqual([]);
  expect(swapOf(planned)).toContainEqual({ label: "Off", reached: true });
});

test("a crash and then a disable that are both found later are no power-off", () => {
  const s = new Site();
  s.stop();
  s.setPower(false);
  s.wait(600);
  s.kubectl("bob", "disable");
  s.wait(600);
  s.start();
  s.wait(100);
  expect(s.report().seconds).toMatchObject({ planned: 0, faults: 100 });
});

describe("while Warren is stopped", () => {
  function away(s: Site, ...acts: (() => void)[]) {
    s.wait(100);
    s.stop();
    for (const act of acts) {
      act();
      s.wait(20);
    }
    s.start();
    s.wait(100);
  }

  test.each(["kubectl-annotate", "kubectl-patch"])("one disables, and another rewords with %s", async (manager) => {
    const s = new Site({ logged: true });
    away(
      s,
      () => s.kubectl("alice", "disable", "fan"),
      () => s.patch("bob", manager, { disable_reason: "pump" }),
    );
    expect(s.row()).toMatchObject({ by: "alice", reason: "pump", reasonBy: "bob", since: "2025-03-02T12:01:42Z" });
    expect(told(s)).toEqual([["disabled alice fan (alice) pump (bob)"]]);
    expect(await s.entries()).toMatchObject([
      { action: "disable", actor: "alice", reason: "fan", foundLater: true },
      { action: "set-reason", actor: "bob", reason: "pump", happenedAt: "2025-03-02T12:02:02.000Z" },
    ]);
  });

  test("one gives a reason, and another drains", () => {
    const s = new Site({ logged: true });
    away(
      s,
      () => s.annotate("bob", "pump", "drain"),
      () => s.patchNode("alice", "kubectl-taint", { taints: DRAIN_TAINTS }),
      () => s.setPower(false),
    );
    expect(s.row()).toMatchObject({ by: "alice", reason: "pump", reasonBy: "bob" });
    expect(s.report().seconds).toMatchObject({ planned: 100, faults: 0 });
  });

  test.each<[string, (s: Site, user: string, on: boolean) => void]>([
    ["disabled", (s, user, on) => s.kubectl(user, on ? "disable" : "enable")],
    ["drained", (s, user, on) => s.patchNode(user, "kubectl-taint", { taints: on ? DRAIN_TAINTS : [] })],
  ])("a rabbit is put back and %s again", async (kind, set) => {
    const s = new Site({ logged: true });
    set(s, "alice", true);
    away(
      s,
      () => set(s, "alice", false),
      () => set(s, "bob", true),
    );
    expect(told(s)).toEqual([[`${kind} alice`], [`${kind} bob`]]);
    expect(s.outages()).toMatchObject([{ until: "2025-03-02T12:01:42.000Z" }, { since: "2025-03-02T12:02:02.000Z" }]);
    expect(s.report().rabbits).toMatchObject([{ outages: 2, outSeconds: 200 }]);
    expect((await s.entries()).map(({ actor }) => actor)).toEqual(["alice", "alice", "bob"]);
  });

  test("a log that begins inside the gap still shows an enable and a new disable", () => {
    const s = new Site({ logged: true });
    s.kubectl("alice", "disable", "fan");
    away(
      s,
      () => s.rotateLog(),
      () => s.kubectl("alice", "enable"),
      () => s.kubectl("bob", "disable", "pump"),
    );
    expect(told(s)).toEqual([["disabled alice fan (alice)"], ["disabled bob pump (bob)"]]);
  });

  test.each<[string, (s: Site) => void]>([
    ["another tool", (s) => s.nnfDisable("bob", "pump")],
    ["a second Warren", (s) => s.warren("bob", "disable", "pump")],
  ])("with no log, a disable by %s still shows that it was back in between", (_, disable) => {
    const s = new Site();
    s.kubectl("alice", "disable", "fan");
    away(
      s,
      () => s.kubectl("alice", "enable"),
      () => disable(s),
    );
    expect(s.report().rabbits).toMatchObject([{ outages: 2, outSeconds: 200, lastReason: "pump" }]);
  });
});

describe("a reason that was left behind", () => {
  function leftBehind(how: "watched" | "stopped" | "stopped, with a log" | "before Warren") {
    const s = new Site({ started: how !== "before Warren", logged: how === "stopped, with a log" });
    if (how.startsWith("stopped")) s.stop();
    s.nnfDisable("alice", "PM window");
    s.wait(60);
    s.kubectl("alice", "enable");
    s.wait(60);
    s.kubectl("carol", "disable");
    if (how !== "watched") s.start();
    return s;
  }

  test.each(["watched", "stopped", "stopped, with a log", "before Warren"] as const)(
    "is not the next outage's (%s)",
    (how) => {
      const [s, batch] = [leftBehind(how), [new Site(), new Site()]];
      for (const site of batch) site.nnfDisable("alice", "PM window");
      expect(s.row()).toMatchObject({ reason: null, via: "kubectl-patch", since: s.time() });
      expect(lineOf(s).why).toBe("perhaps from an earlier outage: PM window");
      expect(s.outages().at(-1)?.causes).toMatchObject([{ reasons: [] }]);
      const [odd, ...rest] = preview("restore", s, ...batch);
      expect(odd).toMatchObject({
        "other-reason": expect.stringContaining('gave no reason ("PM window" may be left from an earlier outage)'),
        "clears-reason": expect.stringContaining('"PM window" (perhaps from an earlier outage)'),
        "ends-outage": expect.any(String),
      });
      expect(rest.map((step) => "other-reason" in step)).toEqual([false, false]);
      expect(preview("disable", s)[0]).toMatchObject({ "nothing-to-do": "It is already disabled." });
    },
  );

  test.each([true, false])("is not a later drain's either, which gets its own (watched: %s)", (started) => {
    const s = new Site({ started });
    s.patch("alice", PYTHON, { drain_reason: "PM window", drain_date: s.time().slice(0, 19) });
    s.wait(HOUR);
    s.patchNode("bob", "kubectl-taint", { taints: DRAIN_TAINTS.slice(0, 1) });
    if (!started) s.start();
    expect(s.row().notes).toMatchObject([{ reason: null, olderReason: "PM window", since: s.time() }]);
    expect(preview("drain", s)[0]?.stages).toContainEqual({ kind: "note-drain" });
  });

  test("is this outage's where the request itself gave the same words", () => {
    const s = new Site({ logged: true });
    s.annotate("alice", "fan");
    s.wait(HOUR);
    s.kubectl("bob", "disable", "fan");
    expect(s.row().reason).toBeNull();
    s.wait(1);
    expect(s.row()).toMatchObject({ reason: "fan", by: "bob", reasonBy: null });
  });
});

const ACTS = ["alice", "bob", "kubectl-patch", "nnf rabbit", "Flux"].flatMap((who) =>
  (who === "Flux" ? ["disable"] : ["disable", "enable", "reword"]).map((what) => ({ who, what })),
);

test("after any mix of tools and restarts, every view gives the same account, and it is true", () => {
  const history = fc.array(fc.record({ act: fc.constantFrom(...ACTS), unseen: fc.boolean() }), { maxLength: 10 });
  const database = new Database(null);
  const property = fc.property(history, (steps) => {
    const s = new Site({ database });
    let truth: { who: string; since: string; reason: string; author: string } | null = null;
    let [byFlux, outages] = [false, 0];
    for (const [at, { act, unseen }] of steps.entries()) {
      const { who, what } = act;
      const [isWarren, reason] = [who === "alice" || who === "bob", `reason ${at}`];
      if (who !== "Flux" && (what === "disable") === (truth !== null)) continue;
      s.wait(700);
      if (unseen && !isWarren) s.stop();
      s.wait(60);
      if (isWarren) s.warren(who, what, reason);
      else if (what === "enable") s.patch("someone", who === "nnf rabbit" ? PYTHON : who, {}, false);
      else if (who === "Flux") s.fluxDisable(reason);
      else if (who === "nnf rabbit") s.nnfDisable("someone", reason);
      else s.kubectl("someone", "disable", reason);
      if (unseen && !isWarren) s.start();
      if (!truth) outages++;
      truth = what === "enable" ? null : { who, since: s.time(), ...truth, reason, author: who };
      byFlux = truth !== null && (byFlux || who === "Flux");
      s.wait(1);

      const row = s.row();
      expect(s.outages()).toHaveLength(outages);
      if (!truth) expect(row.notes).toEqual([]);
      if (!truth) continue;
      const author = row.reasonBy ?? row.by ?? row.via;
      expect({ who: row.by ?? row.via, since: row.since, reason: row.reason, author }).toEqual(truth);
      expect(lineOf(s)).toMatchObject({
        why: expect.stringContaining(reason),
        since: truth.since,
      });
      expect(Object.values(lineOf(s).who ?? {}).join()).toContain(truth.who);
      const lastCause = byFlux ? "Disabled by Flux" : "Disabled";
      expect(s.report().rabbits).toMatchObject([{ outages, lastCause, lastReason: reason }]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("with the API server's log, what happened unseen reads as if it had been watched", () => {
  const act = fc.record({
    user: fc.constantFrom("alice", "bob"),
    what: fc.constantFrom("disable", "nnf", "flux", "enable", "annotate", "drain", "undrain"),
    after: fc.constantFrom(20, 700),
    restart: fc.boolean(),
  });
  const databases = [new Database(null), new Database(null)];
  const property = fc.property(fc.array(act, { maxLength: 8 }), (acts) => {
    const [watched, unseen] = databases.map((database) => new Site({ logged: true, database }));
    for (const s of [watched, unseen]) {
      const pause = (stop: boolean) => (stop ? s.stop() : s.wait(1));
      pause(s === unseen);
      for (const [at, { user, what, after, restart }] of acts.entries()) {
        const reason = `reason ${at}`;
        if (what === "disable") s.kubectl(user, what, reason);
        else if (what === "enable") s.kubectl(user, what);
        else if (what === "nnf") s.nnfDisable(user, reason);
        else if (what === "flux") s.fluxDisable(reason);
        else if (what === "annotate") s.annotate(user, reason);
        else s.patchNode(user, "kubectl-taint", { taints: what === "drain" ? DRAIN_TAINTS : [] });
        s.wait(after);
        if (s === unseen && restart) s.start();
        pause(s === unseen && restart);
      }
    }
    unseen.start();
    expect(unseen.outages()).toEqual(watched.outages());
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
