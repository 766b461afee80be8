import { Validator } from "@seriousme/openapi-schema-validator";
import { z } from "zod";
import type { Fleet } from "../cluster/fleet";
import { expect, reaches, shows, test } from "../support/fixtures";
import type { Script } from "../support/script";
import { TOKEN, type Warren } from "../support/warren";
import { ENTRANCES, entrancesThatExist, knock, type Scene } from "./entrances";
import { ask, type Ask, bearer, serverActions } from "./requests";

const RULES = ["--on-condition", "KernelDeadlock", "--max-simultaneous-cordon", "100%"];
const NONE: Scene["waiting"] = ["none", "none"];
const NO_SCENE: Scene = { waiting: NONE, asking: NONE, rolling: NONE, toApprove: NONE, toReject: NONE };

/** Two drains that wait for a job, two that have stopped at a new warning, two rolls at work, and four forced drains. */
async function setScene(fleet: Fleet, script: Script): Promise<Scene> {
  await fleet.addJob({ id: 1, rabbits: ["rabbit3", "rabbit4", "rabbit5", "rabbit6"] });
  await fleet.addPod("rabbit1", { namespace: "default", name: "leaving" });
  await fleet.terminatePod("default", "leaving", 600);
  await shows(script, "rabbit6", { jobCount: 1 });
  const drain = async (rabbit: string) => (await reaches(script, await script.start("drain", rabbit), "waiting")).id;
  const force = (rabbit: string) => script.start("drain", rabbit, { force: true });
  const scene: Scene = {
    waiting: [await drain("rabbit3"), await drain("rabbit4")],
    asking: [await drain("rabbit5"), await drain("rabbit6")],
    rolling: [await script.start("roll", "rabbit7"), await script.start("roll", "rabbit8")],
    toApprove: [await force("rabbit9"), await force("rabbit10")],
    toReject: [await force("rabbit11"), await force("rabbit12")],
  };
  for (const id of scene.rolling) {
    await expect.poll(async () => (await script.operation(id)).rabbits[0].waitingOn).toBe("work");
  }
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit5", "rabbit6"] });
  for (const id of scene.asking) await reaches(script, id, "needs-answer");
  return scene;
}

async function walk(warren: Warren, scene: Scene, token: string | null, headers: Ask["headers"] = {}) {
  const replies = new Map<string, Awaited<ReturnType<typeof knock>>>();
  for (const name of Object.keys(ENTRANCES)) {
    replies.set(name, await knock(warren, name, scene, warren.as(token), { ...bearer(token), ...headers }));
  }
  return replies;
}

function expectStatuses(who: string, replies: Awaited<ReturnType<typeof walk>>, openTo: string[], refusal: number) {
  for (const [name, { status, body }] of replies) {
    const isOpen = openTo.includes(ENTRANCES[name]?.for ?? "");
    expect
      .soft(status, `${name} as ${who}: ${body.slice(0, 200)}`)
      .toBe(isOpen ? (ENTRANCES[name]?.status ?? 200) : refusal);
    // The requests name only rabbit3 in their addresses, so any other name in a reply has leaked from the fleet.
    if (!openTo.includes("viewers")) expect.soft(body, `${name} as ${who}`).not.toMatch(/rabbit[124-6]|fluxjob/);
  }
}

