import fs from "node:fs";
import path from "node:path";
import { test } from "@playwright/test";
import { parseAllDocuments } from "yaml";
import { condaBin, findOnPath } from "../cluster/binaries";
import { needs, run } from "../support/programs";
import { ROOT } from "../team/requests";

export const CHART = path.join(ROOT, "deploy/chart");

/** Helm's home is the test's own folder, so it cannot find the kubeconfig of whoever runs the tests. */
export function helm(args: string[], values?: object) {
  const bin = condaBin("helm", ["kubernetes-helm=4.2.0"]);
  const program = needs("helm", bin ? path.join(bin, "helm") : findOnPath("helm"));
  const file = test.info().outputPath("values.json");
  fs.writeFileSync(file, JSON.stringify(values ?? {}));
  const env = { HOME: path.dirname(file), NODE_ENV: process.env.NODE_ENV };
  return run(program, values ? [...args, "--values", file] : args, { env });
}

/** The chart's objects, the last of each kind. */
export async function render(values: object) {
  const documents = parseAllDocuments(await helm(["template", "warren", CHART], values));
  return Object.fromEntries(documents.map((document) => [document.toJS().kind, document.toJS()]));
}
