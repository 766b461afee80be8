import { ApiError } from "@/lib/demo/api-error";
import { apiVersionOf, CATALOG, type Catalog, type Plural } from "@/lib/demo/catalog";
import type { Identity, Metadata, ObjectOf } from "@/lib/demo/kinds";
import type { Send } from "./connection";

const CONFLICT_RETRIES = 10;

/** Typed requests, each in the version that the cluster prefers at that moment. */
export class KubeClient {
  constructor(
    private readonly send: Send,
    private readonly catalog: () => Catalog = () => CATALOG,
    private readonly manager?: string,
  ) {}

  /** The same client, with another name in managedFields. */
  as(manager: string) {
    return new KubeClient(this.send, this.catalog, manager);
  }

  serves(plural: Plural) {
    return this.catalog()[plural].versions.length > 0;
  }

  private apiVersion(plural: Plural) {
    const { group, versions } = this.catalog()[plural];
    return apiVersionOf(group, versions[0] ?? "none");
  }

  path(plural: Plural, { namespace, name }: Partial<Identity> = {}) {
    const root = this.catalog()[plural].group ? "/apis" : "/api";
    return [root, this.apiVersion(plural), namespace && `namespaces/${namespace}`, plural, name]
      .filter(Boolean)
      .join("/");
  }

  private async write<P extends Plural>(method: string, path: string, body: object) {
    return (await this.send(method, path, body, this.manager)) as ObjectOf<P>;
  }

  async get<P extends Plural>(plural: P, identity: Identity) {
    return (await this.send("GET", this.path(plural, identity))) as ObjectOf<P>;
  }

  async list<P extends Plural>(plural: P, query: Record<string, string> = {}) {
    const reply = await this.send("GET", `${this.path(plural)}?${new URLSearchParams(query).toString()}`);
    return reply as { metadata: { resourceVersion: string }; items: ObjectOf<P>[] };
  }

  /**
   * Creates the object with its status. It skips a kind that the cluster lacks, so a fleet also fits a partial install.
   */
  async create<P extends Plural>(plural: P, object: ObjectOf<P>): Promise<ObjectOf<P>> {
    if (!this.serves(plural)) return object;
    const { kind, statusSubresource } = this.catalog()[plural];
    const { status, ...withoutStatus } = object;
    const separateStatus = statusSubresource && plural !== "nodes" ? status : undefined;
    const body = { ...(separateStatus ? withoutStatus : object), apiVersion: this.apiVersion(plural), kind };
    const created = await this.write<P>("POST", this.path(plural, { namespace: object.metadata.namespace }), body);
    return separateStatus ? this.patchStatus(plural, object.metadata, separateStatus) : created;
  }

  patch<P extends Plural>(plural: P, identity: Identity, patch: object) {
    return this.write<P>("PATCH", this.path(plural, identity), patch);
  }

  /** If `metadata` has a resourceVersion, this fails with 409 when the object has changed since. */
  patchStatus<P extends Plural>(plural: P, metadata: Metadata, status: object) {
    const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status };
    return this.write<P>("PATCH", `${this.path(plural, metadata)}/status`, patch);
  }

  replaceStatus<P extends Plural>(plural: P, object: ObjectOf<P>) {
    const body = { ...object, apiVersion: this.apiVersion(plural), kind: this.catalog()[plural].kind };
    return this.write<P>("PUT", `${this.path(plural, object.metadata)}/status`, body);
  }

  /** If `metadata` has a uid, this never deletes a newer object of the same name. */
  async delete(plural: Plural, metadata: Metadata, gracePeriodSeconds?: number) {
    await this.write("DELETE", this.path(plural, metadata), {
      gracePeriodSeconds,
      preconditions: { uid: metadata.uid },
    });
  }

  /** Reads the object and runs `change` on it. After a 409 it reads again and retries. */

  async withFresh<P extends Plural>(plural: P, identity: Identity, change: (object: ObjectOf<P>) => Promise<unknown>) {
    for (let attempt = 0; ; attempt++) {
      try {
        await change(await this.get(plural, identity));
        return;
      } catch (error) {
        if (!(error instanceof ApiError && error.status === 409) || attempt === CONFLICT_RETRIES) throw error;
      }
    }
  }
}
