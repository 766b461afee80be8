// A service account is deleted while an operation in its name is unfinished. Its role bindings stay, as they do when
// someone deletes only the account, so RBAC alone would still allow the operation.
import fs from "node:fs";
import { DWS } from "@/lib/demo/catalog";
import { test as base, expect } from "../faults/fixtures";
import { answer } from "../faults/proxy";
import { DRAINED, inSeconds, OWN_TAINT, reaches } from "../support/fixtures";
import type { Script } from "../support/script";

const CLUSTER = ["--auth", "cluster"];
const ACCOUNTS = "/api/v1/namespaces/default/serviceaccounts";
const userOf = (name: string) => `system:serviceaccount:default:${name}`;

type Accounts = {
  /** Resolves to the token of a new operator. */
  add(name: string): Promise<string>;
  remove(name: string): Promise<unknown>;
  replace(name: string): Promise<unknown>;
};

const test = base.extend<{ accounts: Accounts }>({
  accounts: async ({ cluster, fleet }, use) => {
    test.skip(!cluster.real, "needs service accounts and RBAC");
    await fleet.addRabbits(2);
    const create = (name: string) => cluster.api("POST", ACCOUNTS, { metadata: { name } });
    const remove = (name: string) => cluster.api("DELETE", `${ACCOUNTS}/${name}`);
    async function add(name: string) {
      await create(name);
      await cluster.grant(userOf(name), [{ apiGroups: ["", DWS], resources: ["*"], verbs: ["list", "patch"] }]);
      return (await cluster.api("POST", `${ACCOUNTS}/${name}/token`, { spec: {} })).status.token;
    }
    await use({ add, remove, replace: (name) => remove(name).then(() => create(name)) });
  },
});

const waitsOn = (script: Script, id: string, what: string) =>
  expect.poll(async () => (await script.operation(id)).rabbits[0].waitingOn).toBe(what);

for (const how of ["remove", "replace"] as const) {
  for (const who of ["requester", "approver"]) {
    test(`a waiting drain stops when its ${who}'s account is ${how}d`, async ({
      fleet,
      cluster,
      accounts,
      warrens,
    }) => {
      const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
      const flags = [...CLUSTER, "--require-approval", "2"];
      const first = await warrens.start(flags, { user: "admin" });
      const id = await first.as(await accounts.add("requester")).start("drain", "rabbit[1-2]");
      await first.as(await accounts.add("approver")).post(`/operations/${id}/approve`);
      await waitsOn(first.as(cluster.tokens.viewer), id, "jobs");
      await first.stop();

      await accounts[how](who);
      await fleet.deleteJob(job);
      const viewer = (await warrens.start(flags, { user: "admin", dataDir: first.dataDir })).as(cluster.tokens.viewer);
      await expect
        .poll(async () => (await viewer.operation(id)).rabbits[0])
        .toMatchObject({ state: "failed", message: expect.stringContaining(`${userOf(who)} has been deleted`) });
      expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
    });
  }
}

test("what a deleted account has planned, rolled or asked approval for ends, and nobody can move it on", async ({
  fleet,
  cluster,
  accounts,
  warrens,
}) => {
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  await fleet.addRabbits(2);
  const warren = await warrens.start([...CLUSTER, "--require-approval", "2"], { user: "admin" });
  const [gone, other] = [warren.as(await accounts.add("gone")), warren.as(cluster.tokens.operator)];
  const roll = await gone.start("roll", "rabbit1");
  const planned = await gone.start("disable", "rabbit2", { notBefore: inSeconds(86_400) });
  const unapproved = await gone.start("disable", "rabbit[3-4]");
  await waitsOn(other, roll, "work");
  const plan = await gone.plan("cordon", "rabbit2");

  await accounts.remove("gone");
  // The token may pass for some seconds more, and the operations may have ended already.
  expect([401, 403]).toContain((await gone.confirm(plan)).status);
  expect([403, 409]).toContain((await other.send("POST", `/operations/${unapproved}/approve`, {})).status);
  const start = { targets: "rabbit1", outcome: "started" };
  expect((await other.send("POST", `/operations/${roll}/work`, start)).status).toBe(403);
  for (const id of [roll, planned, unapproved]) await reaches(other, id, "failed", 40_000);
  expect([await fleet.disabled(), await fleet.taints("rabbit1")]).toEqual([["rabbit1"], DRAINED]);
});

test("while the account cannot be read, its drain waits and says why, and then goes on", async ({
  fleet,
  cluster,
  accounts,
  apiProxy,
  warrens,
}) => {
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const kubeconfig = cluster.kubeconfig("admin", { server: apiProxy.url });
  const script = (await warrens.start(CLUSTER, { kubeconfig })).as(await accounts.add("alice"));
  const id = await script.start("drain", "rabbit1");
  await waitsOn(script, id, "jobs");

  const grant = apiProxy.when(/\/serviceaccounts\//, answer(403, "forbidden"));
  const lack = expect.stringContaining("its role lacks the right to get serviceaccounts in default");
  expect((await script.confirm(await script.plan("cordon", "rabbit2"))).body).toMatchObject({
    error: { message: lack },
  });
  await fleet.deleteJob(job);
  await expect
    .poll(async () => (await script.operation(id)).rabbits[0])
    .toMatchObject({ state: "waiting", message: lack });
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);

  grant();
  await reaches(script, id, "done", 40_000);
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
});

test("warren check names the right that an older role lacks", async ({ cluster, accounts, warrens }) => {
  const [token, kubeconfig] = [await accounts.add("warren"), cluster.kubeconfig("nobody")];
  fs.writeFileSync(kubeconfig, fs.readFileSync(kubeconfig, "utf8").replace(cluster.tokens.nobody, token));
  const places = ["--kubeconfig", kubeconfig, "--data-dir", `${cluster.dir}/unused`, "--port", "0"];
  const check = warrens.launch({ flags: ["check", ...CLUSTER, ...places] });
  expect(await check.exited).toBe(1);
  expect(check.stdout).toMatch(/lacks the rights to notice deleted accounts.* get serviceaccounts in default/);
});
