import { gunzipSync } from "node:zlib";
import { DWS, NNF } from "@/lib/demo/catalog";
import { ownerLabels } from "@/lib/demo/fleet/allocations";
import { addEvent, crashLoop, setRelease } from "@/lib/demo/fleet/evidence";
import { WORKFLOW_LABEL } from "@/lib/demo/fleet/jobs";
import { expect, test } from "../client/shell";
import { expectAccessible } from "../support/accessibility";
import { shows, visit } from "../support/fixtures";
import { startKubelet } from "../support/kubelet";

const SECRET = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIHRlc3QifQ.c2lnbmVk";

test.beforeEach(({ cluster }) => test.skip(!cluster.real, "needs RBAC, and an API server that asks a kubelet"));

test("a crash's cause is on the rabbit's page, in warren logs and in a bundle that holds no secret", async ({
  page,
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  const { client } = cluster;
  await fleet.addRabbits(2);
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  await setRelease(client, "v0.1.20");
  await crashLoop(client, "rabbit1");
  const worker = { namespace: "nnf-dm-system", name: "nnf-dm-worker-rabbit2" };
  const { spec } = await client.get("pods", worker);
  const containers = (spec.containers as object[]).map((one) => ({ ...one, image: "registry.invalid/nnf-dm:0.9" }));
  await client.patch("pods", worker, { spec: { containers } });
  const stop = await startKubelet(cluster, "rabbit1", ({ pathname, searchParams: asked }) =>
    asked.get("previous")
      ? `<b>panic</b>\x1b[2J\x1b[31m now ${SECRET}\n`
      : `${asked.get("tailLines")} lines of ${pathname.split("/").at(-1)}\n`,
  );
  const warren = await warrens.start();

  await visit(page, warren);
  await expect(page.locator("#versions")).toContainText(/NNF v0\.1\.20.*nnf-dm:0\.91 rabbit/);
  const attention = page.getByRole("region", { name: "Needs attention" });
  await expect(attention).toContainText("NNF's versions differ within the fleet, for nnf-dm-worker");
  await attention.getByRole("link", { name: "rabbit1" }).click();
  await expect(page.getByRole("region", { name: "Pods" })).toContainText(
    /CrashLoopBackOff.*7Last exit: OOMKilled \(137\)/,
  );
  await expect(page.getByRole("region", { name: "Events" })).toContainText("BackOff Back-off restarting");
  await expect(page.getByRole("region", { name: "Pods and taints" })).not.toContainText("NoSchedule");
  await page.getByRole("button", { name: "Read the log of nnf-node-manager-rabbit1" }).click();
  await page.getByLabel("The previous container").check();
  await expect(page.getByRole("dialog")).toContainText("<b>panic</b> now");
  await expectAccessible(page);

  const sh = shellFor(warren);
  expect((await sh("warren logs node1001 --tail 20")).out).toBe("20 lines of manager\n");
  expect((await sh("warren logs rabbit1 nnf-dm-worker")).out).toBe("500 lines of manager\n");
  expect((await sh("warren logs rabbit1 --previous")).out).toContain("<b>panic</b> now");
  expect(await sh("warren logs rabbit1 nnf")).toMatchObject({ code: 2, err: expect.stringContaining("Several pods") });
  const names = await sh(
    "warren bundle node1001 -o a.tgz && warren bundle --job 1 -o b.tgz && tar tzf a.tgz && tar tzf b.tgz",
  );
  for (const file of [
    "objects/storages.json",
    "drives.json",
    "logs/nnf-node-manager-rabbit1/manager.previous.log",
    "record.json",
  ])
    for (const folder of ["\nrabbit1", "\nfluxjob-1/rabbit1"]) expect(names.out).toContain(`${folder}/${file}`);
  expect(names.out).toContain("\nrabbit1/objects/nnfaccesses.json");
  const { out } = await sh("tar xzOf a.tgz; tar xzOf b.tgz");
  for (const wanted of ["Everything could be read.", "OOMKilled", "</b> now", "v0.1.20", "dwDirectives"])
    expect(out).toContain(wanted);
  for (const hidden of [SECRET, "default-for-option", "managedFields"]) expect(out).not.toContain(hidden);
  stop();

  await addEvent(client, { kind: "Node", name: "rabbit2" }, "NodeNotReady", "It is now NotReady");
  await fleet.powerOff("rabbit2");
  await expect
    .poll(() => warren.api.audit("action=went-offline"))
    .toMatchObject([
      { evidence: [expect.stringMatching(/^Ready=Unknown: .*Kubelet/), expect.stringContaining("It is now NotReady")] },
    ]);
});

test("a bundle says what it lacks while many kubelets hang, and has a file system's objects but no secret", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  test.slow();
  const { client } = cluster;
  const rabbits = await fleet.addRabbits(8);
  const directives = ["#DW destroy_persistent name=shared", "#DW container name=a api_key=hunter2"];
  await fleet.addJob({ id: 1, rabbits, directives });
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit8"] });
  const annotations = { "example.org/api-key": "hunter2", note: "https://user:hunter2@host" };
  await client.patch("nodes", { name: "rabbit8" }, { metadata: { annotations } });
  await addEvent(client, { kind: "Node", name: "rabbit8" }, "Failed", "tool --token hunter2");
  const labels = ownerLabels("NnfStorage", { name: "shared" });
  await client.create("nnfnodeblockstorages", { metadata: { namespace: "rabbit8", name: "shared-ost-0", labels } });
  await client.create("nnfstorages", {
    metadata: { namespace: "default", name: "fluxjob-1-0", labels: { [WORKFLOW_LABEL]: "fluxjob-1" } },
  });
  const long = `${`${"word ".repeat(1000)}\n`.repeat(400)}AWS_SECRET_ACCESS_KEY=hunter2 is the newest\n`;
  const stops = await Promise.all(
    rabbits.map((name) => startKubelet(cluster, name, () => (name === "rabbit8" ? long : null))),
  );
  const sh = shellFor(await warrens.start());

  expect(await sh("warren bundle --job 1 -o a.tgz && tar xzf a.tgz")).toMatchObject({ code: 0 });
  for (const stop of stops) stop();
  const log = "rabbit8/logs/nnf-node-manager-rabbit8/manager.log";
  const wanted = {
    "README.txt": `manager in nnf-dm-worker-rabbit7 cannot be read: no answer[^]*The older lines of ${log}`,
    [log]: "is the newest",
    "objects/nnfstorages.json": "fluxjob-1-0",
    "objects/nnfaccesses.json": "^\\[",
    "objects/deployments.json": "^\\[",
    "file-systems/shared/objects/servers.json": "rabbit8",
    "file-systems/shared/objects/nnfnodeblockstorages.json": "shared-ost-0",
    "rabbit8/events.json": "tool --token",
  };
  for (const [file, text] of Object.entries(wanted))
    expect((await sh(`head -c 9000 fluxjob-1/${file}; tail -n1 fluxjob-1/${file}`)).out).toMatch(new RegExp(text));
  expect((await sh("grep -rl hunter2 fluxjob-1")).out).toBe("");
});

