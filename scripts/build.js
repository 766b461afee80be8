// Builds the pages with Next, and bundles the rest of the server into dist/.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/next/dist/bin/next", "build"], {
  stdio: "inherit",
  env: { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
});
// Next notes the folder that it built in, which is no business of whoever installs the package.
const manifest = ".next/required-server-files.json";
writeFileSync(manifest, readFileSync(manifest, "utf8").replaceAll(process.cwd(), "."));

await build({
  entryPoints: { warren: "lib/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["next", "libsql"],
  // The Kubernetes client's stand-in for URL loads `punycode`, of which Node 21 and later warn in the JSON log.
  alias: { "whatwg-url": "node:url" },
  // The bundled CommonJS packages call `require`.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
