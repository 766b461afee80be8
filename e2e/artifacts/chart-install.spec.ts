import fs from "node:fs";
import path from "node:path";
import { ACTIONS } from "@/lib/model/actions/names";
import { crashLoop, setRelease } from "@/lib/demo/fleet/evidence";
import { freePorts, until } from "../cluster/processes";
import { test as base } from "../faults/fixtures";
import { carryOut, DRAINED, expect, OWN_TAINT, reaches, shows } from "../support/fixtures";
import { startKubelet } from "../support/kubelet";
import type { Warren } from "../support/warren";
import { CHART, helm } from "./helm";
import { ask, logOf } from "../team/requests";

const NAMESPACE = "warren";
const ACCOUNT = `system:serviceaccount:${NAMESPACE}:warren`;
/** None of them has any right but those of the chart's role. */
const ROLES = {
  viewers: [{ kind: "User", name: "nobody" }],
  operators: [{ kind: "ServiceAccount", name: "operator", namespace: NAMESPACE }],
  supervisors: [{ kind: "ServiceAccount", name: "supervisor", namespace: NAMESPACE }],
};

interface Chart {
  /**
   * Installs the chart, then runs Warren as its pod would: with the account's token and the rendered settings. The spec
   * fails if the API server refuses any request of that Warren's, even one that Warren can do without.
   */
  install(values: object): Promise<Warren>;
  tokenOf(account: string, namespace?: string): Promise<string>;
  get(kind: string): Promise<ReturnType<typeof JSON.parse>>;
}

const test = base.extend<{ chart: Chart }>({
  chart: async ({ cluster, fleet, apiProxy, warrens }, use) => {
    test.skip(!cluster.real, "needs RBAC");
    await fleet.addRabbits(3);
    const target = ["--namespace", NAMESPACE, "--kubeconfig", cluster.kubeconfig("admin")];
    const kubectl = (...args: string[]) => cluster.kubectl(["--namespace", NAMESPACE, ...args]);
    const get = async (kind: string) => JSON.parse(await kubectl("get", kind, "warren", "--output", "json"));
    const tokenOf = async (account: string, namespace = NAMESPACE) => {
      if (account !== "warren") await kubectl("create", "serviceaccount", account, "--namespace", namespace);
      return (await kubectl("create", "token", account, "--namespace", namespace)).trim();
    };

    async function install(values: object) {
      await helm(["install", "warren", CHART, "--create-namespace", ...target], { roles: ROLES, ...values });
      const dir = fs.mkdtempSync(path.join(cluster.dir, "pod-"));
      const [config, kubeconfig] = [
        path.join(dir, "warren.yaml"),
        cluster.kubeconfig("nobody", { server: apiProxy.url }),
      ];
      fs.writeFileSync(config, (await get("configmap")).data["warren.yaml"]);
      const token = await tokenOf("warren");
      fs.writeFileSync(kubeconfig, fs.readFileSync(kubeconfig, "utf8").replace(cluster.tokens.nobody, token));
      const [port] = await freePorts(1);
      const places = ["--kubeconfig", kubeconfig, "--data-dir", dir, "--host", "127.0.0.1", "--port", String(port)];
      const warren = warrens.launch({ flags: ["--config", config, ...places] }, true);
      await warren.listening();
      warren.url = `http://127.0.0.1:${port}`;
      await until("Warren to be ready", async () => (await ask(warren, "/readyz")).status === 200);
      return warren;
    }
    await use({ install, tokenOf, get });
    const refused = apiProxy.seen(/./).flatMap(({ status, line }) => (status === 403 ? line : []));
    await helm(["uninstall", "warren", "--ignore-not-found", ...target]);
    expect(refused, "the requests that the role does not allow").toEqual([]);
  },
});

