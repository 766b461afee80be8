// Every reliance on how Next lays out its standalone build. Next does not support that build under a server of one's
// own, but its documented way installs all of Next with its compiler, which is several times the 100 MB that an install
// may take. standalone.test.ts names what an upgrade of Next has broken.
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
  // Next notes the folder that it built in, which is no business of whoever installs the package.
  const manifest = path.join(folder, MANIFEST);
  writeFileSync(manifest, readFileSync(manifest, "utf8").replaceAll(process.cwd(), "."));
}

/** As the build's own server.js sets. Without it Next looks for next.config.js, and for build tools. @param {string} folder */
export function environmentFor(folder) {
  /** @type {unknown} */
  const manifest = JSON.parse(readFileSync(path.join(folder, MANIFEST), "utf8"));
  return { [CONFIG_VARIABLE]: JSON.stringify(/** @type {{ config: unknown }} */ (manifest).config) };
}
