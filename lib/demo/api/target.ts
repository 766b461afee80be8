import { ApiError } from "@/lib/demo/api-error";
import { apiVersionOf, isPlural, type Catalog, type Plural, type Resource } from "@/lib/demo/catalog";
import type { KubeObject } from "@/lib/demo/kinds";

/** What a request's path points at. */
export interface Target {
  plural: Plural;
  resource: Resource;
  apiVersion: string;
  namespace?: string;
  name?: string;
  subresource?: string;
}

const PATH =
  /^\/(?:api|apis\/(?<group>[^/]+))\/(?<version>[^/]+)(?:\/namespaces\/(?<namespace>[^/]+))?\/(?<plural>[^/]+)(?:\/(?<name>[^/]+))?(?:\/(?<subresource>[^/]+))?$/;

export function targetOf(catalog: Catalog, path: string): Target {
  const { group = "", version = "", namespace, plural = "", name, subresource } = PATH.exec(path)?.groups ?? {};
  if (isPlural(plural)) {
    const resource = catalog[plural];
    const served = resource.group === group && resource.versions.includes(version);
    const scoped = resource.namespaced ? namespace || !name : !namespace;
    const subresources = [
      undefined,
      resource.statusSubresource && "status",
      ...(plural === "pods" ? ["eviction", "log"] : []),
    ];
    if (served && scoped && subresources.includes(subresource)) {
      return { plural, resource, apiVersion: apiVersionOf(group, version), namespace, name, subresource };
    }
  }
  throw new ApiError(404, "the server could not find the requested resource");
}

/** The object in the requested version. All versions have the same schema here, so only `apiVersion` differs. */
export const asServed = ({ apiVersion, resource }: Target, object: KubeObject) => ({
  ...object,
  apiVersion,
  kind: resource.kind,
});
