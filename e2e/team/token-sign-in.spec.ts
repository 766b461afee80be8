import { finished } from "node:stream/promises";
import { expectAccessible } from "../support/accessibility";
import { openAction } from "../support/dialog";
import { expect, HEAD_START, test } from "../support/fixtures";
import { entering, signInHeading, submitToken, visibleToScripts } from "./browser";
import { ask, bearer, logOf, open, postToken, signIn, tracesOf } from "./requests";

const CLUSTER = ["--auth", "cluster"];

test.beforeEach(async ({ cluster, fleet }) => {
  test.skip(!cluster.real, "needs TokenReview and RBAC");
  await fleet.addRabbits(2);
});

test("a person signs in with a token, and the record, the annotation and an Event carry their name", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  const { nobody, operator } = cluster.tokens;
  const warren = await warrens.start([...CLUSTER, "--log-level", "debug"], { user: "admin" });
  await page.goto(`${warren.url}/rabbits/rabbit1`);
  await submitToken(page, "a-mistyped-token");
  await expect(page.getByText("That token was not accepted.")).toBeVisible();
  await submitToken(page, nobody);
  await expect(page.getByRole("heading", { name: "You may not see this fleet" })).toBeVisible();
  await expect(page.getByText("nobody may not list storages")).toBeVisible();
  await expectAccessible(page);

  await entering(page, () => submitToken(page, operator));
  await (await openAction(page, "Disable")).confirm({ reason: "fan noise" });
  await expect(page.getByText("Disabled: fan noise by operator")).toBeVisible();
  const { spec, metadata } = await fleet.storage("rabbit1");
  expect(spec?.state).toBe("Disabled");
  expect(JSON.parse(metadata.annotations?.["warren.nnf/disabled-by"] ?? "")).toMatchObject({ by: "operator" });
  await expect
    .poll(() => warren.as(operator).audit())
    .toMatchObject([{ actor: "operator", account: null, action: "disable", outcome: "done" }]);
  await expect
    .poll(() => cluster.kubectl(["describe", "node", "rabbit1"]))
    .toMatch(/RabbitMaintenance.*disable by operator.*fan noise/);

  const [cookie] = await page.context().cookies();
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: "Lax" });
  const inBrowser = await visibleToScripts(page);
  await warren.stop();
  for (const secret of [...Object.values(cluster.tokens), "a-mistyped-token", cookie?.value]) {
    expect(inBrowser + tracesOf(warren)).not.toContain(secret);
  }
  expect(logOf(warren).filter(({ msg }) => msg === "signed in")).toMatchObject([
    { actor: "nobody" },
    { actor: "operator" },
  ]);
});

test("a sign-out, a withdrawn right and a revoked token each end an open stream", async ({ cluster, warrens }) => {
  const accounts = "/api/v1/namespaces/default/serviceaccounts";
  await cluster.api("POST", accounts, { metadata: { name: "script" } });
  const { status } = await cluster.api("POST", `${accounts}/script/token`, { spec: {} });
  const viewing = [{ apiGroups: ["*"], resources: ["*"], verbs: ["list"] }];
  await cluster.grant("system:serviceaccount:default:script", viewing);
  const withdraw = await cluster.grant("nobody", viewing);
  const warren = await warrens.start(CLUSTER, { user: "admin" });

  const [signedOut, withdrawn, revoked, kept] = await Promise.all(
    [cluster.tokens.viewer, cluster.tokens.nobody, status.token, cluster.tokens.viewer].map(async (token) => {
      const headers = await signIn(warren, token);
      const stream = (await open(warren, "/api/v1/stream", { headers })).resume();
      expect(stream.statusCode).toBe(200);
      return { headers, stream, ended: finished(stream).catch(() => undefined) };
    }),
  );
  await ask(warren, "/auth/sign-out", { method: "POST", headers: signedOut?.headers });
  await withdraw();
  await cluster.api("DELETE", `${accounts}/script`);

  await Promise.all([signedOut, withdrawn, revoked].map(async (one) => one?.ended));
  const statuses = [signedOut, withdrawn, revoked, kept].map(
    async (one) => (await ask(warren, "/api/v1/rabbits", { headers: one?.headers })).status,
  );
  expect(await Promise.all(statuses)).toEqual([401, 403, 401, 200]);
  expect(kept?.stream.closed).toBe(false);
});

