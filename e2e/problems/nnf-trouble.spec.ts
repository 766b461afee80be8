// Trouble in the parts of NNF that belong to no one rabbit.
import { NNF_CONTROLLER } from "@/lib/model/objects/objects";
import { setRelease } from "@/lib/demo/fleet/evidence";
import { nnfError } from "@/lib/demo/fleet/jobs-parts";
import { inDefault } from "@/lib/demo/fleet/rabbits";
import { minutesAgo, timestamp } from "@/lib/demo/timestamps";
import { carryOut, expect, reaches, test, visit } from "../support/fixtures";
import { codesOf, type Script } from "../support/script";
import { startReceiver } from "../support/webhook";

const urgent = (api: Script) =>
  expect.poll(async () => (await api.get("/problems")).problems.flatMap((one) => (one.urgent ? one.id : [])));

test("a controller that is down is the one urgent problem, and a disable is done only once Flux can hear of it", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await fleet.patchStorage("rabbit3", { spec: { state: "Disabled" } });
  await fleet.patchStorageStatus("rabbit3", { status: "Disabled" });
  await fleet.addJob({ id: 1, rabbits: ["rabbit2"], state: "Teardown", ready: false, since: minutesAgo(60) });
  await setRelease(cluster.client, "v0.1.20");
  const setReady = (count: number, conditions: object[]) =>
    cluster.client.patchStatus("deployments", NNF_CONTROLLER, {
      readyReplicas: count,
      availableReplicas: count,
      conditions,
    });
  await setReady(0, [{ type: "Available", status: "False", lastTransitionTime: timestamp(minutesAgo(70)) }]);
  const chat = await startReceiver();
  const { api } = await warrens.start([], { env: chat.env });

  await urgent(api).toEqual(["nnf:nnf-controller-down"]);
  await expect.poll(() => chat.posts.join()).toContain("NNF's controller is down");
  expect(codesOf((await api.plan("disable", "rabbit1")).rabbits[0])).toContain("controller-down");
  const disable = await api.start("disable", "rabbit1");
  expect((await reaches(api, disable, "waiting")).rabbits[0].waitingOn).toBe("status");
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit3"]);
  expect((await carryOut(api, "enable", "rabbit3")).rabbits[0].message).toContain("Flux still sees it as Disabled");

  await cluster.startControllers(["storage"]);
  await expect.poll(async () => (await api.rabbit("rabbit1")).status).toBe("Disabled");
  await setReady(1, []);
  await reaches(api, disable, "done");
  await urgent(api).toEqual([]);
  expect(chat.posts.join()).not.toContain("is stuck");
  chat.stop();
});

test("failed system storage is a problem until it is ready", async ({ fleet, cluster, warrens, page }) => {
  await fleet.addRabbits(1);
  await fleet.addSystemStorage({ name: "lvmlockd", rabbits: ["rabbit1"] });
  const setStatus = (status: object) => cluster.client.patchStatus("nnfsystemstorages", inDefault("lvmlockd"), status);
  const warren = await warrens.start();
  await setStatus({ ready: false, error: nnfError("could not allocate", "no space") });
  await urgent(warren.api).toEqual(["lvmlockd:system-storage-failed"]);
  await visit(page, warren, "/storage");
  await expect(page.getByRole("region", { name: "System storage" })).toContainText(
    /lvmlockd.*could not allocate: no space/,
  );

  await setStatus({ error: null });
  await expect.poll(async () => (await warren.api.get("/problems")).problems).toMatchObject([{ seen: false }]);
  await setStatus({ ready: true });
  await urgent(warren.api).toEqual([]);
});
