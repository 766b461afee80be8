import { expect, reaches, test } from "./support/fixtures";

test("in the demo, a roll that ends with a reboot finishes by itself, with the new firmware", async ({ warrens }) => {
  const warren = warrens.launch({ flags: ["--demo", "--demo-rabbits", "32", "--port", "0", "--settle", "0s"] });
  await warren.listening();
  const { api } = warren;
  await expect.poll(async () => (await api.fetch("/readyz")).ok).toBe(true);
  // The demo's Flux keeps half of the rabbits busy, and a roll would wait minutes for a job.
  const disabled = (await api.get("/rabbits")).rabbits.find(
    ({ states }: { states: string[] }) => states.join() === "disabled",
  ).name;

  const request = {
    action: "roll",
    targets: disabled,
    workEnds: "reboot",
    expectFirmware: "1TCRS106",
    healthyFor: "1s",
  };
  const { body: operation } = await api.confirm(await api.post("/plans", request), { reason: "new firmware" });
  await reaches(api, operation.id, "done", 30_000);
  expect(await api.get("/drives?firmware=1TCRS106")).toMatchObject({ rabbits: disabled, total: 16 });
  expect(await api.audit(`rabbit=${disabled}`)).toContainEqual(expect.objectContaining({ action: "came-back" }));
});
