// Makes dist/: the pages with the part of Next that serves them, and the rest of the program as one bundle.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { ASSETS, takeBuild } from "../lib/server/http/standalone.js";
import { writeNotices } from "./notices.js";

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/next/dist/bin/next", "build"], {
  stdio: "inherit",
  env: { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
});

await build({
  entryPoints: { warren: "lib/main.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["libsql"],
  // whatwg-url, which the Kubernetes client needs, loads `punycode`. Node 21 and later warn of that, in a line that
  // would spoil Warren's JSON log.
  alias: { "whatwg-url": "node:url" },
  // The bundled CommonJS packages call `require`.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});

takeBuild("dist/pages");
const assets = `dist/pages/${ASSETS}`;
for (const name of readdirSync(assets, { recursive: true, encoding: "utf8" })) {
  if (/\.(js|css)$/.test(name)) writeFileSync(`${assets}/${name}.gz`, gzipSync(readFileSync(`${assets}/${name}`)));
}
writeNotices("dist");
