// The browser comes between the install and the build, so that a machine which cannot get one hears so at once.
import { execFileSync } from "node:child_process";

execFileSync(process.execPath, ["scripts/prepare.js", "--no-build"], { stdio: "inherit" });
(await import("./browser.js")).requireBrowser();
await import("./prepare.js");
