import { expect, type Page } from "@playwright/test";

export const signInHeading = (page: Page) => page.getByRole("heading", { name: "Sign in to Warren" });

/** Does something that leads to the dashboard, and waits until that is live, as it takes no clicks before. */
export async function entering(page: Page, go: () => Promise<unknown>) {
  const streaming = page.waitForResponse((response) => response.url().endsWith("/api/v1/stream"));
  await go();
  expect((await streaming).status()).toBe(200);
}

export async function submitToken(page: Page, token: string) {
  await page.getByLabel(/token$/).fill(token);
  await page.getByRole("button", { name: "Sign in with the token" }).click();
}

/** All that a script on the page can read. */
export const visibleToScripts = (page: Page) =>
  page.evaluate(() =>
    JSON.stringify([location.href, document.cookie, localStorage, sessionStorage, document.documentElement.outerHTML]),
  );