test("every page, action, stream and route gives each caller what RBAC allows them", async ({
  fleet,
  cluster,
  warrens,
}) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(12);
  await fleet.failDrive("rabbit3", 2);
  await cluster.startControllers(["storage", "eviction", "kubelet"]);
  await cluster.grant("operator", [
    {
      apiGroups: ["warren.nnf"],
      resources: ["rules", "flux", "computes", "commands"],
      verbs: ["pause", "report", "manage", "run"],
    },
  ]);
  const warren = await warrens.start(["--auth", "cluster", "--require-approval", "force", ...RULES], { user: "admin" });
  const { nobody, viewer, operator } = cluster.tokens;
  const script = warren.as(cluster.tokens.admin);
  const openApi = await script.get("/openapi.json");
  expect(Object.keys(ENTRANCES).sort(), "add each new entrance to ENTRANCES").toEqual(
    entrancesThatExist(openApi).sort(),
  );

  const scene = await setScene(fleet, script);
  const stateOf = async (id: string) => (await script.operation(id)).state;
  const specOf = async (rabbit: string) => (await fleet.storage(rabbit)).spec?.state;
  const effects = async () => ({
    storages: await Promise.all(["rabbit1", "rabbit2"].map(specOf)),
    operations: await Promise.all([...scene.waiting, ...scene.asking].map(stateOf)),
    planned: await Promise.all([...scene.rolling, ...scene.toApprove, ...scene.toReject].map(stateOf)),
    pausedBy: (await script.get("/overview")).rules.paused?.by,
  });

  expectStatuses("anonymous", await walk(warren, scene, null), ["anyone"], 401);
  expectStatuses("nobody", await walk(warren, scene, nobody), ["anyone"], 403);
  expectStatuses("viewer", await walk(warren, scene, viewer), ["anyone", "viewers"], 403);
  expect(await effects()).toEqual({
    storages: ["Enabled", "Enabled"],
    operations: ["waiting", "waiting", "needs-answer", "needs-answer"],
    planned: Array(6).fill("waiting"),
    pausedBy: undefined,
  });

  const replies = await walk(warren, scene, operator);
  expectStatuses("operator", replies, ["anyone", "viewers", "operators"], 0);
  await expect.poll(effects).toEqual({
    storages: ["Disabled", "Disabled"],
    operations: ["cancelled", "cancelled", "waiting", "waiting"],
    planned: ["failed", "failed", "done", "done", "cancelled", "cancelled"],
    pausedBy: "operator",
  });

  await test.step("the OpenAPI document is valid, and describes those replies", async () => {
    expect(await new Validator().validate(structuredClone(openApi))).toEqual({ valid: true });
    const refused = await script.send("GET", "/rabbits/none");
    for (const [name, { status = 0, headers, body }] of replies) {
      const [method = "", route = ""] = name.split(" /api/v1");
      if (!route || route === "/openapi.json") continue;
      const { responses } = openApi.paths[route][method.toLowerCase()];
      const [type = ""] = headers["content-type"]?.split(";") ?? [];
      expect(Object.keys((responses[status] ?? responses.default).content), name).toEqual([type]);
      const { schema } = (responses[status] ?? responses.default).content[type];
      if (schema) expect.soft(z.fromJSONSchema(schema).safeParse(JSON.parse(body)).error, name).toBeUndefined();
      z.fromJSONSchema(responses.default.content["application/json"].schema).parse(refused.body);
    }
  });
});

test("with --auth local, every entrance needs the token, Warren's own Host and its own Origin", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await fleet.failDrive("rabbit3", 2);
  const warren = await warrens.start(RULES);
  expectStatuses("anonymous", await walk(warren, NO_SCENE, null), ["anyone"], 401);
  expectStatuses("a wrong token", await walk(warren, NO_SCENE, `${TOKEN}x`), ["anyone"], 401);

  const foreign: Ask["headers"][] = [
    { host: "elsewhere.example" },
    { origin: "https://elsewhere.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "same-site", "sec-fetch-mode": "no-cors" },
  ];
  for (const headers of foreign) {
    for (const [name, { status }] of await walk(warren, NO_SCENE, TOKEN, headers)) {
      expect.soft(status, `${name} with ${JSON.stringify(headers)}`).toBe(/healthz|readyz/.test(name) ? 200 : 403);
    }
  }
  expect(await warren.api.audit()).toEqual([]);
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Enabled");
});

test("a public path is no way to a page or an action", async ({ fleet, warrens }) => {
  await fleet.addRabbits(1);
  const warren = await warrens.start();
  // The form in which a browser without scripts calls an action. Next reads it on any page, "not found" included.
  const field = `$ACTION_ID_${serverActions().get("pauseRules")}`;
  const body = `--edge\r\ncontent-disposition: form-data; name="${field}"\r\n\r\n\r\n--edge--\r\n`;
  const form = { method: "POST", headers: { "content-type": "multipart/form-data; boundary=edge" }, body };
  for (const route of ["/sign-in", "/auth/none", "/icon.svg", "/_next/static/none"]) {
    expect.soft((await ask(warren, route, form)).status, route).toBe(401);
  }
  for (const route of ["/_next/static/../../audit", "/_next/static/%2e%2e/%2e%2e/audit", "/sign-in/../audit", "//"]) {
    expect.soft((await ask(warren, route)).status, route).toBe(401);
  }
  expect((await ask(warren, "/", { headers: { rsc: "1" } })).status).toBe(401);
});
