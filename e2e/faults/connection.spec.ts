import { expectAccessible } from "../support/accessibility";
import { carryOut, shows, visit } from "../support/fixtures";
import { alarm, DISABLE, expect, headline, IN_TIME, overview, record, test, watching } from "./fixtures";
import { answer, type Exchange, failInStream, hangUp } from "./proxy";

/** Matches the lists and watches of Storages, but not the read of a single name with which Warren checks on etcd. */
const STORAGES = /^GET .*\/storages\?(?!.*fieldSelector)/;
const STORAGE_WATCH = /^GET .*\/storages\?.*watch=true/;

const gaps = (exchanges: Exchange[]) => exchanges.slice(1).map(({ time }, at) => time - (exchanges[at]?.time ?? 0));

test.beforeEach(({ fleet }) => fleet.addRabbits(3));

test("while the API server restarts, the page says since when, keeps its view and offers no action", async ({
  page,
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  const startedAt = Date.now();
  const warren = await warrens.start([], apiProxy);
  await visit(page, warren, "/rabbits/rabbit2");
  const earlierPlan = await warren.api.plan("disable", "rabbit2");

  await cluster.stopApiServer();
  const stoppedAt = Date.now();
  await expect(alarm(page)).toContainText("The cluster has been unreachable since", IN_TIME);
  const since = Date.parse((await alarm(page).locator("time").first().getAttribute("datetime")) ?? "");
  expect(since).toBeGreaterThan(startedAt);
  expect(since).toBeLessThan(stoppedAt);
  await expect(page.getByRole("listitem", { name: fleet.computes("rabbit2")[0] })).toBeVisible();
  for (const name of ["Disable", "Drain"]) await expect(page.getByRole("button", { name })).toBeDisabled();
  expect(await warren.api.get("/rabbits")).toMatchObject({ stale: true, rabbits: { length: 3 } });
  expect((await warren.api.plan("disable", "rabbit2")).rabbits).toMatchObject([{ verdict: "blocked" }]);
  expect((await warren.api.confirm(earlierPlan)).status).toBe(503);

  await Promise.all([expectAccessible(page), cluster.startApiServer()]);
  await fleet.patchStorage("rabbit1", DISABLE);
  await expect(alarm(page)).toBeHidden(IN_TIME);
  await expect(page.getByRole("button", { name: "Disable" })).toBeEnabled(IN_TIME);
  await shows(warren.api, "rabbit1", { disabled: true });
  await overview(warren.api).toMatchObject({ trouble: null, unreadable: [] });
  await carryOut(warren.api, "disable", "rabbit3");
  expect(apiProxy.applied()).toEqual(["storages/rabbit3"]);
  await record(warren.api).toEqual([
    "warren disable rabbit2 refused",
    "outside disable rabbit1 observed",
    "warren disable rabbit3 done",
  ]);
});

test("a silent connection raises the alarm, and a quiet cluster does not", async ({
  page,
  fleet,
  apiProxy,
  warrens,
}) => {
  // This one starts first. By the time the other raises its alarm, this one has seen no change for even longer.
  const connected = await warrens.start();
  const cutOff = await warrens.start([], apiProxy);
  await visit(page, cutOff);

  const endFault = apiProxy.when(/./, hangUp);
  for (const exchange of apiProxy.open(/./)) exchange.silence();
  await expect(alarm(page)).toContainText("The cluster has been unreachable since", IN_TIME);
  await overview(connected.api).toMatchObject({ trouble: null });
  expect(connected.stderr).not.toContain("not live");
  await fleet.patchStorage("rabbit1", DISABLE);
  await shows(connected.api, "rabbit1", { disabled: true });
  await expect(headline(page)).toContainText("3 of 3");

  endFault();
  await expect(headline(page)).toContainText("2 of 3", IN_TIME);
  await expect(alarm(page)).toBeHidden(IN_TIME);
  await record(cutOff.api).toEqual(["outside disable rabbit1 observed"]);
});

test("after a 410, what was deleted or changed in the gap is found", async ({
  page,
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  await fleet.addJob({ id: 1, name: "job1", rabbits: ["rabbit2"] });
  const warren = await warrens.start([], apiProxy);
  await visit(page, warren);
  await shows(warren.api, "rabbit2", { jobCount: 1 });

  const endGap = apiProxy.when(/./, hangUp);
  apiProxy.cut(/./);
  await expect(alarm(page)).toContainText("Cause: the connection failed.");
  await cluster.client.delete("storages", { namespace: "default", name: "rabbit3" });
  await fleet.deleteJob("job1");
  await fleet.patchStorage("rabbit1", DISABLE);
  await fleet.deleteNode("rabbit1");
  for (const kind of ["storages", "nodes", "workflows", "servers"]) {
    apiProxy.when(new RegExp(`/${kind}\\?.*watch=true`), failInStream(410, "too old resource version"), 1);
  }
  endGap();

  await expect(headline(page)).toContainText("1 of 3", IN_TIME);
  await expect(alarm(page)).toBeHidden(IN_TIME);
  await shows(warren.api, "rabbit2", { jobCount: 0 });
  const found = (await warren.api.audit()).map(({ action, rabbit, foundLater }) => [action, rabbit, foundLater]);
  expect(found.sort(([a], [b]) => a.localeCompare(b))).toEqual([
    ["disable", "rabbit1", true],
    ["node-deleted", "rabbit1", true],
    ["storage-deleted", "rabbit3", true],
  ]);
});

for (const [name, fault] of Object.entries({
  "fails in its stream": failInStream(500, "etcd is away"),
  "is closed at once": ({ response }: Exchange) => response.end(),
  "carries what is not JSON": ({ response }: Exchange) => response.end("<html>Sign in</html>\n"),
})) {
  test(`a watch that ${name} leaves the view stale until it is mended`, async ({ fleet, apiProxy, warrens }) => {
    const warren = await warrens.start([], apiProxy);
    await watching(apiProxy);
    const endFault = apiProxy.when(STORAGE_WATCH, fault);
    const earlier = apiProxy.seen(STORAGE_WATCH).length;
    apiProxy.cut(STORAGE_WATCH);
    const retries = () => apiProxy.seen(STORAGE_WATCH).slice(earlier);
    await expect.poll(() => retries().length, { ...IN_TIME, intervals: [50] }).toBeGreaterThanOrEqual(3);
    expect(await warren.api.get("/rabbits")).toMatchObject({ stale: true });
    expect(warren.stderr.match(/is not live/g), "the alarm does not flap").toHaveLength(1);

    endFault();
    await fleet.patchStorage("rabbit1", DISABLE);
    await overview(warren.api).toMatchObject({ trouble: null });
    await shows(warren.api, "rabbit1", { disabled: true });
    await record(warren.api).toEqual(["outside disable rabbit1 observed"]);
  });
}

test("a 429 is waited out by watches, reads and writes, and costs the API server no new list", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  const warren = await warrens.start([], apiProxy);
  await watching(apiProxy);
  const busy = answer(429, "Too many requests", { "retry-after": "1" });
  const earlier = apiProxy.seen(STORAGES).length;
  apiProxy.when(STORAGES, busy, 1);
  apiProxy.cut(STORAGE_WATCH);
  await overview(warren.api).toMatchObject({ trouble: { cause: "Too many requests" } });
  await overview(warren.api).toMatchObject({ trouble: null });
  const watches = apiProxy.seen(STORAGES).slice(earlier);
  expect(watches.map(({ line }) => STORAGE_WATCH.test(line))).toEqual([true, true]);

  const read = /^GET .*\/storages\/rabbit1/;
  apiProxy.when(read, busy, 1);
  // Warren would give a write up after this many failures, so this shows that a 429 does not count as one.
  apiProxy.when(/^PATCH /, busy, 4);
  await carryOut(warren.api, "disable", "rabbit1");
  const pauses = [watches, apiProxy.seen(read).slice(0, 2), apiProxy.seen(/^PATCH /)].flatMap(gaps);
  expect(Math.min(...pauses)).toBeGreaterThan(990);
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Disabled");
  expect(apiProxy.applied()).toEqual(["storages/rabbit1"]);
  await record(warren.api).toEqual(["warren disable rabbit1 done"]);
});
