import type { Api } from "@/lib/cluster/connection/api";
import { failedWith } from "@/lib/cluster/errors";
import type { Permission } from "@/lib/cluster/rights";
import { whyUnread } from "./unread";

export const TO_READ_RELEASE = {
  verb: "get",
  group: "apps",
  resource: "deployments",
  namespace: "nnf-system",
  name: "nnf-controller-manager",
} satisfies Permission;

/** Reads NNF's release from the label that nnf-deploy puts on its Deployments. A site's own build has no such label. */
export async function readRelease(api: Api) {
  const { namespace, name } = TO_READ_RELEASE;
  try {
    type Deployment = { metadata: { labels?: Record<string, string> } };
    const { metadata } = await api.read<Deployment>(`/apis/apps/v1/namespaces/${namespace}/deployments/${name}`);
    return { release: metadata.labels?.["app.kubernetes.io/nnf-version"] ?? null, unread: null };
  } catch (error) {
    const unread = whyUnread("NNF's release", `get the Deployment ${namespace}/${name}`, error);
    return { release: null, unread: failedWith(error, 404) ? null : unread };
  }
}
