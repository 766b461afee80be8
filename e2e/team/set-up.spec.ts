import fs from "node:fs";
import path from "node:path";
import { parseAllDocuments } from "yaml";
import { kubernetesBin } from "../cluster/binaries";
import { expect, test } from "../client/shell";
import { standInFlux } from "../client/stand-in-flux";
import { carryOut, inSeconds, reaches, shows } from "../support/fixtures";
import { startReceiver } from "../support/webhook";
import { CHART, helm } from "../artifacts/helm";
import { AGENT_CALLS } from "./entrances";
import { ROOT } from "./requests";

const ROLES = path.join(ROOT, "deploy/roles.yaml");

test("deploy/roles.yaml is what the chart makes", async () => {
  const only = ["service-account", "people"].flatMap((name) => ["--show-only", `templates/${name}.yaml`]);
  const objectsIn = (text: string) =>
    parseAllDocuments(text).map((document) => {
      const { metadata, ...rest } = document.toJS();
      return { ...rest, metadata: { ...metadata, labels: undefined } };
    });
  const made = objectsIn(await helm(["template", "warren", CHART, "-n", "warren", ...only]));
  expect(objectsIn(fs.readFileSync(ROLES, "utf8")).slice(1)).toEqual(made);
});

test("the manual's recipe sets up each role, passes its check, and withdraws a person", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  test.skip(!cluster.real, "needs RBAC and kubectl");
  await fleet.addRabbits(3);
  const manual = fs.readFileSync(path.join(ROOT, "docs/deployment.md"), "utf8");
  const [, recipe, withdrawal] =
    /## A team with no Helm[^]*?```sh\n([^]*?)```[^]*?```sh\n([^]*?)```/.exec(manual) ?? [];
  const sh = shellFor({ url: "" } as never);
  fs.cpSync(ROLES, `${sh.folder}/deploy/roles.yaml`);
  const env = {
    KUBECONFIG: cluster.kubeconfig("admin"),
    PATH: `${sh.folder}:${kubernetesBin()}:${process.env.PATH}`,
    HOME: sh.folder,
    WARREN_PORT: "0",
  };
  try {
    expect(await sh(`set -e\n${recipe}`, env)).toMatchObject({
      code: 0,
      out: expect.stringMatching(/^ok +the data folder$/m),
    });
    const flags = [
      "--auth",
      "cluster",
      "--max-simultaneous-cordon-for-labels",
      "1,cabinet",
      "--label",
      "cabinet=x1:rabbit[1-2]",
    ];
    const warren = await warrens.start(flags, { kubeconfig: `${sh.folder}/warren.kubeconfig` });
    const [supervisor, operator, viewer] = ["alice", "bob", "carol"].map((name) =>
      warren.as(fs.readFileSync(`${sh.folder}/${name}.token`, "utf8").trim()),
    );
    await carryOut(operator, "disable", "rabbit1");
    await shows(viewer, "rabbit1", { by: "system:serviceaccount:warren:bob", labels: { cabinet: "x1" } });
    expect((await viewer.get("/problems")).problems).toEqual([]);
    expect((await viewer.confirm(await viewer.plan("disable", "rabbit3"))).status).toBe(403);
    expect((await operator.confirm(await operator.plan("disable", "rabbit2", { override: true }))).status).toBe(403);
    await carryOut(supervisor, "disable", "rabbit2", { override: true });

    const flux = standInFlux(sh);
    const report = (name: string) =>
      sh(`WARREN_TOKEN=$(cat ${name}.token) warren watch-flux --once`, {
        WARREN_SERVER: warren.url,
        ...flux,
      });
    expect(await report("flux")).toMatchObject({ code: 0 });
    expect((await report("alice")).err).toContain("may not report flux");

    const sendAs = (name: string, route: string, body: object) =>
      warren.as(fs.readFileSync(`${sh.folder}/${name}.token`, "utf8").trim()).send("POST", route, body);
    for (const [name, statuses] of Object.entries({ flux: [200, 403], worker: [403, 200], alice: [403, 403] })) {
      const replies = await Promise.all(Object.entries(AGENT_CALLS).map(([route, body]) => sendAs(name, route, body)));
      expect(
        replies.map(({ status }) => status),
        name,
      ).toEqual(statuses);
    }

    const planned = await operator.start("disable", "rabbit3", { notBefore: inSeconds(86_400) });
    expect(await sh(`set -e\n${withdrawal}`, env)).toMatchObject({ code: 0 });
    await reaches(viewer, planned, "failed", 40_000);
    expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2"]);
  } finally {
    await sh(
      "kubectl delete clusterrolebinding warren-alice warren-bob warren-carol warren-flux warren-worker; kubectl delete --wait=false -l app.kubernetes.io/name=warren -f deploy/roles.yaml",
      env,
    );
  }
});

test("warren check names each fault with its fix and changes nothing, and the server does not read ready", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(1);
  const { posts, env, stop } = await startReceiver();
  const sh = shellFor({ url: "" } as never);
  const flags = ["--auth", "cluster", "--max-simultaneous-cordon-for-labels", "1,rack", "--lease-namespace", "nowhere"];
  const check = (user: "operator" | "admin", more: string) =>
    sh(`warren check --kubeconfig ${cluster.kubeconfig(user)} --port 0 ${more}`, env);

  const { code, out } = await check(
    "operator",
    `${flags.join(" ")} --data-dir /dev/null/data --kube-audit-log missing.log`,
  );
  expect([code, posts]).toEqual([1, []]);
  expect(out.match(/^FAILED.*/gm)).toEqual([
    expect.stringMatching(/lacks the rights to sign anyone in\. Give .* create tokenreviews/),
    expect.stringMatching(/cannot make its Lease in nowhere\. Name a namespace/),
    expect.stringMatching(/by the label rack, which no rabbit has\. .*--label/),
    expect.stringMatching(/cannot write to \/dev\/null\/data.*--data-dir/),
    expect.stringMatching(/cannot read missing\.log.*--kube-audit-log/),
    expect.stringMatching(/would not start\. .*missing\.log/),
  ]);
  expect(await check("admin", "--max-simultaneous-cordon 1 --data-dir data --post-to-webhook")).toMatchObject({
    code: 0,
  });
  expect(posts).toEqual([expect.stringContaining("This is a test")]);
  expect([(await cluster.client.list("leases")).items, fs.existsSync(`${sh.folder}/data`)]).toEqual([[], false]);
  stop();

  const warren = await warrens.start(flags.slice(2), { ready: false });
  await expect
    .poll(async () => (await warren.api.send("GET", "/problems")).body.problems)
    .toMatchObject([{ id: "lease:set-up", urgent: true }, { id: "labels:set-up" }]);
  expect((await fetch(`${warren.url}/readyz`)).status).toBe(503);
  expect(warren.stderr).toContain("Warren cannot make its Lease in nowhere.");
});
