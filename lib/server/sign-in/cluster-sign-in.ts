// `--auth cluster`: each person is who Kubernetes, or the site's provider, says they are.
import { createHash, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Api } from "@/lib/cluster/connection/api";
import { asUnreachable, withRetries } from "@/lib/cluster/errors";
import { reviewToken } from "@/lib/cluster/reviews";
import type { Subject } from "@/lib/cluster/rights";
import { systemClock } from "@/lib/common/clock";
import { Attempts } from "./attempts";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import type { Cookie } from "./cookies";
import { bearerToken, type SignIn } from "./sign-in";

/** How long a TokenReview is cached, and so how long a revoked token can go on working. */
const REVIEW_LASTS = 10_000;

/**
 * A session from a Kubernetes token keeps the token, which is reviewed again for as long as it is used. A session from
 * the OpenID Connect provider keeps the subject, which is trusted until the session expires.
 */
type Session = { token: string } | { subject: Subject };

const digestOf = (secret: string) => createHash("sha256").update(secret).digest("hex");

export class ClusterSignIn implements SignIn {
  readonly #attempts = new Attempts();
  readonly #reviews = new LRUCache<string, Promise<Subject | null>>({ max: 10_000, ttl: REVIEW_LASTS });
  /**
   * Digests of the tokens whose last review passed. They skip the limit on attempts, so that someone else's failures
   * from the same address cannot lock them out.
   */
  readonly #proven = new LRUCache<string, true>({ max: 10_000 });
  /** In memory only, so a restart signs everyone out. */
  readonly #sessions: LRUCache<string, Session>;

  constructor(
    private readonly cookie: Cookie,
    private readonly api: Api,
    private readonly lifetime: number,
  ) {
    this.#sessions = new LRUCache({ max: 10_000, ttl: lifetime });
  }

  async identify(headers: Headers): Promise<Caller | null> {
    const token = bearerToken(headers);
    const session = token ? { token } : this.#sessions.get(this.#sessionKey(headers));
    const subject = session && ("token" in session ? await this.#review(session.token, headers) : session.subject);
    // End a session whose token is no longer valid. An open page would keep sending its cookie, and each failed review
    // counts towards locking out everyone at that address.
    if (session && !subject && !token) this.#sessions.delete(this.#sessionKey(headers));
    return subject ? { name: subject.name, account: null, subject } : null;
  }

  async withToken(token: string, headers: Headers): Promise<string | null> {
    return token && (await this.#review(token, headers)) ? this.open({ token }, headers) : null;
  }

  /** Starts a session in place of the browser's present one. Returns a Set-Cookie header. */
  open(session: Session, headers: Headers): string {
    this.signOut(headers);
    const id = randomBytes(32).toString("base64url");
    this.#sessions.set(digestOf(id), session);
    return this.cookie.set(id, this.lifetime);
  }

  signOut(headers: Headers): string {
    this.#sessions.delete(this.#sessionKey(headers));
    return this.cookie.clear();
  }

  #sessionKey(headers: Headers): string {
    return digestOf(this.cookie.read(headers) ?? "");
  }

  async #review(token: string, headers: Headers): Promise<Subject | null> {
    const key = digestOf(token);
    const ask = () =>
      withRetries(systemClock, () => reviewToken(this.api, token)).catch((cause: unknown) => {
        // The caller is not authenticated yet, so the message leaves out the cause, which can name Warren's account or
        // its API server.
        throw asUnreachable(cause, "The token cannot be checked with the cluster. Warren's log has the cause.");
      });
    const kept = this.#reviews.get(key);
    const review = kept ?? (this.#proven.get(key) ? ask() : this.#attempts.limit(headers, ask));
    if (!kept) this.#reviews.set(key, review);
    try {
      const subject = await review;
      if (subject) this.#proven.set(key, true);
      else this.#proven.delete(key);
      return subject;
    } catch (error) {
      this.#reviews.delete(key);
      throw error;
    }
  }
}
