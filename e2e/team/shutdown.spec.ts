import { expect, reaches, test, visit } from "../support/fixtures";
import { TOKEN } from "../support/warren";
import { bearer, open } from "./requests";

test("SIGTERM ends it with a browser, a stalled reader and a waiting step attached", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const warren = await warrens.start([], { ownProcess: true });
  const drain = await warren.api.start("drain", "rabbit1");
  await reaches(warren.api, drain, "waiting");
  await visit(page, warren);
  const stalled = await open(warren, "/api/v1/stream", { headers: bearer(TOKEN) });
  stalled.on("error", () => undefined);

  // Neither reader ever hangs up, so a Warren that waited for them would never exit.
  expect(await warren.kill("SIGTERM")).toBe(0);
  await expect(page.getByRole("banner")).toContainText("Stale");
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Disabled");
  const again = await warrens.start([], { dataDir: warren.dataDir });
  await reaches(again.api, drain, "waiting");
});
