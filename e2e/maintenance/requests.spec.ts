// A request is carried out as it was written, or refused.
import { expect, test } from "../client/shell";
import { OWN_TAINT, reaches } from "../support/fixtures";
import { codesOf, questionIdsOf } from "../support/script";

const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString();

test("what an action cannot honour is refused, and a preview says what stands in its way", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await fleet.addJob({ id: 1, rabbits: ["rabbit2"] });
  const { api } = await warrens.start();
  const window = "00:00-24:00 UTC";
  for (const [terms, cause] of [
    [{ action: "clear-pods", window }, "window: is only for"],
    [{ action: "drain-csi", window }, "window: is only for"],
    [{ action: "disable", force: true }, "force: is only for"],
    [{ action: "drain", healthyFor: "1m" }, "healthyFor: is only for roll"],
    [{ action: "drain", notBefore: inHours(-1) }, "has passed"],
  ] as const) {
    const refusal = { status: 400, body: { error: { code: "bad-request", message: expect.stringContaining(cause) } } };
    expect(await api.send("POST", "/plans", { targets: "rabbit1", ...terms })).toMatchObject(refusal);
  }

  const stepOf = async (...request: Parameters<typeof api.plan>) => (await api.plan(...request)).rabbits[0];
  const late = `${inHours(5).slice(11, 16)}-${inHours(6).slice(11, 16)} UTC`;
  expect(codesOf(await stepOf("drain", "rabbit1", { window: late, dueBy: inHours(2) }), "warning")).toEqual([
    "misses-due-time",
  ]);
  expect(await api.confirm(await api.plan("set-reason", "rabbit1"))).toMatchObject({ status: 409 });

  await reaches(api, await api.start("drain", "rabbit2"), "waiting");
  expect((await stepOf("roll", "rabbit2")).findings).toContainEqual(
    expect.objectContaining({ code: "other-operation", message: expect.stringContaining("waits for that to end") }),
  );
  expect([await fleet.disabled(), await fleet.taints("rabbit1")]).toEqual([["rabbit2"], [OWN_TAINT]]);
});

test("what a second person approved is widened only by one, and is on record when it happened", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  test.skip(!cluster.real, "needs token reviews");
  await fleet.addRabbits(2);
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const warren = await warrens.start(["--auth", "cluster", "--require-approval", "force"], { user: "admin" });
  const [requester, second] = [warren.as(cluster.tokens.operator), warren.as(cluster.tokens.admin)];
  const id = await requester.start("drain", "rabbit1", { force: true });
  await fleet.addJob({ id: 2, rabbits: ["rabbit1"] });
  await second.post(`/operations/${id}/approve`);
  const { rabbits } = await reaches(requester, id, "needs-answer");
  const answer = { acknowledge: ["jobs-running"], questions: questionIdsOf(rabbits) };
  expect(await requester.send("POST", `/operations/${id}/answer`, answer)).toMatchObject({
    status: 403,
    body: { error: { code: "own-request" } },
  });
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  await second.post(`/operations/${id}/answer`, answer);
  await reaches(requester, id, "done");

  const [[approval], [drain]] = [await second.audit("action=approve"), await second.audit("action=drain")];
  expect(drain).toMatchObject({ forced: true });
  expect(drain.happenedAt > approval.time).toBe(true);
  expect(await second.audit(`action=drain&happenedSince=${approval.time}`)).toHaveLength(1);
  const { out } = await shellFor(warren)("warren audit", { WARREN_TOKEN: cluster.tokens.admin });
  expect(out).toMatch(/Drain, forced.*Answer.*Approve/s);
});
