import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Handler } from "./gate";

/** Next's production server, as a request handler. `folder` holds the build. */
export async function loadPages(folder: string, port: number): Promise<Handler> {
  const built = await readFile(path.join(folder, ".next/required-server-files.json"), "utf8");
  Object.assign(process.env, {
    NODE_ENV: "production",
    NEXT_TELEMETRY_DISABLED: "1",
    // As Next's own standalone server does. Otherwise it loads its build tools, and prints a line among our output.
    __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify((JSON.parse(built) as { config: unknown }).config),
  });
  const { default: next } = await import("next");
  const app = next({ dir: folder, dev: false, quiet: true, hostname: "localhost", port });
  await app.prepare();
  return app.getRequestHandler();
}
