import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type createNext from "next";
import { withAssets } from "./assets";
import type { Handler } from "./gate";

/** Next's production server, as a request handler. `folder` is its standalone build, which holds its own copy of Next. */
export async function loadPages(folder: string, port: number): Promise<Handler> {
  const manifest = readFileSync(path.join(folder, ".next/required-server-files.json"), "utf8");
  Object.assign(process.env, {
    NODE_ENV: "production",
    NEXT_TELEMETRY_DISABLED: "1",
    // As the build's own server.js does. Otherwise Next looks for next.config.js, and for build tools that are not there.
    __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify((JSON.parse(manifest) as { config: unknown }).config),
  });
  const next = createRequire(`${folder}/`)("next") as typeof createNext;
  const app = next({ dir: folder, dev: false, quiet: true, hostname: "localhost", port });
  await app.prepare();
  return withAssets(path.join(folder, ".next/static"), app.getRequestHandler());
}
