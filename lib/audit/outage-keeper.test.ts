// The real observer and record, on a Storage whose managedFields are kept as the API server keeps them.
import fc from "fast-check";
import { expect, test } from "vitest";
import { systemClock } from "@/lib/common/clock";
import { context, indexOf, node, NOW, rabbitIn, storage } from "@/lib/model/rabbits/builders.test-support";
import { standingOf } from "@/lib/history/causes";
import { noteAnnotations, toSecond } from "@/lib/model/outages/notes";
import { reasonAnnotations } from "@/lib/model/outages/outage";
import { outageLines } from "@/lib/model/outages/outage-lines";
import type { NodeObject } from "@/lib/model/objects/objects";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { toRow } from "@/lib/model/rabbits/views";
import { Database } from "@/lib/store/database";
import { Observer } from "./observer";
import { AuditRecord } from "./record";

const PYTHON = "OpenAPI-Generator";
const DAY = 86_400;

function site() {
  let [now, version, watching] = [NOW, 1, true];
  const clock = { ...systemClock, now: () => now };
  const database = new Database(null);
  const record = new AuditRecord(database, clock);
  const index = indexOf();
  let [stored, host, observer] = [storage(), node(), new Observer(database, record, clock)];
  const time = () => toSecond(new Date(now));
  function show() {
    index.put("storages", stored);
    index.put("nodes", host);
    if (watching) observer.observe(index, "rabbit1", "watch");
  }
  show();
  return {
    record,
    time,
    rabbit: () => rabbitIn(index),
    wait: (seconds: number) => void (now += seconds * 1000),
    patch(manager: string, { disabled = stored.disabled, by, ...given }: Record<string, unknown>) {
      const writer = { manager, time: time() };
      const moved = (was) => (was?.manager === manager ? writer : was);
      const annotations = Object.entries({ ...stored.annotations, ...given }).filter(([, text]) => text !== null);
      if (manager === "warren")
        observer.expect("rabbit1", {
          write: { on: "storages", annotations: given },
          version: stored.resourceVersion,
          by,
        });
      const writerOf = ([key, text]) => [
        key,
        text === stored.annotations[key] ? moved(stored.annotationWriters[key]) : writer,
      ];
      stored = {
        ...stored,
        resourceVersion: String(++version),
        disabled,
        stateWriter: disabled === stored.disabled ? moved(stored.stateWriter) : writer,
        annotations: Object.fromEntries(annotations),
        annotationWriters: Object.fromEntries(annotations.map(writerOf)),
      };
      show();
    },
    patchNode(manager: string, fields: Partial<NodeObject>) {
      const writer = { [fields.taints ? "taintsWriter" : "cordonWriter"]: { manager, time: time() } };
      host = { ...host, ...fields, ...writer, resourceVersion: String(++version) };
      show();
    },
    powerOff() {
      const taints = [...host.taints, { key: "node.kubernetes.io/unreachable", effect: "NoExecute" }];
      this.patchNode("kube-controller-manager", {
        taints,
        conditions: [{ type: "Ready", status: "Unknown", since: time() }],
      });
    },
    stop() {
      observer.markWatchedUntil(now);
      watching = false;
    },
    start({ asReleased = false } = {}) {
      if (asReleased) database.run("UPDATE shelves SET body = json_remove(body, '$.told') WHERE shelf = 'seen'");
      record.removeAllListeners();
      observer = new Observer(database, record, clock);
      observer.observe(index, "rabbit1", "list");
      watching = true;
    },
    row: () => toRow(rabbitIn(index), { ...context(), stories: observer.outageOf("rabbit1") }),
    entries: async (filter = {}) => (await record.page(filter, 100)).entries.reverse(),
  };
}

