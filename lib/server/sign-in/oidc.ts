// OpenID Connect: the code flow with PKCE. The provider's tokens are read once and thrown away.
import { LRUCache } from "lru-cache";
import * as client from "openid-client";
import type { Subject } from "@/lib/cluster/rights";
import type { Settings } from "@/lib/server/settings/settings";
import { subjectOf } from "./claims";
import type { Cookie } from "./cookies";

const SIGN_IN_TAKES_AT_MOST = 10 * 60_000;

/** A sign-in that waits for the provider's callback. `next` is the page to go to afterwards. */
type Begun = { verifier: string; nonce: string; next: string };

export function discoverProvider(issuer: URL, { oidcClientId = "", oidcClientSecret: secret }: Settings) {
  const authentication = secret ? client.ClientSecretBasic(secret) : client.None();
  // Start-up allows a plain HTTP issuer on loopback only.
  const execute = [
    client.enableNonRepudiationChecks,
    ...(issuer.protocol === "http:" ? [client.allowInsecureRequests] : []),
  ];
  return client.discovery(issuer, oidcClientId, undefined, authentication, { execute, timeout: 10 });
}

export class Oidc {
  readonly #begun = new LRUCache<string, Begun>({ max: 10_000, ttl: SIGN_IN_TAKES_AT_MOST });
  readonly #callback: string;
  #provider: client.Configuration | undefined;

  /** `cookie` ties a sign-in to the browser that began it. */
  constructor(
    private readonly issuer: URL,
    private readonly settings: Settings,
    private readonly cookie: Cookie,
  ) {
    this.#callback = `${settings.publicUrl}/auth/callback`;
  }

  async begin(next: string): Promise<{ location: string; cookie: string }> {
    const [state, nonce, verifier] = [client.randomState(), client.randomNonce(), client.randomPKCECodeVerifier()];
    const url = client.buildAuthorizationUrl(await this.#discover(), {
      redirect_uri: this.#callback,
      scope: [...new Set(["openid", ...this.settings.oidcScopes])].join(" "),
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
    });
    this.#begun.set(state, { verifier, nonce, next });
    return { location: url.href, cookie: this.cookie.set(state, SIGN_IN_TAKES_AT_MOST) };
  }

  async finish(search: string, headers: Headers): Promise<{ subject: Subject; next: string }> {
    const state = this.cookie.read(headers) ?? "";
    const begun = this.#begun.get(state);
    if (!begun) throw new Error("this browser did not begin that sign-in, or took too long");
    this.#begun.delete(state);

    const provider = await this.#discover();
    const tokens = await client.authorizationCodeGrant(provider, new URL(this.#callback + search), {
      pkceCodeVerifier: begun.verifier,
      expectedState: state,
      expectedNonce: begun.nonce,
    });
    const claims = tokens.claims();
    if (!claims) throw new Error("the provider sent no ID token");
    // Some providers put only `sub` in the ID token, and give the other claims at their UserInfo endpoint.
    const lacking = [this.settings.oidcUsernameClaim, this.settings.oidcGroupsClaim].some(
      (claim) => !(claim in claims),
    );
    const asks = lacking && provider.serverMetadata().userinfo_endpoint;
    const more = asks ? await client.fetchUserInfo(provider, tokens.access_token, claims.sub) : {};
    return { subject: subjectOf({ ...more, ...claims }, this.settings), next: begun.next };
  }

  async #discover(): Promise<client.Configuration> {
    return (this.#provider ??= await discoverProvider(this.issuer, this.settings));
  }
}
