import type { Handler } from "./gate";

/** Next's production server, as a request handler. `folder` holds next.config.js and the build. */
export async function loadPages(folder: string, port: number): Promise<Handler> {
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });
  const { default: next } = await import("next");
  const app = next({ dir: folder, dev: false, quiet: true, hostname: "localhost", port });
  await app.prepare();
  return app.getRequestHandler();
}
