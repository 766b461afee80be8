// The routes under /auth. Each ends in a redirect, and a failure is named by a code that the sign-in page explains.
import { asRefusal } from "@/lib/server/api/dispatch";
import type { Parts } from "@/lib/server/api/parts";
import type { Subject } from "@/lib/cluster/rights";
import { isRefusal, Refusal } from "@/lib/common/refusal";
import { withCauses } from "@/lib/common/causes";

export type SignInFailure = "wrong-token" | "provider" | "too-many-attempts" | "cluster-unreachable";

/** Only a path on this site, so that a crafted link cannot send someone elsewhere after they sign in. */
export const ownPath = (path: string | null) => (path && /^\/(?![/\\])[!-~]*$/.test(path) ? path : "/");

const redirect = (location: string, cookie?: string) =>
  new Response(null, { status: 303, headers: { location, ...(cookie && { "set-cookie": cookie }) } });

const failed = (failure: SignInFailure, next = "/") =>
  redirect(`/sign-in?${new URLSearchParams({ failure, next }).toString()}`);

function logSignIn({ services }: Parts, subject: Subject | null | undefined): void {
  if (subject) services.log.info({ actor: subject.name, groups: subject.groups }, "signed in");
}

async function viaProvider(
  { access: { oidc }, services }: Parts,
  go: (parts: NonNullable<typeof oidc>) => Promise<Response>,
) {
  if (!oidc) throw new Refusal(404, "no-provider", "Warren runs without --oidc-issuer.");
  try {
    return await go(oidc);
  } catch (error) {
    if (isRefusal(error)) throw error;
    services.log.warn(`a sign-in through the provider failed: ${withCauses(error)}`);
    return failed("provider");
  }
}

export const SIGN_IN_ROUTES = {
  async token(parts: Parts, request: Request): Promise<Response> {
    const { signIn } = parts.access;
    const form = new URLSearchParams(await request.text());
    const next = ownPath(form.get("next"));
    // A pasted token often brings a line break, or the word before it.
    const token = (form.get("token") ?? "").trim().replace(/^bearer\s+/i, "");
    try {
      const cookie = await signIn.withToken(token, request.headers);
      if (!cookie) return failed("wrong-token", next);
      logSignIn(parts, (await signIn.identify(new Headers({ cookie })))?.subject);
      return redirect(next, cookie);
    } catch (error) {
      // A script is better served by the refusal's own status.
      if (!isRefusal(error) || !request.headers.get("accept")?.includes("text/html")) throw error;
      return failed(asRefusal(parts, error).status === 429 ? "too-many-attempts" : "cluster-unreachable", next);
    }
  },

  begin: (parts: Parts, { url }: Request) =>
    viaProvider(parts, async ({ provider }) => {
      const { location, cookie } = await provider.begin(ownPath(new URL(url).searchParams.get("next")));
      return redirect(location, cookie);
    }),

  callback: (parts: Parts, { url, headers }: Request) =>
    viaProvider(parts, async ({ provider, sessions }) => {
      const { subject, next } = await provider.finish(new URL(url).search, headers);
      logSignIn(parts, subject);
      return redirect(next, sessions.open({ subject }, headers));
    }),

  signOut: ({ access }: Parts, { headers }: Request) => redirect("/sign-in", access.signIn.signOut(headers)),
};
