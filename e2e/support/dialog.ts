import { expect, type Page } from "@playwright/test";

const EVERYDAY = ["Disable", "Drain", "Restore", "Roll"];

/** Opens an action's dialog, from a rabbit's page or for the selection. Roll has a button only for a selection. */
export async function openAction(page: Page, label: string) {
  if (EVERYDAY.includes(label)) await page.getByRole("button", { name: label, exact: true }).click();
  else {
    await page.getByRole("button", { name: "More actions" }).click();
    await page.getByRole("menuitem", { name: label, exact: true }).click();
  }
  const dialog = actionDialog(page);
  await expect(dialog.root.getByRole("button", { name: /^(Cancel|Close)$/ })).toBeVisible();
  return dialog;
}

export function actionDialog(page: Page) {
  const root = page.getByRole("dialog");
  const [reason, typed] = [root.getByLabel(/^Reason/), root.getByLabel(/to confirm$/)];
  const submit = root.locator("button[type=submit]");
  const warnings = root.getByRole("checkbox", { name: /I accept this/ });
  return {
    root,
    reason,
    typed,
    submit,
    warnings,
    /** Opens the steps, the pods, the routine notes and the commands. */
    unfold: () => root.getByRole("button", { name: "Steps and commands" }).click(),
    close: () => root.getByRole("button", { name: "Close" }).click(),
    async confirm(given: { reason?: string; typed?: string } = {}) {
      for (const warning of await warnings.all()) await warning.check();
      if (given.reason) await reason.fill(given.reason);
      if (given.typed) await typed.fill(given.typed);
      await submit.click();
    },
  };
}
