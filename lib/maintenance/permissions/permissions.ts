// Asks Kubernetes, by access reviews, whether a caller has the rights that a request needs.
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { type Cluster, REQUESTS_AT_ONCE } from "@/lib/cluster/cluster";
import { asUnreachable, withRetries } from "@/lib/cluster/errors";
import type { Permission } from "@/lib/cluster/rights";
import { type Clock, expiringAfter } from "@/lib/common/clock";
import { messageOf } from "@/lib/common/words";
import type { Caller } from "./caller";

/**
 * How long answers are cached for pages and previews, and so how long a revoked right can still show data or leave a
 * button enabled. Writes never use a cached answer.
 */
const KEPT_FOR = 10_000;

export const READ_ONLY = "Warren runs with --read-only.";

function denial({ name: who }: Caller, { verb, group, resource, subresource, namespace, name }: Permission) {
  const what = `${resource}${group && `.${group}`}${subresource ? `/${subresource}` : ""}`;
  return `${who} may not ${verb} ${what}${name && resource === "pods" ? ` in ${namespace}` : ""}.`;
}

/** Asks Kubernetes what one caller may do, and remembers each answer. It throws if it gets no clear answer. */
export class Inquiry {
  readonly #answers = new Map<string, Promise<boolean>>();
  readonly #limit = pLimit(REQUESTS_AT_ONCE);

  constructor(
    private readonly isAllowed: (permission: Permission) => Promise<boolean>,
    private readonly caller: Caller,
  ) {}

  /** A sentence about the first permission that the caller lacks, or null. */
  async lacks(permissions: Permission[]): Promise<string | null> {
    // Ask without the object's name first. Most roles cover every name, and then one review answers for a whole batch.
    const answers = await Promise.all(
      permissions.map(async (wanted) => (await this.#ask({ ...wanted, name: undefined })) || this.#ask(wanted)),
    );
    const lacking = permissions[answers.indexOf(false)];
    return lacking ? denial(this.caller, lacking) : null;
  }

  #ask(permission: Permission): Promise<boolean> {
    const key = JSON.stringify(permission);
    const answer =
      this.#answers.get(key) ??
      this.#limit(this.isAllowed, permission).catch((error: unknown) => {
        this.#answers.delete(key);
        throw asUnreachable(error, `Permissions cannot be checked: ${messageOf(error)}.`);
      });
    this.#answers.set(key, answer);
    return answer;
  }
}

export class Permissions {
  readonly #recent: LRUCache<string, Inquiry>;

  constructor(
    private readonly cluster: Cluster,
    private readonly clock: Clock,
  ) {
    this.#recent = new LRUCache({ maxSize: 1000, sizeCalculation: () => 1, ...expiringAfter(KEPT_FOR, clock) });
  }

  /** May answer from the cache. For pages and previews. */
  recent(caller: Caller): Inquiry {
    const key = JSON.stringify(caller.subject);
    const kept = this.#recent.get(key);
    if (kept) return kept;
    const inquiry = this.fresh(caller);
    this.#recent.set(key, inquiry);
    return inquiry;
  }

  /** Asks anew, and retries for a few seconds after an error. For a request that a person is waiting on. */
  fresh(caller: Caller): Inquiry {
    return new Inquiry(
      (permission) => withRetries(this.clock, () => this.cluster.isAllowed(caller.subject, permission)),
      caller,
    );
  }

  /** Asks anew, and never retries. For the engine, whose work queue backs off and tries again by itself. */
  once(caller: Caller): Inquiry {
    return new Inquiry((permission) => this.cluster.isAllowed(caller.subject, permission), caller);
  }
}
