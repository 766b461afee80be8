import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { openAction } from "../support/dialog";
import { expect, test, visit } from "../support/fixtures";
import { TOKEN } from "../support/warren";
import { ENTRANCES } from "./entrances";
import { actionCall, ask, bearer } from "./requests";

const PAGES = Object.keys(ENTRANCES)
  .filter((name) => /^GET \/(?!api|auth|metrics|healthz|readyz|icon|sign-in)/.test(name))
  .map((name) => name.slice("GET ".length).replace("{name}", "rabbit1"));

test.beforeEach(({ fleet }) => fleet.addRabbits(2));

test("every page works under the Content-Security-Policy, which stops injected markup", async ({ page, warrens }) => {
  const warren = await warrens.start();
  const violations: string[] = [];
  await page.exposeFunction("reportViolation", (text: string) => violations.push(text));
  await page.addInitScript(
    "addEventListener('securitypolicyviolation', (e) => reportViolation(`${e.effectiveDirective} ${e.blockedURI} ${location.pathname}`))",
  );
  await page.goto(`${warren.url}/sign-in`);
  for (const route of PAGES) await visit(page, warren, route);
  await page.goto(`${warren.url}/no-such-page`);
  await page.getByRole("link", { name: "Go to the fleet" }).click();
  await page.getByRole("link", { name: "rabbit1", exact: true }).last().click();
  await (await openAction(page, "Disable")).confirm({ reason: "fan noise" });
  await expect(page.getByText("Disabled: fan noise")).toBeVisible();
  expect(violations).toEqual([]);

  await page.evaluate(() => document.body.insertAdjacentHTML("beforeend", '<img src="/icon.svg" onload="ran=1">'));
  await expect.poll(() => violations).toEqual(["script-src-attr inline /rabbits/rabbit1"]);
  expect(await page.evaluate(() => "ran" in window)).toBe(false);
});

test("a page on another port can neither frame Warren nor post to it", async ({ page, warrens }) => {
  const warren = await warrens.start();
  await visit(page, warren);
  const html = `<iframe src="${warren.url}"></iframe>
    <form method="post" action="${warren.url}/api/v1/rules/pause"><button>Send</button></form>`;
  const other = createServer((_, response) => response.setHeader("content-type", "text/html").end(html));
  await once(other.listen(0, "127.0.0.1").unref(), "listening");

  const blocked = page.waitForEvent("requestfailed", (request) => request.url() === `${warren.url}/`);
  await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}`);
  expect((await blocked).failure()?.errorText).toBe("net::ERR_BLOCKED_BY_RESPONSE");
  await page.getByRole("button", { name: "Send" }).click();
  await expect(page.getByText("foreign-origin")).toBeVisible();
  other.close().closeAllConnections();
});

test("replies are not kept or compressed where that harms, and a body over 1 MiB is refused", async ({ warrens }) => {
  const warren = await warrens.start();
  const headers = { ...bearer(TOKEN), "accept-encoding": "gzip" };
  for (const route of ["/", "/api/v1/rabbits", "/api/v1/audit.csv", "/api/v1/stream"]) {
    const reply = await ask(warren, route, { headers });
    expect.soft(reply.headers["cache-control"], route).toContain("no-store");
    expect.soft(reply.headers["x-content-type-options"], route).toBe("nosniff");
  }
  expect.soft((await ask(warren, "/api/v1/stream", { headers })).headers["content-encoding"]).toBeUndefined();
  const assets = new Set((await ask(warren, "/sign-in")).body.match(/\/_next\/static\/[^"]+\.(js|css)/g));
  expect(assets.size).toBeGreaterThan(1);
  for (const route of assets) {
    const [packed, plain] = [await fetch(warren.url + route), await ask(warren, route)];
    expect([packed.headers.get("content-encoding"), plain.headers["content-encoding"]]).toEqual(["gzip", undefined]);
    expect(await packed.text(), route).toBe(plain.body);
    expect(packed.headers.get("cache-control")).toBe(plain.headers["cache-control"]);
  }
  const policyOf = async () => (await ask(warren, "/sign-in")).headers["content-security-policy"];
  expect(await policyOf(), "a nonce is used once").not.toBe(await policyOf());

  const request = { action: "disable", targets: "rabbit1" };
  const post = (route: string, size: number, more = {}) => {
    const body = JSON.stringify(request).padEnd(size);
    return ask(warren, route, { method: "POST", headers: { ...bearer(TOKEN), ...more }, body });
  };
  // The connection is kept alive, or the refusal could be lost to a reset while the rest of the body is on its way.
  const whole = { connection: "keep-alive" };
  const chunked = { ...whole, "transfer-encoding": "chunked" };
  expect((await post("/api/v1/plans", 2 ** 20)).status).toBe(200);
  for (const route of ["/api/v1/plans", "/auth/token"]) {
    for (const framing of [whole, chunked]) expect.soft((await post(route, 2 ** 20 + 1, framing)).status).toBe(413);
  }
  const padded = { ...request, padding: "x".repeat(2 ** 20) };
  for (const framing of [whole, chunked]) {
    const { status = 0 } = await ask(warren, "/", actionCall("previewPlan", padded, { ...bearer(TOKEN), ...framing }));
    expect(status).toBeGreaterThanOrEqual(400);
  }
  expect((await warren.api.plan("disable", "rabbit1")).rabbits).toHaveLength(1);
});
