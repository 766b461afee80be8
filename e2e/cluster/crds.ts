import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { ignoring } from "@/lib/demo/api-error";
import { CATALOG, DWS, isPlural, NNF, type Catalog, type Plural, type Resource } from "@/lib/demo/catalog";
import type { Send } from "@/lib/demo/client/connection";
import { until } from "./processes";

export interface CrdOptions {
  /** The versions that DWS serves, preferred first. These CRDs are always the minimal ones, which take any status. */
  versions?: string[];
  /** Plural names. */
  omit?: Plural[];
}

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const CUSTOM = Object.keys(CATALOG)
  .filter(isPlural)
  .filter((plural) => [DWS, NNF].includes(CATALOG[plural].group));

const ANYTHING = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
// Of the custom resources, Warren writes only to a Storage. So only its schema has to refuse a wrong field or value.
const STORAGE_SPEC = {
  type: "object",
  properties: {
    state: { type: "string", enum: ["Enabled", "Disabled"], default: "Enabled" },
    mode: { type: "string", enum: ["Live", "Testing"], default: "Live" },
  },
};

export function catalogWith({ versions, omit = [] }: CrdOptions): Catalog {
  const catalog: Catalog = { ...CATALOG };
  for (const plural of CUSTOM) {
    if (omit.includes(plural)) catalog[plural] = { ...CATALOG[plural], versions: [] };
    else if (versions && CATALOG[plural].group === DWS) catalog[plural] = { ...CATALOG[plural], versions };
  }
  return catalog;
}

function minimalCrd(plural: Plural, { group, kind, versions, statusSubresource }: Resource) {
  const storage = { type: "object", properties: { spec: STORAGE_SPEC, status: ANYTHING } };
  return {
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { plural, kind },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        schema: { openAPIV3Schema: plural === "storages" ? storage : ANYTHING },
        subresources: statusSubresource ? { status: {} } : {},
      })),
    },
  };
}

function definition(plural: Plural, resource: Resource): object {
  const dir = process.env.WARREN_TEST_CRDS;
  if (!dir || resource !== CATALOG[plural]) return minimalCrd(plural, resource);
  return parse(fs.readFileSync(path.join(dir, `${resource.group}_${plural}.yaml`), "utf8"));
}

/**
 * Waits until the API server serves exactly the catalog's versions. It also lists each kind with a selector: the server
 * fills its cache of a kind only on first use, and refuses such lists and all watches until then.
 */
export async function awaitServed(send: Send, catalog: Catalog) {
  await Promise.all(
    CUSTOM.map(async (plural) => {
      const { group, versions } = catalog[plural];
      for (const version of new Set([...versions, ...CATALOG[plural].versions])) {
        const root = `/apis/${group}/${version}`;
        await until(`${root}/${plural} to match its CRD`, async () => {
          const discovered = (await send("GET", root).catch(ignoring(404))) as
            | { resources: { name: string }[] }
            | undefined;
          const listed = discovered?.resources.some(({ name }) => name === plural);
          return versions.includes(version) ? listed && send("GET", `${root}/${plural}?labelSelector=none`) : !listed;
        });
      }
    }),
  );
}

/** Replaces the CRDs that differ, and so deletes their objects. */
export async function changeCrds(send: Send, from: Catalog | undefined, to: Catalog) {
  const changed = CUSTOM.filter((plural) => from?.[plural] !== to[plural]);
  await Promise.all(
    changed.map(async (plural) => {
      const url = `${CRDS}/${plural}.${to[plural].group}`;
      await send("DELETE", url).catch(ignoring(404));
      await until(`${plural} to go`, async () => !(await send("GET", url).catch(ignoring(404))));
      if (to[plural].versions.length > 0) await send("POST", CRDS, definition(plural, to[plural]));
    }),
  );
  if (changed.length > 0) await awaitServed(send, to);
}