test("the chart's service account and roles are enough for every action", async ({ fleet, cluster, chart }) => {
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  const settings = { settle: "0s", healthyFor: "0s", maxSimultaneousCordon: 2, onCondition: ["KernelDeadlock"] };
  const warren = await chart.install({ settings: { ...settings, usePreferredNoScheduleTaint: true } });
  const [operator, supervisor] = [
    warren.as(await chart.tokenOf("operator")),
    warren.as(await chart.tokenOf("supervisor")),
  ];
  const viewer = warren.as(cluster.tokens.nobody);
  expect(await viewer.get("/overview")).toMatchObject({ unreadable: [], polled: [], trouble: null });
  expect((await viewer.confirm(await viewer.plan("disable", "rabbit1"))).status).toBe(403);
  const stateOf = async (rabbit: string) => (await fleet.storage(rabbit)).spec?.state;
  async function act(action: string, rabbit: string, fields: Record<string, unknown>) {
    await carryOut(operator, action, rabbit);
    await shows(operator, rabbit, fields);
  }

  await act("disable", "rabbit1", { disabled: true });
  expect(await stateOf("rabbit1")).toBe("Disabled");
  await act("enable", "rabbit1", { disabled: false, status: "Ready" });
  await act("cordon", "rabbit1", { states: expect.arrayContaining(["cordoned"]) });
  expect((await fleet.node("rabbit1")).spec).toMatchObject({ unschedulable: true });
  await act("uncordon", "rabbit1", { states: ["ready"] });
  await act("drain", "rabbit1", { powerOff: "Safe to power off" });
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  await act("drain-csi", "rabbit1", { pods: [] });
  await act("undrain", "rabbit1", { drained: false });
  await act("disable", "rabbit2", { disabled: true });
  await carryOut(operator, "set-reason", "rabbit2", { reason: "a new reason" });
  await act("restore", "rabbit2", { disabled: false });
  expect([await fleet.taints("rabbit1"), await stateOf("rabbit2")]).toEqual([[OWN_TAINT], "Enabled"]);

  await cluster.startControllers(["daemonsets"]);
  const roll = await operator.start("roll", "rabbit2");
  await expect.poll(async () => (await operator.operation(roll)).rabbits[0].waitingOn).toBe("work");
  await operator.post(`/operations/${roll}/work`, { targets: "rabbit2", outcome: "done" });
  await reaches(operator, roll, "done");

  await fleet.powerOff("rabbit3");
  await fleet.addPod("rabbit3", { namespace: "default", name: "stuck" });
  await fleet.terminatePod("default", "stuck", 1);
  await expect.poll(async () => (await operator.plan("clear-pods", "rabbit3")).rabbits[0].verdict).toBe("go");
  await carryOut(operator, "clear-pods", "rabbit3");
  expect((await fleet.pods("rabbit3")).map(({ metadata }) => metadata.name)).not.toContain("stuck");
  const done = await viewer.audit("source=warren&outcome=done");
  expect(new Set(done.map(({ action }) => action))).toEqual(new Set([...ACTIONS, "work"]));

  await fleet.setCondition("rabbit2", "KernelDeadlock", "True");
  await expect.poll(() => stateOf("rabbit2")).toBe("Disabled");
  expect((await operator.send("POST", "/rules/pause")).status).toBe(403);
  await supervisor.post("/rules/pause");
  await carryOut(supervisor, "disable", "rabbit1", { override: true });
  expect(await stateOf("rabbit1")).toBe("Disabled");
  expect(await cluster.kubectl(["describe", "node", "rabbit1"])).toContain(
    `drain by system:serviceaccount:${NAMESPACE}:operator`,
  );
  for (const [id, state] of ["Proposal", "Setup", "DataOut"].entries()) {
    const job = await fleet.addJob({ id, state, ready: false });
    await expect.poll(async () => (await viewer.send("GET", `/jobs/${job}`)).body).toMatchObject({ unread: [] });
  }
  expect(logOf(warren).filter(({ level }) => level !== "info")).toEqual([]);

  const rights = await cluster.kubectl(["auth", "can-i", "--list", "--namespace", "default", "--as", ACCOUNT]);
  expect(rights).toContain("storages");
  expect(rights).not.toMatch(/impersonate|secrets|eviction|rbac|^\*|\[\*\]/m);
});