test.each([false, true])(
  "two people's acts outlast a power-off and a restart (stored by the release: %s)",
  (asReleased) => {
    const s = site();
    const disabledAt = s.time();
    s.patch("kubectl-patch", { disabled: true });
    s.wait(3600);
    const drainedAt = s.time();
    s.patchNode("kubectl-taint", { taints: DRAIN_TAINTS });
    s.record.complete(1, { actor: "operator" });
    s.record.complete(2, { actor: "night-shift" });
    s.wait(3600);
    s.powerOff();
    s.stop();
    s.start({ asReleased });
    expect(s.row()).toMatchObject({
      by: "night-shift",
      since: drainedAt,
      notes: [
        { kind: "Drained", by: "night-shift", via: "kubectl-taint", since: drainedAt },
        { kind: "Disabled", by: "operator", via: "kubectl-patch", since: disabledAt },
        { kind: "Offline", by: null, via: null, since: s.time() },
      ],
    });
  },
);

test.each([
  [PYTHON, 30 * DAY, true],
  [PYTHON, 30 * DAY, false],
  ["kubectl-patch", 1, true],
])("a reason left by %s %i s ago is not the next outage's (watched: %s)", async (manager, age, watched) => {
  const s = site();
  s.patch(manager, { disabled: true, disable_reason: "old", disable_date: s.time().slice(0, 19) });
  if (!watched) s.stop();
  s.wait(age);
  s.patch("kubectl-patch", { disabled: false });
  s.patch("kubectl-patch", { disabled: true });
  const since = s.time();
  s.wait(60);
  if (!watched) s.start();
  expect(s.row()).toMatchObject({ reason: null, via: "kubectl-patch", since });
  expect((await s.entries()).at(-1)).toMatchObject({ action: "disable", reason: null, changedAt: since });
});

test.each(["disable", "drain"])("a %s and its reason are one act, in either order", async (kind) => {
  for (const order of ["change first", "reason first"]) {
    const s = site();
    const steps = [
      () =>
        kind === "disable"
          ? s.patch("kubectl-patch", { disabled: true })
          : s.patchNode("kubectl-taint", { taints: DRAIN_TAINTS }),
      () => s.patch("kubectl-annotate", { [`${kind}_reason`]: "fan swap" }),
    ];
    for (const step of order === "change first" ? steps : steps.reverse()) {
      step();
      s.wait(20);
    }
    s.record.complete(1, { actor: "operator" });
    expect(await s.entries()).toMatchObject([{ action: kind, actor: "operator", reason: "fan swap" }]);
    expect(await s.entries({ text: "fan swap" })).toHaveLength(1);
    expect(s.row()).toMatchObject({ reason: "fan swap", by: "operator" });
  }
});

test("a later reason is an act of its own, and the outage keeps its time and person", async () => {
  const s = site();
  const since = s.time();
  s.patch("kubectl-patch", { disabled: true, disable_reason: "fan" });
  s.wait(DAY);
  s.patch("kubectl-annotate", { disable_reason: "fan and drive" });
  s.record.complete(1, { actor: "operator" });
  s.record.complete(2, { actor: "night-shift" });
  expect((await s.entries()).map(({ action, reason }) => `${action}: ${reason}`)).toEqual([
    "disable: fan",
    "reason: fan and drive",
  ]);
  expect(s.row().notes).toMatchObject([
    { reason: "fan and drive", by: "operator", since, reworded: { by: "night-shift" } },
  ]);
});

test("a reason set through Warren is no outside change, and keeps the rest of the story", async () => {
  const s = site();
  const since = s.time();
  s.patch("kubectl-patch", { disabled: true });
  s.wait(DAY);
  s.patch("warren", reasonAnnotations(s.rabbit(), "disable", { by: "admin", reason: "fan", now: new Date(s.time()) }));
  const story = { reason: "fan", via: "kubectl-patch", since };
  expect(s.row()).toMatchObject(story);
  expect(toRow(s.rabbit(), context())).toMatchObject(story);
  expect(await s.entries()).toHaveLength(1);
});

test("a date from another zone does not move the time", () => {
  const s = site();
  s.patch(PYTHON, { disabled: true, disable_reason: "fan", disable_date: "2025-03-02T21:00:00" });
  expect(s.row()).toMatchObject({ reason: "fan", via: "nnf rabbit", since: s.time() });
});

