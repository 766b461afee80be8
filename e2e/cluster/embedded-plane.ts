import { EmbeddedApi } from "@/lib/demo/api/embedded-api";
import { CATALOG, type Catalog, isPlural } from "@/lib/demo/catalog";

/** The embedded API, in the shape of the real control plane. */
export async function startEmbeddedPlane(tokens: Record<string, string>) {
  const api = new EmbeddedApi(new Map(Object.entries(tokens).map(([user, token]) => [token, user])));
  await api.start();
  return {
    server: api.server,
    authority: undefined,
    start: () => api.start(),
    stop: () => api.stop(),
    serve: async (catalog: Catalog) => api.registry.serve(catalog),
    async empty() {
      const { store } = api.registry;
      for (const plural of Object.keys(CATALOG).filter(isPlural))
        for (const object of plural === "namespaces" ? [] : store.list(plural)) store.remove(plural, object);
    },
    buildOrRecall: (_scene: string, build: () => Promise<unknown>) => build(),
    destroy: () => api.stop(),
  };
}
