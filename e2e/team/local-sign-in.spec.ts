import { expectAccessible } from "../support/accessibility";
import { expect, onEmbeddedApi, test } from "../support/fixtures";
import { TOKEN } from "../support/warren";
import { entering, signInHeading, submitToken, visibleToScripts } from "./browser";
import { ask, bearer, logOf, postToken, tracesOf } from "./requests";

onEmbeddedApi(
  "the printed link signs a browser in, and its token goes no further",
  async ({ page, fleet, warrens }) => {
    await fleet.addRabbits(1);
    const warren = await warrens.start([], { env: { WARREN_TOKEN: undefined } });
    const token = new URL(warren.link).searchParams.get("token") ?? "";
    expect(token).toMatch(/^[\w-]{32}$/);

    await entering(page, () => page.goto(warren.link));
    expect(page.url()).toBe(`${warren.url}/`);
    const cookies = await page.context().cookies();
    expect(cookies).toMatchObject([{ httpOnly: true, sameSite: "Lax" }]);
    expect(await visibleToScripts(page)).not.toContain(cookies[0]?.value);
    expect(JSON.stringify(cookies) + (await visibleToScripts(page))).not.toContain(token);

    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(signInHeading(page)).toBeVisible();
    expect((await page.goto(`${warren.url}/rabbits/rabbit1?token=mistyped`))?.status()).toBe(401);
    await expect(page.getByRole("main").getByRole("alert")).toHaveText("That token was not accepted.");
    await expectAccessible(page);
    await entering(page, () => submitToken(page, ` Bearer ${token} `));
    expect(page.url()).toBe(`${warren.url}/rabbits/rabbit1`);

    await warren.stop();
    expect(tracesOf(warren).replace(warren.link, "")).not.toContain(token);
  },
);

onEmbeddedApi(
  "a sign-in leads only to Warren's own pages, and Warren answers only to its own names",
  async ({ fleet, warrens }) => {
    await fleet.addRabbits(1);
    const warren = await warrens.start(["--allowed-hosts", "Warren.example"]);
    const leadsTo = async (next: string) => (await postToken(warren, { token: TOKEN, next })).headers.location;
    expect(await leadsTo("/audit?rabbit=rabbit1")).toBe("/audit?rabbit=rabbit1");
    for (const next of ["https://elsewhere.example", "//elsewhere.example", "/\\elsewhere.example", "/\t/elsewhere"]) {
      expect(await leadsTo(next), next).toBe("/");
    }

    const statusFor = async (headers: Record<string, string>) =>
      (await ask(warren, "/", { headers: { ...bearer(TOKEN), ...headers } })).status;
    for (const host of ["localhost:8080", "[::1]:3000", "WARREN.example"]) expect(await statusFor({ host })).toBe(200);
    expect(await statusFor({ host: "localhost.elsewhere.example" })).toBe(403);
    expect(await statusFor({ "sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate" })).toBe(200);
    expect(warren.stdout).not.toContain(TOKEN);
  },
);

test("the demo needs no token on loopback; beyond it, it needs one and warns unless behind HTTPS", async ({
  warrens,
}) => {
  async function demo(...flags: string[]) {
    const warren = warrens.launch({ flags: ["--demo", "--demo-rabbits", "8", "--port", "0", ...flags] });
    await warren.listening();
    return warren;
  }
  const warns = (warren: Parameters<typeof logOf>[0]) => logOf(warren).some(({ msg }) => msg.includes("in the clear"));

  const local = await demo();
  expect((await ask(local, "/")).status).toBe(200);
  expect((await ask(local, "/", { headers: { host: "elsewhere.example" } })).status).toBe(403);
  const exposed = await demo("--host", "0.0.0.0");
  expect((await ask(exposed, "/")).status).toBe(401);
  const proxied = await demo("--host", "0.0.0.0", "--public-url", "https://warren.example");

  await Promise.all([local, exposed, proxied].map((warren) => warren.stop()));
  expect([local, exposed, proxied].map(warns)).toEqual([false, true, false]);
});

test("before the first read, the probes tell a stranger nothing about the cluster", async ({ cluster, warrens }) => {
  test.skip(!cluster.real, "needs RBAC");
  const warren = await warrens.start([], { user: "nobody", ready: false });
  await expect.poll(async () => (await warren.api.send("GET", "/rabbits")).body.error.message).toContain("nobody");
  expect((await ask(warren, "/healthz")).status).toBe(200);
  expect(await ask(warren, "/readyz")).toMatchObject({ status: 503, body: expect.not.stringContaining("nobody") });
});
