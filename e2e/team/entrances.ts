// Every way in to Warren: as the source, the build and the OpenAPI document list them, and how to try each.
import fs from "node:fs";
import path from "node:path";
import { questionIdsOf, type Script } from "../support/script";
import type { Warren } from "../support/warren";
import { actionCall, ask, type Ask, ROOT, serverActions } from "./requests";

/** The least that a reporter and a worker can send. */
export const AGENT_CALLS = {
  "/flux/computes": { reporter: "one", hosts: "node[1001-1016]" },
  "/workers": { name: "one", host: "one", instance: "one", commands: ["firmware"], takes: "any", runs: [], wait: 0 },
};

/** Operations for the entrances that act on one. */
export type Scene = Record<
  "waiting" | "asking" | "rolling" | "toApprove" | "toReject",
  [byRoute: string, byAction: string]
>;

interface Entrance {
  /** A preview is for anyone who may view. It tells them what they may not do. */
  for: "anyone" | "viewers" | "operators";
  /** The status for those it is for, if not 200. */
  status?: number;
  query?: string;
  name?: string;
  id?: (scene: Scene) => string;
  /** A route's body, or an action's argument. */
  input?: (scene: Scene, caller: Script) => unknown;
}

const DEAD_DRIVE = "rabbit3:failed-drive";
const NOTE = { text: "a note" };
const VIEW: Entrance = { for: "viewers" };
/** Whoever has the right is told that the drive is still dead. */
const CLOSE: Entrance = { for: "operators", status: 409 };
/** Whoever has the right is told that the compute is not drained. */
const UNDRAIN: Entrance = { for: "operators", status: 409, input: () => ({ computes: "node1001" }) };
const PREVIEW: Entrance = { for: "viewers", input: () => ({ action: "disable", targets: "rabbit1" }) };

async function answering(id: string, caller: Script) {
  const { body } = await caller.send("GET", `/operations/${id}`);
  return { acknowledge: ["persistent-storage"], questions: questionIdsOf(body.rabbits ?? []) };
}

const firstRabbitOf = async (id: string, caller: Script) =>
  (await caller.send("GET", `/operations/${id}`)).body.rabbits?.[0].name ?? "rabbit3";

const confirming = (targets: string) => async (_: Scene, caller: Script) => {
  const { body } = await caller.send("POST", "/plans", { action: "disable", targets });
  return { planId: body.id ?? "none", reason: "a test" };
};