test("the Events of a deleted pod and of its DaemonSet say why it is not running", async ({
  page,
  fleet,
  cluster: { client },
  warrens,
}) => {
  await fleet.addRabbits(1);
  const namespace = "nnf-system";
  const pod = { kind: "Pod", namespace, name: "nnf-node-manager-x7k2p", host: "rabbit1" };
  const daemonSet = { kind: "DaemonSet", namespace, name: "nnf-node-manager" };
  await client.delete("daemonsets", daemonSet);
  await fleet.terminatePod(namespace, "nnf-node-manager-rabbit1", 0);
  const earlier = new Date(Date.now() - 60_000);
  await Promise.all(Array.from({ length: 101 }, () => addEvent(client, pod, "Pulled", "It is there", earlier)));
  await addEvent(client, pod, "Killing", "Stopping container \x1b[1mmanager\x1b[0m");
  await addEvent(client, daemonSet, "FailedCreate", "Error creating: exceeded quota");

  await visit(page, await warrens.start(), "/rabbits/rabbit1");
  const events = page.getByRole("region", { name: "Events" });
  await expect(events).toContainText("Killing Stopping container manager nnf-node-manager-x7k2p");
  await expect(events).toContainText("exceeded quota DaemonSet nnf-node-manager");
  await expect(page.getByText("A support bundle also has the 3 older Events.")).toBeVisible();
});

test("a log takes the reader's own right, and a released role is told what it lacks", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(1);
  const resources = ["nodes", "pods", "daemonsets", "nnfnodes", "storages", "workflows", "servers", "computes"];
  await cluster.grant("alice", [{ apiGroups: ["", "apps", DWS, NNF], resources, verbs: ["get", "list", "watch"] }]);
  const asAlice = (await warrens.start(["--auth", "cluster"], { user: "admin" })).as(cluster.tokens.alice);
  expect(await asAlice.send("GET", "/rabbits/rabbit1/log")).toMatchObject({
    status: 403,
    body: { error: { message: "alice may not get pods/log in nnf-system." } },
  });

  const { api } = await warrens.start([], { user: "alice" });
  await shows(api, "rabbit1", { inService: true });
  expect(await api.get("/rabbits/rabbit1/events")).toEqual({
    events: null,
    older: 0,
    unread: "Events cannot be read: Warren's role lacks the right to list events.",
  });
  const bundle = gunzipSync(await (await api.fetch("/api/v1/rabbits/rabbit1/bundle")).arrayBuffer()).toString();
  expect(bundle).toMatch(/Left out:\nEvents cannot be read[^]*lacks the right to get pods\/log/);
});
