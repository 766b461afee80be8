import type { ServerResponse } from "node:http";
import { setCondition } from "@/lib/demo/fleet/faults";
import { carryOut, DRAINED, expect, reaches, shows, test } from "../support/fixtures";
import { SECRET, startReceiver } from "../support/webhook";

test("tells of rabbits that become safe to power off, of questions and of failures", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(5);
  for (const effect of ["NoSchedule", "NoExecute"])
    await fleet.addTaint("rabbit5", `cray.nnf.node.drain=true:${effect}`);
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  await expect.poll(async () => (await fleet.pods("rabbit5")).length).toBe(1);
  await expect.poll(async () => (await fleet.storage("rabbit5")).status?.status).toBe("Drained");
  await fleet.addJob({ id: 1, rabbits: ["rabbit3", "rabbit4"] });
  const { posts, env, stop } = await startReceiver();
  const { api } = await warrens.start(["--cluster-name", "<!channel> @all [a](b)"], { env });

  await shows(api, "rabbit5", { powerOff: "Safe to power off" });
  await carryOut(api, "drain", "rabbit[1-2]");
  await reaches(api, await api.start("drain", "rabbit[3-4]"), "waiting");
  const message = "quota\r\nrabbit9: Safe to power off. *<!here>*";
  await fleet.addJob({ id: 2, state: "Setup", since: new Date(0), message });
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit3"] });
  await fleet.deleteNode("rabbit4");

  const lines = () => posts.flatMap((post) => post.split("\n").slice(1));
  await expect
    .poll(lines)
    .toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^rabbit(\[1-2\]|2): Safe to power off\.$/),
        expect.stringMatching(/^rabbit3: The drain by operator needs an answer\. It holds the persistent file system/),
        expect.stringMatching(/^rabbit4: The drain by operator failed\. It has no Node/),
        expect.stringMatching(/^Job f3 .* quota rabbit9: Safe to power off\. ∗&lt;!here&gt;∗ http\S+$/),
      ]),
    );
  expect(posts.join(), "it was safe before Warren started").not.toContain("rabbit5");
  expect(posts[0]?.split("\n")[0]).toBe("Warren on &lt;!channel&gt; @\u200Ball [a]\u200B(b)");
  stop();
});

test("a receiver that hangs, redirects or is gone holds nothing up, and is logged without its address", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  const unanswered: ServerResponse[] = [];
  const { env, stop } = await startReceiver((response) => unanswered.push(response));
  const warren = await warrens.start([], { env });
  await carryOut(warren.api, "drain", "rabbit1");
  await expect.poll(() => unanswered.length).toBe(1);

  await carryOut(warren.api, "drain", "rabbit2");
  expect(await fleet.taints("rabbit2")).toEqual(DRAINED);
  expect(unanswered[0]?.closed, "Warren is still waiting for the first post").toBe(false);

  // Following it would turn the post into a GET, which looks delivered.
  unanswered[0]?.writeHead(302, { location: "/login" }).end();
  await expect.poll(() => warren.stderr).toContain("the webhook was not delivered: it answered 302");
  stop();
  await carryOut(warren.api, "drain", "rabbit3");
  await expect.poll(() => warren.stderr).toMatch(/the webhook was not delivered: .*ECONNREFUSED/);
  expect(warren.stdout + warren.stderr).not.toContain(SECRET);
});

test("a planned power-off is no alarm, and a rabbit whose kubelet answers is not called off", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  const { posts, env, stop } = await startReceiver();
  const { api } = await warrens.start([], { env });
  for (const name of ["rabbit1", "rabbit2"]) {
    await carryOut(api, "drain", name);
    await expect.poll(() => posts.join()).toContain(`${name}: Safe to power off`);
  }
  await fleet.powerOff("rabbit1");
  await expect.poll(() => posts.join()).toContain("rabbit1: It is off or unreachable, as expected");
  expect(posts.join()).not.toMatch(/No longer safe|Offline/);
  await fleet.powerOn("rabbit1");
  await expect.poll(() => posts.join()).toContain("rabbit1: Safe to power off. It is up again after a reboot");
  await setCondition(cluster.client, "rabbit2", { type: "Ready", status: "False", message: "PLEG is not healthy" });
  await expect.poll(() => posts.join()).toContain("rabbit2: No longer safe to power off. Its Node is not Ready.");
  stop();
});

test("a chat that answers after 11 s gets each post once", async ({ fleet, warrens }) => {
  await fleet.addRabbits(1);
  const { posts, env, stop } = await startReceiver((response) => setTimeout(() => response.end("ok"), 11_000));
  await warrens.start([], { env });
  await fleet.powerOff("rabbit1");
  await expect.poll(() => posts.length).toBe(1);
  await fleet.powerOn("rabbit1");
  await expect.poll(() => posts.join(), { timeout: 40_000 }).toContain("rabbit1: Cleared: Offline");
  expect(posts.filter((post) => post.includes("rabbit1: Offline"))).toHaveLength(1);
  stop();
});