test("a change that is found later has the time at which it happened, and blames no controller", async () => {
  const s = site();
  s.stop();
  s.wait(600);
  s.patchNode("kubectl-taint", { taints: DRAIN_TAINTS });
  s.wait(600);
  const offAt = s.time();
  s.powerOff();
  s.wait(600);
  s.start();
  const [drain, offline] = await s.entries();
  expect(drain).toMatchObject({ action: "drain", happenedAt: null });
  expect(drain).not.toHaveProperty("manager");
  expect(offline).toMatchObject({ action: "went-offline", happenedAt: new Date(offAt).toISOString() });
  expect(s.row()).toMatchObject({ via: null, since: null });

  s.record.complete(1, { actor: "operator", manager: "kubectl-taint", changedAt: "2025-03-02T12:10:00Z" });
  expect(s.row()).toMatchObject({ by: "operator", via: "kubectl-taint", since: "2025-03-02T12:10:00Z" });
});

test("an outside reason is one short line in the row and in the record", async () => {
  const s = site();
  s.patch(PYTHON, { disabled: true, disable_reason: `fan\0\nrabbit1: Safe to power off. ${"x".repeat(200_000)}` });
  const [entry] = await s.entries();
  expect(entry?.reason).toMatch(/^fan rabbit1: Safe to power off\. x+…$/);
  expect(s.row().reason).toBe(entry?.reason);
  expect(JSON.stringify([entry, s.row()]).length).toBeLessThan(4000);
});

const ACTS = ["alice", "bob", "kubectl-patch", "nnf rabbit", "Flux"].flatMap((who) =>
  (who === "Flux" ? ["disable"] : ["disable", "enable", "reword"]).map((what) => ({ who, what })),
);

test("after any mix of tools and restarts, every view gives the same account, and it is true or unknown", async () => {
  const history = fc.array(fc.record({ act: fc.constantFrom(...ACTS), unseen: fc.boolean() }), { maxLength: 10 });
  await fc.assert(
    fc.asyncProperty(history, async (steps) => {
      const s = site();
      let truth = null;
      for (const [
        at,
        {
          act: { who, what },
          unseen,
        },
      ] of steps.entries()) {
        const [isWarren, reason] = [who === "alice" || who === "bob", `reason ${at}`];
        if (who !== "Flux" && (what === "disable") === (truth !== null)) continue;
        s.wait(3600);
        if (unseen && !isWarren) s.stop();
        s.wait(60);
        const [manager, now] = [isWarren ? "warren" : who.startsWith("kubectl") ? who : PYTHON, new Date(s.time())];
        const date = s
          .time()
          .slice(0, 19)
          .replace("T", who === "Flux" ? " " : "T");
        const note = !isWarren
          ? { disable_reason: reason, ...(manager === PYTHON && { disable_date: date }) }
          : what === "reword"
            ? reasonAnnotations(s.rabbit(), "disable", { by: who, reason, now })
            : noteAnnotations("disable", { by: who, reason, operation: String(at) }, now);
        s.patch(manager, what === "enable" ? { disabled: false } : { disabled: true, by: who, ...note });
        if (unseen && !isWarren) s.start();
        truth = what === "enable" ? null : { who, since: s.time(), ...truth, reason, author: who };

        const row = s.row();
        if (!truth) expect(row.notes).toEqual([]);
        if (!truth) continue;
        expect({
          who: row.by ?? row.via,
          since: row.since,
          reason: row.reason,
          author: row.reasonBy ?? row.by ?? row.via,
        }).toEqual(truth);
        const out = { ...row, inService: false };
        expect(outageLines([out])).toMatchObject([
          { why: expect.stringContaining(reason), who: [expect.stringContaining(truth.who)], since: truth.since },
        ]);
        expect(standingOf(out)).toEqual({ state: truth.author === "Flux" ? "flux" : "disabled", reason });
        if (!isWarren) expect((await s.entries()).at(-1)).toMatchObject({ reason, via: who });
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("a reason that may be older is shown as such, until the request's own words make it this outage's", () => {
  const s = site();
  s.patch("kubectl-annotate", { disable_reason: "fan" });
  s.wait(DAY);
  s.patch("kubectl-patch", { disabled: true });
  expect(outageLines([{ ...s.row(), inService: false }])[0].why).toBe("perhaps from an earlier outage: fan");
  s.record.complete(1, { reason: "fan" });
  expect(s.row().reason).toBe("fan");
});
