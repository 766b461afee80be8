// Writes a bill of materials and the licences of the libraries in dist/. Bundling hides those libraries from audit
// tools, and drops their licence files.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { z } from "zod";

const lockfile = z.object({
  packages: z.record(
    z.string(),
    z.object({ version: z.string().optional(), license: z.string().optional(), dev: z.boolean().optional() }),
  ),
});

/** The installed packages that production depends on, by npm's own account. */
function productionPackages() {
  const { packages } = lockfile.parse(JSON.parse(readFileSync("package-lock.json", "utf8")));
  return Object.entries(packages).flatMap(([folder, { version, license, dev }]) => {
    const name = folder.split("node_modules/").slice(1).at(-1);
    return name && version && !dev && existsSync(folder) ? [{ folder, name, version, license }] : [];
  });
}

/** @param {string} target */
export function writeNotices(target) {
  const packages = productionPackages();
  const components = packages.map(({ name, version, license }) => ({
    type: "library",
    name,
    version,
    purl: `pkg:npm/${name.replace("@", "%40")}@${version}`,
    licenses: license ? [{ expression: license }] : [],
  }));
  const bill = { bomFormat: "CycloneDX", specVersion: "1.5", version: 1, components };
  writeFileSync(path.join(target, "sbom.cdx.json"), JSON.stringify(bill, null, 2));

  const licences = packages.map(({ folder, name, version, license = "see its package" }) => {
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)(\.\w+)?$/i.test(file));
    const texts = files.map((file) => readFileSync(path.join(folder, file), "utf8"));
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  writeFileSync(path.join(target, "licences.txt"), licences.join(`\n\n${"-".repeat(80)}\n\n`));
}
