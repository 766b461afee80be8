import { expect, reaches, test } from "../support/fixtures";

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

for (const rabbits of [8, 13, 64]) {
  test(`a demo of ${rabbits} rabbits starts with a roll under way, a plan ahead and notes on a fault`, async ({
    warrens,
  }) => {
    const warren = warrens.launch({ flags: ["--demo", "--demo-rabbits", String(rabbits), "--port", "0"] });
    await warren.listening();
    const { api } = warren;
    await expect.poll(async () => (await api.fetch("/readyz")).ok).toBe(true);
    const unfinished = async () =>
      (await api.get("/operations")).operations.filter(({ endedAt }: { endedAt: string | null }) => !endedAt);
    await expect.poll(unfinished).toHaveLength(2);

    const [roll, drain] = await unfinished();
    expect(drain).toMatchObject({ action: "drain", state: "waiting" });
    expect(Date.parse(drain.dueBy)).toBeGreaterThan(Date.now() + 3 * 86_400_000);
    expect(roll).toMatchObject({ action: "roll", state: expect.stringMatching(/running|waiting/) });
    expect((await api.get("/problems")).problems).toContainEqual(
      expect.objectContaining({
        code: "failed-drive",
        ack: expect.objectContaining({ by: "operator" }),
        notes: [expect.objectContaining({ by: "operator" }), expect.objectContaining({ by: "admin" })],
      }),
    );
  });
}
