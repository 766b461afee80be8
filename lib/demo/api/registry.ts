import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { ApiError } from "@/lib/demo/api-error";
import { CATALOG, isPlural, type Catalog } from "@/lib/demo/catalog";
import type { KubeObject } from "@/lib/demo/kinds";
import { timestamp } from "@/lib/demo/timestamps";
import { deleteOptions, evict, remove } from "./deletion";
import { discoveryDocuments } from "./discovery";
import { mergePatch, type Fields } from "./merge-patch";
import { filterOf } from "./selectors";
import { Store } from "./store";
import { asServed, targetOf, type Target } from "./target";
import { create, update } from "./writes";

export interface ApiRequest {
  method: string;
  path: string;
  query: URLSearchParams;
  body: Fields;
  username: string;
  manager: string;
  now: Date;
}

interface Listing {
  resourceVersion: string;
  items: KubeObject[];
}

/** Answers every request but a watch, and knows nothing of HTTP. */
export class Registry {
  readonly store = new Store();
  catalog: Catalog = CATALOG;
  private discovery = discoveryDocuments(CATALOG);
  private readonly unreadPages = new LRUCache<string, Listing>({ max: 100 });

  /**
   * Switches to another catalog. A resource whose versions change loses its objects, as if its CRD were created anew.
   */
  serve(catalog: Catalog) {
    for (const plural of Object.keys(catalog).filter(isPlural)) {
      if (catalog[plural].versions.join() === this.catalog[plural].versions.join()) continue;
      for (const object of this.store.list(plural)) this.store.remove(plural, object);
    }
    this.catalog = catalog;
    this.discovery = discoveryDocuments(catalog);
  }

  answer(request: ApiRequest): object {
    const { method, path, query, body, username } = request;
    const document = method === "GET" && this.discovery.get(path);
    if (document) return document;
    if (method === "POST" && path === "/apis/authentication.k8s.io/v1/selfsubjectreviews") {
      return { ...body, status: { userInfo: { username, groups: ["system:authenticated"] } } };
    }
    if (method === "POST" && path === "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews") {
      return { ...body, status: { allowed: true } };
    }
    if (query.has("dryRun") || "dryRun" in body) throw new ApiError(400, "the embedded API has no dry run");

    const target = targetOf(this.catalog, path);
    const answer = target.name ? this.onObject(target, target.name, request) : this.onCollection(target, request);
    if (!answer) throw new ApiError(405, "the server does not allow this method on the requested resource");
    return answer;
  }

  private onCollection(target: Target, request: ApiRequest) {
    const { method, query, body, now } = request;
    const { plural, namespace, resource } = target;
    if (method === "GET") return this.page(target, query);
    if (resource.namespaced && !namespace) return undefined;
    if (method === "POST") return asServed(target, create(this.store, target, body, writerOf(target, request)));
    if (method !== "DELETE") return undefined;

    const doomed = this.page(target, query);
    for (const { metadata } of doomed.items) remove(this.store, plural, metadata, deleteOptionsOf(request), now);
    return doomed;
  }

  private onObject(target: Target, name: string, request: ApiRequest) {
    const { method, body, now } = request;
    const { plural, namespace, subresource } = target;
    const identity = { namespace, name };
    if (subresource === "eviction") {
      if (method !== "POST") return undefined;
      return evict(this.store, identity, deleteOptions.parse(body.deleteOptions ?? {}), now);
    }

    const object = this.store.get(plural, identity);
    if (method === "GET") return asServed(target, object);
    if (method === "PUT" || method === "PATCH") {
      const wanted = method === "PUT" ? body : mergePatch(object, body);
      return asServed(target, update(this.store, target, object, wanted, writerOf(target, request)));
    }
    if (method !== "DELETE" || subresource) return undefined;
    return asServed(target, remove(this.store, plural, identity, deleteOptionsOf(request), now));
  }

  /** One page of a list. Later pages come from the snapshot that was taken for the first. */
  private page(target: Target, query: URLSearchParams) {
    const { plural, namespace, resource, apiVersion } = target;
    const token = query.get("continue");
    const listing = token
      ? this.unreadPages.get(token)
      : {
          resourceVersion: String(this.store.version),
          items: this.store.list(plural).filter(filterOf(plural, namespace, query)),
        };
    if (!listing) throw new ApiError(410, "the provided continue parameter is too old", "Expired");

    const { resourceVersion, items } = listing;
    const limit = Number(query.get("limit")) || items.length;
    const next = items.length > limit ? randomUUID() : undefined;
    if (next) this.unreadPages.set(next, { resourceVersion, items: items.slice(limit) });
    return {
      apiVersion,
      kind: `${resource.kind}List`,
      metadata: { resourceVersion, continue: next },
      items: items.slice(0, limit).map((object) => asServed(target, object)),
    };
  }
}

function writerOf({ apiVersion, subresource }: Target, { query, manager, now }: ApiRequest) {
  return { manager: query.get("fieldManager") || manager, apiVersion, subresource, time: timestamp(now) };
}

function deleteOptionsOf({ query, body }: ApiRequest) {
  return deleteOptions.parse({ ...Object.fromEntries(query), ...body });
}
