import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import Sqlite from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { systemClock } from "@/lib/common/clock";
import { withoutOwner } from "@/lib/model/problems/advance";
import { lookAt } from "@/lib/model/problems/look";
import { problemsOn } from "@/lib/model/problems/looks.test-support";
import {
  ago,
  NNF_PODS,
  nnfNode,
  OFF,
  pod,
  rabbit,
  type Scene,
  slots,
  warrenAnnotations,
} from "@/lib/model/rabbits/builders.test-support";
import { Database } from "@/lib/store/database";
import { ProblemStore } from "@/lib/store/problem-store";
import { MIGRATIONS } from "@/lib/store/schema";

function openFormat7(more = "") {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "warren-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const rows = fs.readFileSync(new URL("fixtures/problems-format-7.sql", import.meta.url), "utf8");
  const old = new Sqlite(path.join(folder, "warren.db"));
  old.exec(`${MIGRATIONS.slice(0, 7).join("")} ${rows} ${more}; PRAGMA user_version = 7`);
  old.close();
  return new ProblemStore(new Database(folder), systemClock);
}

test("open problems keep their times and acknowledgements, and get back the notes that were erased", () => {
  const problems = openFormat7();
  expect(problems.get("rabbit1:failed-drive")).toMatchObject({
    text: "15 of 16 drives are Ready: it has lost YDF91C53B669 in slot 3",
    since: "2026-12-31T20:39:21.770Z",
    raisedAt: "2026-12-31T20:39:21.770Z",
    ack: { by: "operator", note: "drive ordered", until: "2099-01-15T00:00:00.000Z" },
    notes: [{ text: "case 5390003" }, { text: "drive ordered" }],
  });
  expect(problems.closedAs("rabbit4:offline")).toHaveLength(1);
  expect(problems.stoppagesIn({ since: 0, until: Date.parse("2027-01-01") }).map(({ rabbit }) => rabbit)).toEqual([
    "rabbit4",
    "rabbit5",
  ]);
});

test("work that failed becomes a problem, without the command's output, unless its rabbit has been put back", () => {
  expect(openFormat7().ofRabbit("rabbit5")).toMatchObject([
    { code: "work-failed", text: "The work failed: The command exited with 3", needsClosing: true },
  ]);
  const enabled = "UPDATE shelves SET body = json_set(body, '$.storage.disabled', json('false')) WHERE shelf = 'seen'";
  expect(openFormat7(enabled).ofRabbit("rabbit5")).toEqual([]);

  const reworded = "UPDATE shelves SET body = json_set(body, '$.storage.reason', 'case 5390003') WHERE shelf = 'seen'";
  expect(openFormat7(reworded).ofRabbit("rabbit5")).toMatchObject([{ code: "work-failed" }]);
  const restored = `INSERT INTO audit VALUES
    (99, '2026-12-31T21:00:00.000Z', 'operator', 'root', 'warren', 'restore', 'rabbit5', 'done', NULL, NULL, '{}')`;
  expect(openFormat7(`${restored}; ${reworded}`).ofRabbit("rabbit5")).toEqual([]);
});

test.each([
  ["still stuck", "It has an error.", true],
  ["stuck for a reason that only Flux can tell", null, false],
])("a job that is %s stays open and known through the start", (_, whyStuck, seen) => {
  const since = "2026-12-31T20:00:00.000Z";
  const ack = { by: "operator", note: "case 1", since, until: null };
  const stuck = { code: "job-stuck", urgent: true, parts: ["PreRun"], since, raisedAt: since, ack };
  const memory = JSON.stringify({ problems: { "j:job-stuck": stuck }, downs: [] });
  const store = openFormat7(`INSERT OR REPLACE INTO shelves VALUES ('problems', '(elsewhere)', '${memory}')`);
  const now = Date.parse("2027-01-01");
  const open = store.ofNoRabbit().map((problem) => withoutOwner(problem, "unseen", now));
  const owner = { key: "j", rabbit: null, subject: "Job j", path: "/jobs/j" };
  const facts = { user: "7", state: "PreRun", phase: "Running", since, whyStuck, isInFlux: undefined, isUnread: false };
  expect(lookAt("job", owner, facts, open, { now, view: "live", mayOpen: () => true })).toMatchObject([
    { seen, closed: null, ack: { note: "case 1" } },
  ]);
});

const deadDrive = (key: string, serialNumber: string, offline = [1, 3, 13]): Scene => ({
  storage: { key, drives: slots(offline) },
  more: { nnfnodes: [nnfNode({ key, lostDrives: [{ slot: "3", status: "Offline", serialNumber }] })] },
});
const disabled = {
  disabled: true,
  annotations: warrenAnnotations("disable", "operator", 5),
  stateWriter: { manager: "warren", time: ago(5) },
};

test("a pod that keeps crashing on a rabbit that was then disabled stays known", () => {
  const since = "2026-12-31T20:00:00.000Z";
  const loop = { code: "crash-loop", urgent: false, parts: ["nnf-node-manager"], since, raisedAt: since, ack: null };
  const memory = JSON.stringify({ problems: { "rabbit2:crash-loop": loop }, downs: [] });
  const store = openFormat7(`INSERT OR REPLACE INTO shelves VALUES ('problems', 'rabbit2', '${memory}')`);
  const pods = [pod("node-manager", { ready: false, waiting: "CrashLoopBackOff" }), ...NNF_PODS.slice(1)];
  const host = { ...rabbit({ storage: disabled, pods }), name: "rabbit2" };
  expect(problemsOn(host, { problems: store.ofRabbit("rabbit2") })).toMatchObject([
    { code: "crash-loop", harm: "stops-jobs", ack: { note: "bad drive" } },
  ]);
});

test.each<[string, string, Scene, string | undefined]>([
  ["a dead drive", "rabbit1", deadDrive("rabbit1", "YDF91C53B669"), "drive ordered"],
  ["one that has worsened meanwhile", "rabbit1", deadDrive("rabbit1", "YDF91C53B669", [1, 3, 4, 13]), undefined],
  [
    "one on a disabled rabbit",
    "rabbit2",
    { ...deadDrive("rabbit2", "Y67876C9D1CC"), storage: { key: "rabbit2", drives: slots([1, 3, 13]), ...disabled } },
    "bad drive",
  ],
  [
    "a link",
    "rabbit3",
    { storage: { key: "rabbit3", computes: [{ name: "node1033", status: "Offline" }] } },
    "compute is off",
  ],
  [
    "a crash under a job",
    "rabbit4",
    { jobs: ["j"], storage: { key: "rabbit4", status: "Offline" }, node: { key: "rabbit4", ...OFF } },
    "looking",
  ],
])("at the first look, %s is known as it was", (_, name, scene, note) => {
  const problems = openFormat7().ofRabbit(name);
  const host = rabbit({ node: { key: name }, unreadable: ["pods"], ...scene });
  const now = Date.parse("2027-01-01");
  const found = problemsOn(host, { problems: problemsOn(host, { problems, now, view: "starting" }), now });
  expect(found.map(({ number, seen, ack }) => [number, seen, ack?.note])).toEqual([[problems[0]?.number, true, note]]);
});
