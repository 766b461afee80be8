// One file that needs only Node, for a site with no registry. It suits the platform that it is made on, as libsql is native.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { z } from "zod";

const found = execFileSync("npm", ["query", "#libsql, #libsql *"], { encoding: "utf8" });
const libsql = z
  .array(z.object({ location: z.string() }))
  .parse(JSON.parse(found))
  .map(({ location }) => location);
const contents = [
  "package.json",
  "bundled/package.json",
  "dist",
  "README.md",
  "docs",
  "deploy/warren.service",
  "deploy/warren-watch-flux.service",
  "deploy/warren-manage-computes.service",
  "deploy/warren-worker.service",
  "deploy/roles.yaml",
  "deploy/alerts.yaml",
  "deploy/grafana-dashboard.json",
  ...libsql,
];

const { version } = z.object({ version: z.string() }).parse(JSON.parse(readFileSync("package.json", "utf8")));
const file = path.resolve(process.argv[2] ?? "deploy", `warren-${version}-${process.platform}-${process.arch}.tar.gz`);
const stage = mkdtempSync(path.join(os.tmpdir(), "warren-archive-"));
const root = path.join(stage, "warren");
try {
  for (const name of contents) cpSync(name, path.join(root, name), { recursive: true });
  mkdirSync(path.join(root, "bin"));
  symlinkSync("../dist/warren.js", path.join(root, "bin", "warren"));
  // Whatever the builder's umask and account, a service's own user must be able to read it, and not to change it.
  execFileSync("chmod", ["-R", "a+rX,go-w", root]);
  execFileSync("tar", ["--create", "--gzip", "--owner=0", "--group=0", "--file", file, "--directory", stage, "warren"]);
} finally {
  rmSync(stage, { recursive: true });
}
console.log(file);
