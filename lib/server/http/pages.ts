import { createRequire } from "node:module";
import path from "node:path";
import type createNext from "next";
import { withAssets } from "./assets";
import type { Handler } from "./handler";
import { ASSETS, environmentFor } from "./standalone.js";

export type LoadPages = (port: number) => Promise<Handler>;

/** Next's production server, as a request handler. `folder` is its standalone build, which holds its own copy of Next. */
export async function loadPages(folder: string, port: number): Promise<Handler> {
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1", ...environmentFor(folder) });
  const next = createRequire(`${folder}/`)("next") as typeof createNext;
  const app = next({ dir: folder, dev: false, quiet: true, hostname: "localhost", port });
  await app.prepare();
  return withAssets(path.join(folder, ASSETS), app.getRequestHandler());
}
