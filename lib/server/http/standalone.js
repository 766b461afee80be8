// Everything that relies on how Next lays out its standalone build. Next does not support that build under a custom
// server. But the supported way installs all of Next with its compiler, which is several times the 100 MB that an
// install may take. If an upgrade of Next breaks one of these assumptions, standalone.test.ts says which.
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

export const CONFIG_VARIABLE = "__NEXT_PRIVATE_STANDALONE_CONFIG";
export const MANIFEST = ".next/required-server-files.json";
export const ASSETS = ".next/static";

/** Moves what `next build` has made to `folder`. @param {string} folder */
export function takeBuild(folder) {
  renameSync(".next/standalone", folder);
  cpSync(ASSETS, path.join(folder, ASSETS), { recursive: true });
  // Next's own server would serve the pages with no gate in front.
  rmSync(path.join(folder, "server.js"));
  // Next writes the path of the build folder into the manifest. That path must not be shipped in the package.
  const manifest = path.join(folder, MANIFEST);
  writeFileSync(manifest, readFileSync(manifest, "utf8").replaceAll(process.cwd(), "."));
}

/**
 * The environment that the build's own server.js sets. Without it Next looks for next.config.js, and for build tools.
 * @param {string} folder
 */
export function environmentFor(folder) {
  /** @type {unknown} */
  const manifest = JSON.parse(readFileSync(path.join(folder, MANIFEST), "utf8"));
  return { [CONFIG_VARIABLE]: JSON.stringify(/** @type {{ config: unknown }} */ (manifest).config) };
}
