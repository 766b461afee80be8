import { describe, expect, test } from "vitest";
import { ago, NOW, SLURM_TAINT } from "@/lib/model/rabbits/builders.test-support";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { findRequest } from "./attribution";
import type { Entry } from "@/lib/record/audit/entry";
import { parseLoggedWrite } from "./kube-log-lines";
import { logLine } from "./log-lines.test-support";

const CORDON = { spec: { unschedulable: true } };
const UNCORDON = { spec: { unschedulable: null } };
const DRAIN = { spec: { taints: DRAIN_TAINTS } };
const UNDRAIN = { spec: { taints: null } };
const ADD_ANOTHER = { spec: { taints: [...DRAIN_TAINTS, SLURM_TAINT] } };
const EDIT = [{ op: "remove", path: "/spec/taints/0" }];

describe("a log line", () => {
  test.each<[unknown, object, object]>([
    [CORDON, {}, { unschedulable: true }],
    [UNCORDON, {}, { unschedulable: false }],
    [DRAIN, {}, { taints: DRAIN_TAINTS }],
    [UNDRAIN, {}, { taints: [] }],
    [EDIT, {}, { taints: "edited" }],
    [[{ op: "test", path: "/spec/taints", value: [] }], {}, {}],
    [[{ op: "replace", path: "/spec/state", value: "Disabled" }], {}, { state: "Disabled" }],
    [{ spec: {} }, { verb: "update" }, { unschedulable: false, taints: [] }],
  ])("with %j %j sets %j", (body, fields, sets) => {
    expect(parseLoggedWrite(logLine("admin", 0, body, fields))?.sets).toEqual(sets);
  });

  test.each([
    { responseStatus: { code: 409 } },
    { stage: "RequestReceived" },
    { requestURI: "/api/v1/nodes/rabbit1?dryRun=All" },
    { objectRef: { resource: "nodes", name: "rabbit1", subresource: "status" } },
    { objectRef: { resource: "pods", name: "rabbit1" } },
  ])("with %j is no write", (fields) => {
    expect(parseLoggedWrite(logLine("admin", 0, CORDON, fields))).toBeNull();
  });

  test("cut short is no write", () => {
    expect(parseLoggedWrite(logLine("admin", 0, CORDON).slice(0, -9))).toBeNull();
  });

  test("names both sides of an impersonation, and takes the manager from the user agent", () => {
    const fields = { impersonatedUser: { username: "operator" }, requestURI: "/api/v1/nodes/rabbit1" };
    expect(parseLoggedWrite(logLine("admin", 0, CORDON, fields))).toMatchObject({
      user: "admin as operator",
      manager: "kubectl",
    });
  });
});

const drained = { trace: { field: "taints", taints: DRAIN_TAINTS, added: true } } as const;
const live = { ...drained, manager: "kubectl-patch", changedAt: ago(1) };
const later = { ...drained, foundLaterSince: ago(600) };
const uncordoned = { trace: { field: "unschedulable", cordoned: false } } as const;

test.each<[string, Partial<Entry>, [user: string, secondsAgo: number, body: unknown][], string | undefined]>([
  [
    "the request of that second",
    live,
    [
      ["a", 300, DRAIN],
      ["b", 200, UNDRAIN],
      ["c", 1, DRAIN],
    ],
    "c",
  ],
  [
    "not one that repeats the list afterwards",
    live,
    [
      ["a", 1, DRAIN],
      ["b", 0.5, ADD_ANOTHER],
    ],
    "a",
  ],
  [
    "nobody, if a repeat may have hidden the cause",
    live,
    [
      ["a", 1.3, DRAIN],
      ["b", 0.9, ADD_ANOTHER],
    ],
    undefined,
  ],
  [
    "nobody, if an edit in that second may not be it",
    live,
    [
      ["a", 1, EDIT],
      ["b", 0.5, DRAIN],
    ],
    undefined,
  ],
  ["a lone edit", live, [["a", 1, EDIT]], "a"],
  ["not a request for another field", live, [["a", 1, CORDON]], undefined],
  ["not another tool's request", { ...live, manager: "OpenAPI-Generator" }, [["a", 1, DRAIN]], undefined],
  [
    "a removal, by its time",
    uncordoned,
    [
      ["a", 60, UNCORDON],
      ["b", 1, UNCORDON],
    ],
    "b",
  ],
  [
    "nobody, for a removal that two asked for",
    uncordoned,
    [
      ["a", 2, UNCORDON],
      ["b", 1, UNCORDON],
    ],
    undefined,
  ],
  [
    "found later: the first of the last run",
    later,
    [
      ["a", 500, DRAIN],
      ["b", 400, UNDRAIN],
      ["c", 300, DRAIN],
      ["d", 200, ADD_ANOTHER],
    ],
    "c",
  ],
  [
    "found later: nobody after an edit",
    later,
    [
      ["a", 500, EDIT],
      ["b", 400, ADD_ANOTHER],
    ],
    undefined,
  ],
  ["found later: nobody from before the gap", later, [["a", 700, DRAIN]], undefined],
  [
    "found later: nobody if the log starts too late",
    { ...later, foundLaterSince: ago(9000) },
    [["a", 500, DRAIN]],
    undefined,
  ],
])("the cause is %s", (_, seen, requests, user) => {
  const writes = requests.flatMap((request) => parseLoggedWrite(logLine(...request)) ?? []);
  expect(writes).toHaveLength(requests.length);
  expect(findRequest({ time: ago(0), ...seen } as Entry, writes, NOW - 3_600_000)?.user).toBe(user);
});

test("a log with no bodies names a person only where one person's writes fit the object and the second", () => {
  const blind = (user: string) => parseLoggedWrite(logLine(user, 0, undefined));
  const { manager, completed } = blind("alice");
  const [time, trace] = [new Date(completed).toISOString(), { field: "unschedulable", cordoned: true }];
  const entry = { time, changedAt: `${time.slice(0, 19)}Z`, manager, trace };
  expect(findRequest(entry, [blind("alice")], 0)?.user).toBe("alice");
  expect(findRequest(entry, [blind("alice"), blind("bob")], 0)).toBeUndefined();
  expect(findRequest({ ...entry, trace: { field: "state", disabled: true } }, [blind("alice")], 0)).toBeUndefined();
});