export const ENTRANCES: Record<string, Entrance> = {
  "GET /healthz": { for: "anyone" },
  "GET /readyz": { for: "anyone" },
  "GET /icon.svg": { for: "anyone" },
  "GET /sign-in": { for: "anyone" },
  "POST /auth/token": { for: "anyone", status: 303 },
  "POST /auth/sign-out": { for: "anyone", status: 303 },
  "GET /auth/provider": { for: "anyone", status: 404 },
  "GET /auth/callback": { for: "anyone", status: 404 },

  "GET /": VIEW,
  "GET /audit": VIEW,
  "GET /clusters": VIEW,
  "GET /report": VIEW,
  "GET /problems": VIEW,
  "GET /jobs": VIEW,
  "GET /jobs/{id}": { ...VIEW, id: () => "1" },
  "GET /storage": VIEW,
  "GET /operations": VIEW,
  "GET /operations/{id}": { ...VIEW, id: ({ asking }) => asking[0] },
  "GET /drives": VIEW,
  "GET /pods": VIEW,
  "GET /wall": VIEW,
  "GET /rabbits/{name}": VIEW,
  "GET /taint-check": VIEW,
  "GET /manual": VIEW,
  "GET /manual/{name}": { ...VIEW, name: "pages" },
  "GET /metrics": VIEW,

  "GET /api/v1/openapi.json": VIEW,
  "GET /api/v1/rabbits": VIEW,
  "GET /api/v1/rabbits/{name}": VIEW,
  "GET /api/v1/rabbits/{name}/events": VIEW,
  "GET /api/v1/rabbits/{name}/log": { ...VIEW, query: "?pod=none", status: 404 },
  "GET /api/v1/rabbits/{name}/bundle": VIEW,
  "GET /api/v1/jobs/{id}/bundle": { ...VIEW, id: () => "1" },
  "GET /api/v1/versions": VIEW,
  "GET /api/v1/problems": VIEW,
  "POST /api/v1/problems/{id}/ack": { for: "operators", id: () => DEAD_DRIVE, input: () => ({ note: "ordered" }) },
  "POST /api/v1/problems/{id}/unack": { for: "operators", id: () => DEAD_DRIVE },
  "POST /api/v1/problems/{id}/notes": { for: "operators", id: () => DEAD_DRIVE, input: () => NOTE },
  "POST /api/v1/problems/{id}/close": { ...CLOSE, id: () => DEAD_DRIVE, input: () => NOTE },
  "POST /api/v1/problems/ack": { for: "operators", input: () => ({ ids: [DEAD_DRIVE], note: "ordered" }) },
  "POST /api/v1/problems/unack": { for: "operators", input: () => ({ ids: [DEAD_DRIVE] }) },
  "POST /api/v1/problems/notes": { for: "operators", input: () => ({ ids: [DEAD_DRIVE], ...NOTE }) },
  "POST /api/v1/problems/close": { ...CLOSE, input: () => ({ ids: [DEAD_DRIVE], ...NOTE }) },
  "POST /api/v1/rabbits/{name}/problems": { for: "operators", input: () => NOTE },
  "GET /api/v1/jobs": VIEW,
  "GET /api/v1/jobs/{id}": { ...VIEW, id: () => "1" },
  "GET /api/v1/file-systems": VIEW,
  "GET /api/v1/overview": VIEW,
  "GET /api/v1/clusters": VIEW,
  "GET /api/v1/summary": VIEW,
  "GET /api/v1/computes": VIEW,
  "GET /api/v1/free": { ...VIEW, query: "?rabbit=rabbit1" },
  "POST /api/v1/flux": {
    for: "operators",
    input: () => ({
      took: 0,
      partial: true,
      marksComputes: null,
      longestLimit: null,
      jobs: [],
      nodes: [{ hostlist: "node1001", state: "up", reason: null }],
    }),
  },
  "POST /api/v1/flux/computes": { for: "operators", input: () => AGENT_CALLS["/flux/computes"] },
  "POST /api/v1/computes/undrain": UNDRAIN,
  "GET /api/v1/workers": VIEW,
  "POST /api/v1/workers": { for: "operators", input: () => AGENT_CALLS["/workers"] },
  "GET /api/v1/stream": VIEW,
  "GET /api/v1/drives": VIEW,
  "GET /api/v1/drives.csv": VIEW,
  "GET /api/v1/pods": VIEW,
  "GET /api/v1/taint-check": { ...VIEW, query: "?taint=site:NoExecute" },
  "GET /api/v1/permissions": VIEW,
  "GET /api/v1/audit": VIEW,
  "GET /api/v1/audit/lines": VIEW,
  "GET /api/v1/audit.csv": VIEW,
  "GET /api/v1/audit.jsonl": VIEW,
  "GET /api/v1/audit/names": VIEW,
  "GET /api/v1/report": VIEW,
  "GET /api/v1/report.csv": VIEW,
  "GET /api/v1/timeline": { ...VIEW, query: "?rabbit=rabbit1" },
  "GET /api/v1/changes": VIEW,
  "GET /api/v1/digest": VIEW,
  "GET /api/v1/outages": VIEW,
  "GET /api/v1/operations": VIEW,
  "GET /api/v1/operations/{id}": { ...VIEW, id: ({ asking }) => asking[0] },
  "POST /api/v1/plans": PREVIEW,
  "POST /api/v1/operations": { for: "operators", status: 202, input: confirming("rabbit1") },
  "POST /api/v1/operations/{id}/cancel": { for: "operators", id: ({ waiting }) => waiting[0] },
  "POST /api/v1/operations/{id}/answer": {
    for: "operators",
    id: ({ asking }) => asking[0],
    input: ({ asking }, caller) => answering(asking[0], caller),
  },
  "GET /api/v1/operations/{id}/plan": { ...VIEW, id: ({ toApprove }) => toApprove[0] },
  "POST /api/v1/operations/{id}/pause": { for: "operators", id: ({ rolling }) => rolling[0] },
  "POST /api/v1/operations/{id}/resume": { for: "operators", id: ({ rolling }) => rolling[0] },
  "POST /api/v1/operations/{id}/work": {
    for: "operators",
    id: ({ rolling }) => rolling[0],
    input: () => ({ targets: "rabbit7", outcome: "failed" }),
  },
  "POST /api/v1/operations/{id}/attend": { for: "operators", id: ({ rolling }) => rolling[0] },
  "POST /api/v1/operations/{id}/leave-out": {
    for: "operators",
    status: 409,
    id: ({ toApprove }) => toApprove[0],
    input: async ({ toApprove }, caller) => ({ targets: await firstRabbitOf(toApprove[0], caller) }),
  },
  "POST /api/v1/operations/{id}/approve": { for: "operators", id: ({ toApprove }) => toApprove[0] },
  "POST /api/v1/operations/{id}/reject": {
    for: "operators",
    id: ({ toReject }) => toReject[0],
    input: () => ({ reason: "not now" }),
  },
  "POST /api/v1/rules/pause": { for: "operators" },
  "POST /api/v1/rules/resume": { for: "operators" },

  "ACTION previewPlan": PREVIEW,
  "ACTION confirmPlan": { for: "operators", input: confirming("rabbit2") },
  "ACTION cancelOperation": { for: "operators", input: ({ waiting }) => ({ id: waiting[1] }) },
  "ACTION answerOperation": {
    for: "operators",
    input: async ({ asking }, caller) => ({ id: asking[1], ...(await answering(asking[1], caller)) }),
  },
  "ACTION pauseOperation": { for: "operators", input: ({ rolling }) => ({ id: rolling[1] }) },
  "ACTION resumeOperation": { for: "operators", input: ({ rolling }) => ({ id: rolling[1] }) },
  "ACTION reportWork": {
    for: "operators",
    input: ({ rolling }) => ({ id: rolling[1], targets: "rabbit8", outcome: "failed" }),
  },
  "ACTION undrainComputes": UNDRAIN,
  "ACTION leaveOutOfRoll": {
    for: "operators",
    status: 409,
    input: async ({ toApprove }, caller) => ({ id: toApprove[1], targets: await firstRabbitOf(toApprove[1], caller) }),
  },
  "ACTION approveOperation": { for: "operators", input: ({ toApprove }) => ({ id: toApprove[1] }) },
  "ACTION rejectOperation": { for: "operators", input: ({ toReject }) => ({ id: toReject[1], reason: "not now" }) },
  "ACTION acknowledge": { for: "operators", input: () => ({ id: DEAD_DRIVE, note: "ordered" }) },
  "ACTION unacknowledge": { for: "operators", input: () => ({ id: DEAD_DRIVE }) },
  "ACTION addNote": { for: "operators", input: () => ({ id: DEAD_DRIVE, ...NOTE }) },
  "ACTION reportProblem": { for: "operators", input: () => ({ name: "rabbit3", ...NOTE }) },
  "ACTION closeProblem": { ...CLOSE, input: () => ({ id: DEAD_DRIVE, ...NOTE }) },
  "ACTION pauseRules": { for: "operators", input: () => true },
};

