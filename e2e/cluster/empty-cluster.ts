import { ignoring } from "@/lib/demo/api-error";
import { CATALOG, isPlural } from "@/lib/demo/catalog";
import type { Send } from "@/lib/demo/client/connection";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import type { KubeObject } from "@/lib/demo/kinds";

/** Kinds that only a real server has, and that tests or its controllers leave behind. */
const REAL_ONLY = [
  "/api/v1/serviceaccounts",
  "/apis/apps/v1/controllerrevisions",
  "/apis/apps/v1/deployments",
  "/apis/apps/v1/replicasets",
  "/apis/apps/v1/statefulsets",
  "/apis/batch/v1/cronjobs",
  "/apis/batch/v1/jobs",
];

async function emptyCollection(send: Send, collection: string) {
  const { items } = (await send("GET", collection)) as { items: KubeObject[] };
  const within = (namespace?: string) =>
    namespace ? collection.replace(/[^/]+$/, `namespaces/${namespace}/$&`) : collection;

  for (const { metadata } of items.filter((item) => item.metadata.finalizers)) {
    const patch = { metadata: { finalizers: null } };
    await send("PATCH", `${within(metadata.namespace)}/${metadata.name}`, patch).catch(ignoring(404));
  }
  // Any other policy adds a finalizer for a garbage collector that is not running.
  const options = { gracePeriodSeconds: 0, propagationPolicy: "Background" };
  const collections = new Set(items.map(({ metadata }) => within(metadata.namespace)));
  await Promise.all([...collections].map((path) => send("DELETE", path, options)));
}

/** Namespaces stay: without the namespace controller their deletion would never finish. */
export async function emptyCluster(send: Send, client: KubeClient, real: boolean) {
  const plurals = Object.keys(CATALOG)
    .filter(isPlural)
    .filter((plural) => plural !== "namespaces" && client.serves(plural));
  const collections = [...plurals.map((plural) => client.path(plural)), ...(real ? REAL_ONLY : [])];
  await Promise.all(collections.map((collection) => emptyCollection(send, collection)));
}
