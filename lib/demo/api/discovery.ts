import { apiVersionOf, type Catalog, type Resource } from "@/lib/demo/catalog";

const VERBS = ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"];

const review = { versions: ["v1"], namespaced: false, statusSubresource: false };
const REVIEWS: Record<string, Resource> = {
  selfsubjectreviews: { ...review, group: "authentication.k8s.io", kind: "SelfSubjectReview" },
  selfsubjectaccessreviews: { ...review, group: "authorization.k8s.io", kind: "SelfSubjectAccessReview" },
};

function describe([name, { kind, namespaced, statusSubresource }]: [string, Resource]) {
  const part = { singularName: "", namespaced, kind };
  return [
    { ...part, name, singularName: kind.toLowerCase(), verbs: name in REVIEWS ? ["create"] : VERBS },
    ...(statusSubresource ? [{ ...part, name: `${name}/status`, verbs: ["get", "patch", "update"] }] : []),
    ...(name === "pods" ? [{ ...part, name: "pods/eviction", kind: "Eviction", verbs: ["create"] }] : []),
  ];
}

/** The discovery documents, by path. */
export function discoveryDocuments(catalog: Catalog) {
  const resources = Object.entries({ ...catalog, ...REVIEWS }).filter(([, { versions }]) => versions.length > 0);
  const groups: object[] = [];
  const documents = new Map<string, object>([
    ["/version", { major: "1", minor: "34", gitVersion: "v1.34.0-demo" }],
    ["/api", { kind: "APIVersions", versions: ["v1"] }],
    ["/apis", { kind: "APIGroupList", apiVersion: "v1", groups }],
  ]);

  for (const name of new Set(resources.map(([, { group }]) => group))) {
    const members = resources.filter(([, { group }]) => group === name);
    const versions = [...new Set(members.flatMap(([, resource]) => resource.versions))].map((version) => ({
      groupVersion: apiVersionOf(name, version),
      version,
    }));
    for (const { groupVersion, version } of versions) {
      documents.set(`/${name ? "apis" : "api"}/${groupVersion}`, {
        kind: "APIResourceList",
        apiVersion: "v1",
        groupVersion,
        resources: members.filter(([, resource]) => resource.versions.includes(version)).flatMap(describe),
      });
    }
    if (!name) continue;
    const group = { name, versions, preferredVersion: versions[0] };
    groups.push(group);
    documents.set(`/apis/${name}`, { kind: "APIGroup", apiVersion: "v1", ...group });
  }
  return documents;
}
