// `--auth local`: whoever holds the start-up token acts with the kubeconfig's identity.
import { createHmac, timingSafeEqual } from "node:crypto";
import { userInfo } from "node:os";
import { LRUCache } from "lru-cache";
import type { Api } from "@/lib/cluster/connection/api";
import { ownName } from "@/lib/cluster/reviews";
import { Attempts } from "./attempts";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import type { Cookie } from "./cookies";
import { bearerToken, type SignIn } from "./sign-in";

/** What the cookie holds. It cannot be turned back into the token. */
const proofOf = (token: string) => createHmac("sha256", token).update("warren cookie").digest("base64url");
/** Compares in constant time. Both are hashed first, as timingSafeEqual needs inputs of equal length. */
const isSame = (given: string, wanted: string) =>
  timingSafeEqual(Buffer.from(proofOf(given)), Buffer.from(proofOf(wanted)));

function osAccount(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has no entry in /etc/passwd.
    return `uid ${process.getuid?.()}`;
  }
}

export class LocalSignIn implements SignIn {
  readonly #account = osAccount();
  readonly #attempts = new Attempts();
  readonly #names = new LRUCache<"name", string>({
    max: 1,
    ttl: 60_000,
    allowStale: true,
    noDeleteOnFetchRejection: true,
    fetchMethod: () => ownName(this.api),
  });

  /** With a null token, as in the demo on loopback, everyone is let in. */
  constructor(
    private readonly token: string | null,
    private readonly cookie: Cookie,
    private readonly api: Api,
    private readonly isClusterLive: () => boolean,
  ) {}

  async identify(headers: Headers): Promise<Caller | null> {
    const bearer = bearerToken(headers);
    if (this.token !== null) {
      const given = bearer || (this.cookie.read(headers) ?? "");
      const wanted = bearer ? this.token : proofOf(this.token);
      if (!isSame(given, wanted)) return null;
    }
    // Ask the cluster for the user's name only while it is live. Otherwise the page that says why the cluster cannot be
    // reached would itself wait for the cluster.
    const known = this.isClusterLive()
      ? await this.#names.fetch("name").catch(() => undefined)
      : this.#names.peek("name");
    return { name: known ?? this.api.connection.user, account: this.#account, subject: null };
  }

  withToken(given: string, headers: Headers): Promise<string | null> {
    const { token, cookie } = this;
    // The right token is never locked out: on a shared node, everyone has the same address.
    if (token === null || isSame(given, token)) return Promise.resolve(cookie.set(proofOf(given)));
    return this.#attempts.limit(headers, () => Promise.resolve(null));
  }

  signOut(): string {
    return this.cookie.clear();
  }
}