test("an open page goes back to the sign-in when that expires", async ({ page, cluster, warrens }) => {
  const warren = await warrens.start([...CLUSTER, "--session-lifetime", `${HEAD_START}s`], { user: "admin" });
  await page.goto(warren.url);
  const headers = await signIn(warren, cluster.tokens.viewer);
  await entering(page, () => submitToken(page, cluster.tokens.viewer));
  await expect(signInHeading(page)).toBeVisible({ timeout: 30_000 });
  // A browser drops the cookie by itself. One that is kept must not work either.
  expect((await ask(warren, "/api/v1/rabbits", { headers })).status).toBe(401);
});

test("ten failed sign-ins stop an address from trying more, and lock out nobody who has signed in", async ({
  cluster,
  warrens,
}) => {
  const { viewer, operator } = cluster.tokens;
  const warren = await warrens.start(CLUSTER, { user: "admin" });
  const statusOf = async (token: string, headers = {}) =>
    (await ask(warren, "/api/v1/rabbits", { headers: { ...bearer(token), ...headers } })).status;
  expect(await statusOf(viewer)).toBe(200);

  const guesses = Array.from({ length: 15 }, (_, n) =>
    statusOf(`wrong-${n}`, { "x-forwarded-for": `192.0.2.${n}`, "x-warren-client": `192.0.2.${n}` }),
  );
  const statuses = await Promise.all(guesses);
  expect([401, 429].map((wanted) => statuses.filter((status) => status === wanted).length)).toEqual([10, 5]);
  expect(await postToken(warren, { token: operator })).toMatchObject({ status: 429, headers: { "retry-after": "60" } });
  const inBrowser = await postToken(warren, { token: operator }, { accept: "text/html" });
  expect(inBrowser.headers.location).toContain("failure=too-many-attempts");
  expect(await statusOf(viewer)).toBe(200);
});

test("many right tokens at once from one address are all let in", async ({ cluster, warrens }) => {
  const accounts = "/api/v1/namespaces/default/serviceaccounts";
  await cluster.api("POST", accounts, { metadata: { name: "script" } });
  await cluster.grant("system:serviceaccount:default:script", [
    { apiGroups: ["*"], resources: ["*"], verbs: ["list"] },
  ]);
  const issued = Array.from({ length: 25 }, () => cluster.api("POST", `${accounts}/script/token`, { spec: {} }));
  const warren = await warrens.start(CLUSTER, { user: "admin" });
  const replies = (await Promise.all(issued)).map(({ status }) => warren.as(status.token).send("GET", "/overview"));
  expect(new Set((await Promise.all(replies)).map(({ status }) => status))).toEqual(new Set([200]));
});

test("nobody gets in while Warren may not review tokens or rights", async ({ cluster, warrens }) => {
  const warren = await warrens.start(CLUSTER, { user: "operator", ready: false });
  const read = () => warren.as(cluster.tokens.admin).send("GET", "/rabbits");
  const unchecked = await read();
  expect(unchecked.status).toBe(503);
  // The caller is still a stranger, and the cause names Warren's account or its API server.
  expect(unchecked.body.error.message).not.toContain("operator");
  await expect.poll(() => warren.stderr).toContain("lacks the rights to sign anyone in");
  expect((await fetch(`${warren.url}/readyz`)).status).toBe(503);

  await cluster.grant("operator", [{ apiGroups: ["*"], resources: ["tokenreviews"], verbs: ["create"] }]);
  expect(await read()).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringMatching(/^Permissions cannot be checked/) } },
  });
});