/** Files in app/ that answer no request of their own. */
const NOT_AN_ENTRANCE = /(^|\/)(layout\.tsx|not-found\.tsx|error\.tsx|loading\.tsx|\w+\.css|actions\.ts)$/;

function entrancesOfFile(file: string): string[] {
  const route = `/${file}`.replaceAll(/\/\(.*?\)/g, "").replaceAll(/\[(\w+)\]/g, "{$1}");
  if (NOT_AN_ENTRANCE.test(file)) return [];
  if (file.endsWith("page.tsx")) return [`GET ${path.dirname(route)}`];
  const methods = fs.readFileSync(path.join(ROOT, "app", file), "utf8").match(/\b(GET|POST|PUT|PATCH|DELETE)\b/g);
  return methods?.map((method) => `${method} ${path.dirname(route)}`) ?? [`GET ${route}`];
}

export function entrancesThatExist(openApi: { paths: Record<string, object> }): string[] {
  const files = fs.readdirSync(path.join(ROOT, "app"), { recursive: true, encoding: "utf8" });
  return [
    ...["/healthz", "/readyz"].map((route) => `GET ${route}`),
    ...[
      ...fs
        .readFileSync(path.join(ROOT, "lib/server/http/routes.ts"), "utf8")
        .matchAll(/(api)?\.(get|post)\(\s*"(\/.*?)"/g),
    ].map(([, api, method = "", route]) => `${method.toUpperCase()} ${api ? "/api/v1" : ""}${route}`),
    ...files.filter((file) => fs.statSync(path.join(ROOT, "app", file)).isFile()).flatMap(entrancesOfFile),
    ...Object.entries(openApi.paths).flatMap(([route, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} /api/v1${route}`),
    ),
    ...[...serverActions().keys()].map((name) => `ACTION ${name}`),
  ];
}

/** An action answers 200 with its refusal inside. That is given here as the status that its route would have. */
export async function knock(warren: Warren, name: string, scene: Scene, caller: Script, headers: Ask["headers"]) {
  const [method = "", target = ""] = name.split(" ");
  const { id, query = "", input, name: named = "rabbit3" } = ENTRANCES[name] ?? VIEW;
  const given = await input?.(scene, caller);
  if (method !== "ACTION") {
    const route = target.replace("{name}", named).replace("{id}", id?.(scene) ?? "");
    return ask(warren, route + query, { method, headers, body: JSON.stringify(given) });
  }
  const reply = await ask(warren, "/", actionCall(target, given, headers));
  if (reply.status !== 200 || reply.body.includes('{"reply":')) return reply;
  const [, code = ""] = /\{"error":\{"code":"([\w-]+)"/.exec(reply.body) ?? [];
  return {
    ...reply,
    status: { forbidden: 403, "still-present": 409, "not-to-undrain": 409, "not-left-out": 409 }[code] ?? 500,
  };
}
