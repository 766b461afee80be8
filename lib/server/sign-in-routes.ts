// The routes under /auth. Each ends in a redirect, and a failure is named by a code that the sign-in page explains.
import type { Engine } from "@/lib/api/engine";
import { readBody } from "@/lib/api/request-body";
import { isRefusal, Refusal } from "@/lib/common/refusal";
import { messageOf } from "@/lib/common/words";

export type SignInFailure = "wrong-token" | "provider" | "too-many-attempts" | "cluster-unreachable";

/** Only a path on this site, so that a crafted link cannot send someone elsewhere after they sign in. */
export const ownPath = (path: string | null) => (path && /^\/(?![/\\])[!-~]*$/.test(path) ? path : "/");

const redirect = (location: string, cookie?: string) =>
  new Response(null, { status: 303, headers: { location, ...(cookie && { "set-cookie": cookie }) } });

const failed = (failure: SignInFailure, next = "/") =>
  redirect(`/sign-in?${new URLSearchParams({ failure, next }).toString()}`);

async function viaProvider(
  { access: { oidc }, services }: Engine,
  go: (parts: NonNullable<typeof oidc>) => Promise<Response>,
) {
  if (!oidc) throw new Refusal(404, "no-provider", "Warren runs without --oidc-issuer.");
  try {
    return await go(oidc);
  } catch (error) {
    if (isRefusal(error)) throw error;
    // The message alone: the library's errors carry the provider's reply, tokens and all.
    services.log.warn(`a sign-in through the provider failed: ${messageOf(error)}`);
    return failed("provider");
  }
}

export const SIGN_IN_ROUTES = {
  async token({ access }: Engine, request: Request): Promise<Response> {
    const form = new URLSearchParams(await readBody(request));
    const next = ownPath(form.get("next"));
    // A pasted token often brings a line break, or the word before it.
    const token = (form.get("token") ?? "").trim().replace(/^bearer\s+/i, "");
    try {
      const cookie = await access.signIn.withToken(token, request.headers);
      return cookie ? redirect(next, cookie) : failed("wrong-token", next);
    } catch (error) {
      // A script is better served by the refusal's own status.
      if (!isRefusal(error) || !request.headers.get("accept")?.includes("text/html")) throw error;
      return failed(error.status === 429 ? "too-many-attempts" : "cluster-unreachable", next);
    }
  },

  begin: (engine: Engine, { url }: Request) =>
    viaProvider(engine, async ({ provider }) => {
      const { location, cookie } = await provider.begin(ownPath(new URL(url).searchParams.get("next")));
      return redirect(location, cookie);
    }),

  callback: (engine: Engine, { url, headers }: Request) =>
    viaProvider(engine, async ({ provider, sessions }) => {
      const { subject, next } = await provider.finish(new URL(url).search, headers);
      engine.services.log.info({ actor: subject.name, groups: subject.groups }, "signed in");
      return redirect(next, sessions.open({ subject }, headers));
    }),

  signOut: ({ access }: Engine, { headers }: Request) =>
    Promise.resolve(redirect("/sign-in", access.signIn.signOut(headers))),
};
