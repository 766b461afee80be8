// Installs, finds a browser and builds. The browser comes before the build, so that a machine which cannot get one is
// told without delay.
import { execFileSync } from "node:child_process";

execFileSync(process.execPath, ["scripts/prepare.js", "--no-build"], { stdio: "inherit" });
(await import("./browser.js")).requireBrowser();
await import("./prepare.js");
