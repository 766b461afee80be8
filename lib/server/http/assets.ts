// Serves scripts and styles from the .gz files that the build made. Next would compress each again for every browser,
// on the same thread that renders the page for which that browser is waiting.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Handler } from "./handler";

/** `folder` is served as `/_next/static`. A request for anything that has no .gz file there is passed to `next`. */
export function withAssets(folder: string, next: Handler): Handler {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".gz"));
  const files = new Map(names.map((name) => [`/_next/static/${name}`, readFileSync(path.join(folder, name))]));

  return async (request, response) => {
    const { method, url = "", headers } = request;
    const file = method === "GET" && headers["accept-encoding"]?.includes("gzip") && files.get(`${url}.gz`);
    if (!file) return next(request, response);
    response.writeHead(200, {
      "content-type": `text/${url.endsWith(".css") ? "css" : "javascript"}; charset=utf-8`,
      "content-encoding": "gzip",
      "content-length": file.length,
      "cache-control": "public, max-age=31536000, immutable",
      vary: "accept-encoding",
    });
    response.end(file);
  };
}
