import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { DRAINED, reaches } from "../support/fixtures";
import { expect, test } from "./fixtures";
import type { Exchange } from "./proxy";

/** A life is one run of Warren, from its start to its kill. These say how far its last patch gets before the kill. */
const ENDINGS = {
  unsent: async () => {},
  applied: async (patch: Exchange) => buffer(await patch.forward()),
  async answered(patch: Exchange, delay: number) {
    await Promise.all([once(patch.response, "finish"), patch.pass()]);
    await sleep(delay);
  },
};

const MOST_PATCHES_A_LIFE = 4;
/** The simulation crashes Warren at every await. These few kills are for what it lacks: a real process and a real file. */
const LIVES = [1, 2, MOST_PATCHES_A_LIFE].flatMap((patches) =>
  Object.values(ENDINGS).map((ending) => ({ patches, ending, delay: 5 * (patches - 1) })),
);

test("a bulk drain that is killed again and again ends with every write made once and on record", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  // Two patches a rabbit, so the work outlasts the kills.
  const names = await fleet.addRabbits((LIVES.length * MOST_PATCHES_A_LIFE) / 2 + 1);
  const first = await warrens.start([], { ...apiProxy, ownProcess: true });
  let id: string | undefined;

  for (const { patches, ending, delay } of LIVES) {
    let endFault = () => {};
    const timeToDie = new Promise((resolve) => {
      let count = 0;
      // Later patches of the same life are left in flight, and never arrive.
      endFault = apiProxy.when(/^PATCH /, (patch) => {
        if (++count === patches) resolve(ending(patch, delay));
        return count < patches && patch.pass();
      });
    });
    const warren = id ? warrens.launch(first.launch) : first;
    id ??= await first.api.start("drain", `rabbit[1-${names.length}]`, { reason: "cabinet swap" });
    await Promise.race([timeToDie, warren.exited]);
    expect(await warren.kill("SIGKILL"), warren.stderr).toBeNull();
    await expect.poll(() => apiProxy.open(/./).length, { intervals: [10] }).toBe(0);
    endFault();
  }

  const { api } = await warrens.start([], { ...apiProxy, dataDir: first.dataDir });
  await reaches(api, id ?? "", "done");
  for (const name of names) {
    expect(await fleet.taints(name)).toEqual(DRAINED);
    expect((await fleet.storage(name)).metadata.annotations).toMatchObject({ drain_reason: "cabinet swap" });
  }
  expect(apiProxy.applied().sort()).toEqual(names.flatMap((name) => [`storages/${name}`, `nodes/${name}`]).sort());
  const drained = { taints: expect.arrayContaining(DRAINED) };
  expect(await api.audit()).toMatchObject(
    names.map((rabbit) => ({ rabbit, source: "warren", outcome: "done", changes: { length: 2 }, after: drained })),
  );
});
