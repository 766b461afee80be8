// Installs and builds, each only if what it is made from has changed. It runs on a bare clone, so it imports no package.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const inRoot = (/** @type {string[]} */ ...parts) => path.join(root, ...parts);

const SOURCES = [
  "app",
  "components",
  "docs",
  "lib",
  "scripts",
  "README.md",
  ".postcssrc.json",
  "next.config.js",
  "package.json",
  "package-lock.json",
  "tsconfig.json",
];

/** @param {string} name @returns {string[]} */
function filesIn(name) {
  if (!statSync(inRoot(name)).isDirectory()) return /\.(test\.ts|png)$/.test(name) ? [] : [name];
  return readdirSync(inRoot(name)).flatMap((child) => filesIn(path.join(name, child)));
}

/** @param {{ doing: string, from: string[], stamp: string, command: string[] }} step */
function runIfChanged({ doing, from, stamp, command: [program = "", ...args] }) {
  const hash = createHash("sha256");
  for (const file of from.flatMap(filesIn).sort()) hash.update(file).update(readFileSync(inRoot(file)));
  const digest = hash.digest("hex");
  if (existsSync(inRoot(stamp)) && readFileSync(inRoot(stamp), "utf8") === digest) return;

  console.error(`${doing}…`);
  // Under `npm install -g` or `npm pack --dry-run`, these would carry over into the install that runs here.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(global|location|prefix|dry_run)$/i.test(name),
  );
  const env = { ...Object.fromEntries(inherited), NODE_ENV: process.env.NODE_ENV };
  const { status } = spawnSync(program, args, { cwd: root, env, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(inRoot(stamp), digest);
}

runIfChanged({
  doing: "Installing",
  from: ["package-lock.json"],
  stamp: "node_modules/.warren-installed",
  // `npm ci` would remove node_modules under an npm that is running this very script.
  command: ["npm", "install", "--no-save", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"],
});
if (!process.argv.includes("--no-build"))
  runIfChanged({
    doing: "Building",
    from: SOURCES,
    stamp: "dist/.built",
    command: [process.execPath, "scripts/build.js"],
  });