test("they are enough for a maintenance with jobs, and for all the evidence", async ({ fleet, cluster, chart }) => {
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  await setRelease(cluster.client, "v0.1.20");
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit3"] });
  await fleet.addSystemStorage({ name: "system", rabbits: ["rabbit3"] });
  const running = await fleet.addJob({ id: 100, rabbits: ["rabbit1"], computes: ["node1001"] });
  const since = new Date(Date.now() - 86_400_000);
  const states = ["Proposal", "Setup", "DataIn", "PreRun", "PostRun", "DataOut", "Teardown"];
  const stuck = await Promise.all(
    states.map((state, id) => fleet.addJob({ id, state, since, ready: false, rabbits: ["rabbit2"] })),
  );
  const warren = await chart.install({
    settings: { settle: "0s", healthyFor: "0s", maxSimultaneousCordon: 2 },
    roles: { operators: [{ kind: "ServiceAccount", name: "elsewhere", namespace: "default" }] },
  });
  const operator = warren.as(await chart.tokenOf("elsewhere", "default"));

  const drain = await operator.start("drain", "rabbit1");
  await expect.poll(async () => (await operator.operation(drain)).rabbits[0].waitingOn).toBe("jobs");
  await fleet.finishJob(running);
  await fleet.deleteJob(running);
  await reaches(operator, drain, "done");
  await shows(operator, "rabbit1", { powerOff: "Safe to power off" });
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);

  await crashLoop(cluster.client, "rabbit2");
  const stop = await startKubelet(cluster, "rabbit2", () => "a line\n");
  await expect.poll(async () => (await operator.get("/jobs?stuck=true")).jobs.length).toBeGreaterThan(0);
  for (const job of stuck) expect(await operator.get(`/jobs/${job}`)).toMatchObject({ unread: [] });
  expect(await operator.get("/rabbits/rabbit2/events")).toMatchObject({ unread: null });
  expect(await operator.get("/rabbits/rabbit2/log")).toMatchObject({ log: "a line\n" });
  expect(await operator.get("/versions")).toMatchObject({ release: "v0.1.20" });
  const pages = [`/jobs/${stuck[1]}`, "/rabbits/rabbit2"];
  for (const route of [...pages, ...pages.map((page) => `/api/v1${page}/bundle`)]) {
    const reply = await operator.fetch(route);
    await reply.arrayBuffer();
    expect(reply.status, route).toBe(200);
  }
  stop();

  const question = ["auth", "can-i", "get", "serviceaccounts/another", "--as", ACCOUNT, "--namespace", "default"];
  await expect(cluster.kubectl(question)).rejects.toMatchObject({ stdout: "no\n" });
});

test("with the namespaces scope, it may evict there and nowhere else", async ({ fleet, cluster, chart }) => {
  await cluster.startControllers(["storage", "kubelet"]);
  const warren = await chart.install({ settings: { settle: "0s", drainScope: "namespaces" } });
  const operator = warren.as(await chart.tokenOf("operator"));
  const [{ evicts }] = (await operator.plan("drain", "rabbit1")).rabbits;
  expect(evicts).toHaveLength(2);
  await carryOut(operator, "drain", "rabbit1");
  await expect.poll(async () => (await fleet.pods("rabbit1")).length).toBe(1);

  const question = ["auth", "can-i", "create", "pods", "--subresource", "eviction", "--as", ACCOUNT];
  await expect(cluster.kubectl([...question, "--namespace", "default"])).rejects.toMatchObject({ stdout: "no\n" });
});

test("the pod meets the restricted standard, and a read-only Warren may write nothing", async ({ cluster, chart }) => {
  await chart.install({
    settings: { readOnly: true, publicUrl: "https://warren.example" },
    ingress: { enabled: true, className: "nginx", tlsSecret: "warren-tls" },
  });
  const rights = await cluster.kubectl(["auth", "can-i", "--list", "--namespace", "default", "--as", ACCOUNT]);
  expect(rights).toContain("storages");
  expect(rights).not.toMatch(/patch|update|delete|events.*create|leases/);
  expect((await chart.get("ingress")).spec.tls).toEqual([{ hosts: ["warren.example"], secretName: "warren-tls" }]);

  const { replicas, template } = (await chart.get("deployment")).spec;
  expect([replicas, template.spec.containers[0].securityContext.readOnlyRootFilesystem]).toEqual([1, true]);
  await cluster.kubectl([
    "label",
    "--overwrite",
    "namespace",
    NAMESPACE,
    "pod-security.kubernetes.io/enforce=restricted",
  ]);
  const admit = (spec: object) =>
    cluster.api("POST", `/api/v1/namespaces/${NAMESPACE}/pods?dryRun=All`, { metadata: { name: "warren" }, spec });
  await expect(() => expect(admit({ ...template.spec, securityContext: {} })).rejects.toThrow(/PodSecurity/)).toPass();
  await admit(template.spec);
});
