import type { Page } from "@playwright/test";
import { freePorts } from "../cluster/processes";
import { expectAccessible } from "../support/accessibility";
import { openAction } from "../support/dialog";
import { test as base, expect } from "../support/fixtures";
import type { Warren } from "../support/warren";
import { entering, signInHeading, visibleToScripts } from "./browser";
import { startProvider } from "./provider";
import { ask, tracesOf } from "./requests";

const ACCOUNTS = {
  "on-call": { preferred_username: "on-call", roles: ["operators"] },
  "reserved-groups": { preferred_username: "guest", roles: ["system:masters", "system:authenticated"] },
  "reserved-name": { preferred_username: "system:kube-controller-manager", roles: ["operators"] },
};
const FAILED = "The sign-in through your provider failed.";

type Site = { warren: Warren & { dataDir: string }; provider: Awaited<ReturnType<typeof startProvider>> };

const test = base.extend<{ site: Site; usernamePrefix: string }>({
  usernamePrefix: ["oidc:", { option: true }],
  site: async ({ cluster, fleet, warrens, usernamePrefix }, use) => {
    test.skip(!cluster.real, "needs RBAC");
    await fleet.addRabbits(1);
    const [port] = await freePorts(1);
    const url = `http://127.0.0.1:${port}`;
    const provider = await startProvider(`${url}/auth/callback`, ACCOUNTS);
    const env = {
      WARREN_AUTH: "cluster",
      WARREN_LOG_LEVEL: "debug",
      WARREN_OIDC_ISSUER: provider.issuer,
      WARREN_OIDC_CLIENT_ID: provider.clientId,
      WARREN_OIDC_CLIENT_SECRET: provider.secret,
      WARREN_OIDC_USERNAME_CLAIM: "preferred_username",
      WARREN_OIDC_USERNAME_PREFIX: usernamePrefix,
      WARREN_OIDC_GROUPS_CLAIM: "roles",
      WARREN_OIDC_GROUPS_PREFIX: "-",
    };
    const warren = await warrens.start(["--port", String(port), "--public-url", url], { user: "admin", env });
    await use({ warren, provider });
    provider.stop();
  },
});

async function logIn(page: Page, url: string, account: string) {
  await page.context().clearCookies();
  await page.goto(url);
  await page.getByRole("link", { name: "Sign in with your provider" }).click();
  await page.getByLabel("Account").fill(account);
  await page.getByRole("button", { name: "Continue" }).click();
}

test("a person signs in through the provider, and acts with their groups' rights under their own name", async ({
  page,
  fleet,
  cluster,
  site: { warren, provider },
}) => {
  await page.goto(warren.url);
  await expectAccessible(page);
  const callback = page.waitForRequest(/\/auth\/callback/);
  await entering(page, () => logIn(page, `${warren.url}/rabbits/rabbit1`, "on-call"));
  await (await openAction(page, "Disable")).confirm({ reason: "fan noise" });
  await expect(page.getByText("Disabled: fan noise by oidc:on-call")).toBeVisible();
  const { spec, metadata } = await fleet.storage("rabbit1");
  expect(spec?.state).toBe("Disabled");
  expect(metadata.annotations?.["warren.nnf/disabled-by"]).toContain("oidc:on-call");
  await expect.poll(() => cluster.kubectl(["describe", "node", "rabbit1"])).toContain("disable by oidc:on-call");
  const inBrowser = await visibleToScripts(page);

  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(signInHeading(page)).toBeVisible();
  await page.goto((await callback).url());
  await expect(page.getByText(FAILED), "a callback works once").toBeVisible();
  expect((await page.goto(warren.url))?.status()).toBe(401);

  await warren.stop();
  expect(provider.issued).toHaveLength(3);
  for (const secret of [provider.secret, ...provider.issued]) {
    expect(inBrowser + tracesOf(warren)).not.toContain(secret);
  }
});

test("a sign-in fails when another browser began it, the provider refuses, or the provider is down", async ({
  page,
  site: { warren, provider },
}) => {
  const { location = "" } = (await ask(warren, "/auth/provider")).headers;
  await page.goto(location);
  await page.getByLabel("Account").fill("on-call");
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page.getByText(FAILED)).toBeVisible();
  expect(provider.issued).toEqual([]);

  await logIn(page, warren.url, "unknown");
  await expect(page.getByText(FAILED)).toBeVisible();
  await expect.poll(() => warren.stderr, "the page sends people to the log").toContain("access_denied");

  const begun = await ask(warren, "/auth/provider");
  const state = new URL(begun.headers.location ?? "").searchParams.get("state");
  provider.stop();
  const headers = { cookie: begun.headers["set-cookie"]?.[0]?.split(";")[0] ?? "" };
  const ended = await ask(warren, `/auth/callback?code=any&state=${state}&iss=${provider.issuer}`, { headers });
  expect(ended.headers.location).toContain("failure=provider");
  await expect.poll(() => warren.stderr).toMatch(/ECONNREFUSED|other side closed/);
});

test.describe("with no prefixes", () => {
  test.use({ usernamePrefix: "-" });

  test("claims never become system: users or groups", async ({ page, site: { warren } }) => {
    await logIn(page, warren.url, "reserved-groups");
    await expect(page.getByText("guest may not list storages")).toBeVisible();
    await logIn(page, warren.url, "reserved-name");
    await expect(page.getByText(FAILED)).toBeVisible();
    expect((await page.goto(warren.url))?.status()).toBe(401);
  });
});
