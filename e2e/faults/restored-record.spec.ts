// A data folder that does not fit the moment, or the cluster.
import Sqlite from "libsql";
import { expect, reaches, test } from "../support/fixtures";

const tomorrow = () => new Date(Date.now() + 86_400_000).toISOString();

test("planned work can be cancelled under --read-only, and a start that was missed asks first", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  const first = await warrens.start();
  const id = await first.api.start("disable", "rabbit[1-2]", { notBefore: tomorrow() });
  await first.stop();
  const database = new Sqlite(`${first.dataDir}/warren.db`);
  database.exec(
    "UPDATE operations SET body = json_set(body, '$.request.notBefore', strftime('%FT%TZ', 'now', '-2 hours'))",
  );
  database.close();

  const careful = await warrens.start(["--read-only"], { dataDir: first.dataDir });
  await careful.api.post(`/operations/${id}/cancel`, { targets: "rabbit1" });
  await careful.stop();
  const { api } = await warrens.start([], { dataDir: first.dataDir });
  const { rabbits } = await reaches(api, id, "needs-answer");
  expect([rabbits, await fleet.disabled()]).toMatchObject([
    [{ state: "cancelled" }, { questions: [{ code: "missed-start" }] }],
    [],
  ]);
  await api.post(`/operations/${id}/answer`, {
    acknowledge: ["missed-start"],
    questions: [rabbits[1].questions[0].id],
  });
  await expect.poll(() => fleet.disabled()).toEqual(["rabbit2"]);
});

test("a record is not used on another cluster with the same names, unless that is adopted", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(2);
  const first = await warrens.start();
  const id = await first.api.start("disable", "rabbit1", { notBefore: tomorrow() });
  await first.stop();
  const database = new Sqlite(`${first.dataDir}/warren.db`);
  for (const table of ["shelves", "steps"])
    database.exec(`UPDATE ${table} SET body = replace(body, 'id":"', 'id":"other-')`);
  database.close();

  const refused = warrens.launch({
    flags: ["--kubeconfig", cluster.kubeconfig("operator"), "--data-dir", first.dataDir, "--port", "0"],
  });
  expect([await refused.exited, refused.stderr]).toEqual([1, expect.stringContaining("--adopt-cluster")]);
  const { api } = await warrens.start(["--adopt-cluster"], { dataDir: first.dataDir });
  await reaches(api, id, "cancelled");
  expect((await api.audit()).filter(({ source }) => source === "outside")).toEqual([]);
  expect(await api.audit("action=adopt-cluster")).toHaveLength(1);
});
