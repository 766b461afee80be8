import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const LOGIN_FORM = '<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>';

/** A real OpenID provider on loopback. It demands PKCE, and gives all but `sub` through UserInfo. */
export async function startProvider(redirectUri: string, accounts: Record<string, object>) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  // Another site than Warren's 127.0.0.1, so that the browser applies SameSite as it would at a real site.
  const issuer = `http://localhost:${(server.address() as AddressInfo).port}`;
  const [clientId, secret] = ["warren", randomUUID()];
  const provider = new Provider(issuer, {
    clients: [{ client_id: clientId, client_secret: secret, redirect_uris: [redirectUri] }],
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomUUID()] },
    claims: { openid: ["sub"], profile: ["preferred_username", "roles"] },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    // Its own login page loads fonts from the internet.
    features: { devInteractions: { enabled: false } },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ ...accounts[accountId], sub: accountId }) }),
  });

  /** Every code and token that it has handed out. */
  const issued: string[] = [];
  provider.on("grant.success", ({ body, oidc }) => {
    const { access_token, id_token } = body as Record<string, string>;
    issued.push(String(oidc.params?.code), String(access_token), String(id_token));
  });

  async function logIn(request: IncomingMessage, response: ServerResponse) {
    if (request.method === "GET") return void response.setHeader("content-type", "text/html").end(LOGIN_FORM);
    const accountId = new URLSearchParams(await text(request)).get("account") ?? "";
    const grant = new provider.Grant({ accountId, clientId });
    grant.addOIDCScope("openid profile");
    const consent = { grantId: await grant.save() };
    const result = accountId in accounts ? { login: { accountId }, consent } : { error: "access_denied" };
    await provider.interactionFinished(request, response, result);
  }
  const serve = provider.callback();
  server.on("request", (request, response) => {
    void (request.url?.startsWith("/interaction/") ? logIn : serve)(request, response);
  });

  return { issuer, clientId, secret, issued, stop: () => server.close().closeAllConnections() };
}
